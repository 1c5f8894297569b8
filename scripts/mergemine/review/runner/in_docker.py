"""Runs an agent's image once.

The agent shares the network of a relay container, which has only a loopback. Its writable mounts are volumes,
which go with the container: a folder that root had written to could not be removed by the user.
"""

import io
import os
import subprocess
import tarfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import docker
from docker.types import LogConfig, Mount

from ...errors import MachineFault
from ...sandbox.docker import DockerSandbox, daemon_faults
from ...sandbox.docker_run import removed_in_any_case, start_and_watch
from ...sandbox.dockerfile import LABEL
from ...verifier.launch import OUTPUT_LIMIT, Capture
from . import relay
from .contract import FINDINGS, LARGEST_FILE, OUT, PR, REPO, Ending, Failure, Job, unreadable
from .images import EMPTY_IMAGE

# Those of a standard GitHub-hosted runner.
CPUS, MEMORY = 4, "16g"


class _Whole(Capture):
    """Keeps both streams uncut and apart, so that a secret in either is found in one piece."""

    def add(self, data: bytes, *, is_log: bool) -> None:
        (self.log if is_log else self.stdout).extend(data)
        if len(self.log) + len(self.stdout) > OUTPUT_LIMIT:
            self.stopped = f"flooded its output with more than {OUTPUT_LIMIT >> 20} MB"


def run_image(image: str, job: Job) -> Ending:
    with daemon_faults():
        api = DockerSandbox().api
        with _relay(api, job.proxy_socket) as network, removed_in_any_case(api) as name:
            limits = api.create_host_config(
                network_mode=f"container:{network}",
                mounts=[
                    Mount(REPO, None, no_copy=True),
                    _read_only(job.work / "pr", PR),
                    Mount(OUT, None, no_copy=True),
                ],
                nano_cpus=min(CPUS, os.cpu_count() or 1) * 10**9,
                mem_limit=MEMORY,
                pids_limit=8192,
                log_config=LogConfig(type="none"),
            )
            api.create_container(
                image, name=name, environment=job.variables, labels={LABEL: "run"}, host_config=limits
            )
            _fill(api, name, job)
            capture, started = _Whole(), time.monotonic()
            try:
                exit_code = start_and_watch(api, name, job.timeout, capture)
            except docker.errors.APIError as error:
                if error.status_code != 400:
                    raise
                exit_code, capture.stopped = 127, f"did not start ({error.explanation})"
            seconds = time.monotonic() - started
            return Ending(
                exit_code, capture.stopped, bytes(capture.stdout + capture.log), seconds, _read(api, name)
            )


def _read_only(source: Path, target: str) -> Mount:
    return Mount(target, str(source.resolve()), type="bind", read_only=True)


@contextmanager
def _relay(api: docker.APIClient, proxy_socket: Path) -> Iterator[str]:
    mounts = [
        *(_read_only(relay.c_library(), target) for target in ("/lib", "/lib64")),
        _read_only(relay.relay_folder(), relay.FOLDER),
        _read_only(proxy_socket, relay.SOCKET),
    ]
    limits = api.create_host_config(
        network_mode="none", mounts=mounts, cap_drop=["ALL"], log_config=LogConfig(type="none")
    )
    with removed_in_any_case(api) as name:
        api.create_container(
            EMPTY_IMAGE,
            relay.COMMAND,
            name=name,
            hostname="sandbox",
            labels={LABEL: "run"},
            host_config=limits,
        )
        said = b""
        with closing(api.attach(name, stream=True)) as frames:
            api.start(name)
            for frame in frames:
                if relay.READY.encode() in (said := said + frame):
                    break
            else:
                raise MachineFault(f"The proxy's relay did not start: {said.decode(errors='replace')}")
        yield name


def _fill(api: docker.APIClient, name: str, job: Job) -> None:
    command = ["tar", "--create", "--file=-", "--owner=0", "--group=0", "--numeric-owner", "repo", "out"]
    with subprocess.Popen(
        command, cwd=job.work, stdout=subprocess.PIPE, env={"PATH": os.environ["PATH"]}
    ) as tar:
        pipe = tar.stdout
        assert pipe
        api.put_archive(name, os.path.dirname(REPO), iter(lambda: pipe.read(1 << 20), b""))
    if tar.returncode:
        raise MachineFault("tar could not read the checkout. Check the disk, and run again.")
    if job.secret_files:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for path, data in job.secret_files.items():
                member = tarfile.TarInfo(path.lstrip("/"))
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        api.put_archive(name, "/", buffer.getvalue())


def _read(api: docker.APIClient, name: str) -> bytes | Failure:
    """The daemon sends a link as a link, so nothing is followed."""
    try:
        chunks, _ = api.get_archive(name, f"{OUT}/{FINDINGS}", chunk_size=1 << 16)
    except docker.errors.APIError as error:
        # It cannot describe a link that leads round in a circle.
        if error.status_code != 404 and "too many links" not in str(error.explanation):
            raise
        return unreadable(exists=error.status_code != 404, is_file=False, is_link=True) or b""
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > LARGEST_FILE + (1 << 20):
            break
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        member = archive.next()
        assert member
        failure = unreadable(is_link=member.issym(), is_file=member.isreg(), size=member.size)
        return failure or bytes(data[member.offset_data : member.offset_data + member.size])
