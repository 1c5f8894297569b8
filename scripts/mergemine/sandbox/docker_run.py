"""Runs one launch in a fresh container, which does not outlive us.

As a program, it removes the container that it is given the name of.
"""

import io
import os
import subprocess
import sys
import tarfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import docker

from ..errors import MachineFault
from ..files import cleared_up, digest
from ..usage import adopt_orphans
from ..verifier.launch import Capture, Launch, Outcome
from ..verifier.layout import TOOLS, UID
from . import cache_folder
from .dockerfile import LABEL
from .host import launch_with_host_settings
from .parts import AS_AGENT, HOSTS

# The volume that holds the shared download cache.
DOWNLOADS = "mergemine-downloads"
_KILLED = 137
_SURVIVED = b"[killed]\n"
_WAIT = f'PATH={TOOLS}/bin; "$@"; status=$?; [ $status != {_KILLED} ] || echo "[killed]" >&2'
_ROOT_NEEDS = ["SETUID", "SETGID", "SYS_CHROOT", "KILL", "CHOWN", "DAC_OVERRIDE", "FOWNER"]


class Keep(NamedTuple):
    """Makes an image of the container, if its script succeeds."""

    tag: str
    # Made for the script to write to.
    folders: tuple[str, ...]
    # Run as root, once all that the script started has been ended.
    tidy: str


def run_container(
    api: docker.APIClient, image: str, launch: Launch, *, network: bool, downloads: str, keep: Keep | None
) -> Outcome:
    """`downloads` is where the shared cache appears, if anywhere."""
    launch = launch_with_host_settings(launch) if network else launch
    variables = (f"{name}={value}" for name, value in launch.environ().items())
    # The first process only waits: as number 1, the runner would ignore signals that tests send it.
    last = f"[ $status = 0 ] || exit $status; kill -9 -1 2>&-; {keep.tidy}" if keep else "exit $status"
    command = [f"{TOOLS}/bin/bash", "-c", f"{_WAIT}; {last}", "-", *(AS_AGENT if keep else ())]
    limits = api.create_host_config(
        network_mode="host" if network else "none",
        binds=[f"{DOWNLOADS}:{downloads}"] if downloads else [],
        cap_drop=["ALL"],
        cap_add=_ROOT_NEEDS if keep else [],
        security_opt=["no-new-privileges"],
        pids_limit=8192,
        shm_size="1g",
        log_config=docker.types.LogConfig(type="none"),
    )
    folders = [*(keep.folders if keep else ()), *([downloads] if downloads else [])]
    capture = Capture()
    with removed_in_any_case(api) as name:
        api.create_container(
            image,
            entrypoint=[*command, "env", "-i", *variables, *launch.command(unpack=False)],
            name=name,
            user="0:0" if keep else f"{UID}:{UID}",
            hostname=None if network else "sandbox",
            working_dir="/",
            labels={LABEL: "run"},
            host_config=limits,
            use_config_proxy=False,
            # Loopback alone, as with "none", whose set-up takes a third of a container's time.
            network_disabled=not network,
        )
        api.put_archive(name, "/", _files(launch, folders, with_hosts=not network))
        exit_code = start_and_watch(api, name, launch.timeout, capture)
        # Only the first process reports its child's death; `docker kill` or a daemon's shutdown ends both.
        if exit_code == _KILLED and not capture.stopped and _SURVIVED not in capture.log:
            raise MachineFault("The container was killed from outside. Run the same command again.")
        outcome = capture.outcome(exit_code)
        if keep and not (outcome.exit_code or outcome.stopped):
            repository, tag = keep.tag.split(":")
            api.commit(name, repository, tag)
    return outcome


def _files(launch: Launch, folders: list[str], *, with_hosts: bool) -> bytes:
    """The job folder, the agent's empty folders, and the hosts that Docker names only with a network."""
    buffer = io.BytesIO(launch.archive())
    with tarfile.open(fileobj=buffer, mode="a", format=tarfile.GNU_FORMAT) as tar:
        for folder in folders:
            member = tarfile.TarInfo(folder.lstrip("/"))
            member.type, member.mode, member.uid, member.gid = tarfile.DIRTYPE, 0o755, UID, UID
            tar.addfile(member)
        if with_hosts:
            member = tarfile.TarInfo("etc/hosts")
            member.size = len(HOSTS)
            tar.addfile(member, io.BytesIO(HOSTS.encode()))
    return buffer.getvalue()


def start_and_watch(api: docker.APIClient, name: str, timeout: float, capture: Capture) -> int:
    """A container's exit code. It is killed when its time is up, or when it floods its output."""
    frames = api.attach(name, stream=True, demux=True)
    api.start(name)
    # Asked now, so that the request breaks with the daemon. Asked later, a daemon that has come back
    # would give an exit code to a run whose output was cut short.
    waiter = ThreadPoolExecutor(1)
    ended = waiter.submit(api.wait, name)
    waiter.shutdown(wait=False)

    def stop() -> None:
        with suppress(docker.errors.APIError, OSError):
            api.kill(name)

    def time_out() -> None:
        capture.time_out(timeout)
        stop()

    timer = threading.Timer(timeout, time_out)
    timer.start()
    try:
        for stdout, log in frames:
            was_stopped = capture.stopped
            if not was_stopped:
                capture.add(stdout or log or b"", is_log=not stdout)
            if capture.stopped and not was_stopped:
                # The daemon answers only once the container's output has been read.
                threading.Thread(target=stop, daemon=True).start()
        return int(ended.result()["StatusCode"])
    finally:
        timer.cancel()


@contextmanager
def removed_in_any_case(api: docker.APIClient) -> Iterator[str]:
    """A container's name. One that a stopped daemon kept is removed when the next is made."""

    def remove(key: str) -> None:
        try:
            api.remove_container(f"mergemine-{key}", force=True, v=True)
        except docker.errors.APIError as error:
            # It is gone, or its watcher is removing it.
            if error.status_code not in (404, 409):
                raise

    daemon = digest({os.uname().nodename: os.environb.get(b"DOCKER_HOST", b"")})[:12]
    notes = cache_folder() / "containers" / daemon
    # The watcher stands by until the container is gone.
    with ExitStack() as last, cleared_up(notes, remove) as key:
        last.enter_context(_watched(name := f"mergemine-{key}"))
        yield name


@contextmanager
def _watched(name: str) -> Iterator[None]:
    """If we are killed, a watcher sees its pipe close and removes the container."""
    watch = 'exec 3<&0; (read -r _ <&3 || exec "$@") &'
    # As our child, the watcher would die with whoever kills our whole tree.
    adopt_orphans(False)
    read_end, write_end = os.pipe()
    try:
        subprocess.run(
            ["sh", "-c", watch, "-", sys.executable, "-P", "-m", __name__, name],
            stdin=read_end,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            check=True,
        )
        try:
            yield
        finally:
            os.write(write_end, b"\n")
    finally:
        os.close(read_end)
        os.close(write_end)


if __name__ == "__main__":
    # Several tries, since the daemon may still be creating it, or be restarting.
    for pause in (0, 1, 2, 5, 20):
        time.sleep(pause)
        with suppress(docker.errors.DockerException, OSError):
            docker.from_env().api.remove_container(sys.argv[1], force=True, v=True)
            break
