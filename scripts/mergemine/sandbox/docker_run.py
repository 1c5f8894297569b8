"""Runs one launch in a fresh container, which does not outlive us.

As a program, it removes the container that it is given the name of.
"""

import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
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
_WAIT = f'"$@"; status=$?; [ $status != {_KILLED} ] || echo "[killed]" >&2'
_TO_BECOME_AGENT = ["SETUID", "SETGID", "SYS_CHROOT"]
_TO_BUILD = ["KILL", "CHOWN", "DAC_OVERRIDE", "FOWNER"]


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
    folders = [*(keep.folders if keep else ()), *([downloads] if downloads else [])]
    command = [f"{TOOLS}/bin/bash", "-c", _first_process(folders, keep, network=network), "-", *AS_AGENT]
    limits = api.create_host_config(
        network_mode="host" if network else "none",
        binds=[f"{DOWNLOADS}:{downloads}"] if downloads else [],
        cap_drop=["ALL"],
        cap_add=_TO_BECOME_AGENT + (_TO_BUILD if keep else ["CHOWN"] if folders else []),
        security_opt=["no-new-privileges"],
        pids_limit=8192,
        shm_size="1g",
        log_config=docker.types.LogConfig(type="none"),
    )
    capture = Capture()
    with removed_in_any_case(api) as name:
        api.create_container(
            image,
            entrypoint=[*command, "env", "-i", *variables, *launch.command()],
            name=name,
            user="0:0",
            stdin_open=True,
            hostname=None if network else "sandbox",
            working_dir="/",
            labels={LABEL: "run"},
            host_config=limits,
            use_config_proxy=False,
            # Loopback alone, as with "none", whose set-up takes a third of a container's time.
            network_disabled=not network,
        )
        # Copying the job's files in would take the daemon a quarter of a container's time.
        exit_code = start_and_watch(api, name, launch.timeout, capture, launch.archive())
        # Only the first process reports its child's death; `docker kill` or a daemon's shutdown ends both.
        if exit_code == _KILLED and not capture.stopped and _SURVIVED not in capture.log:
            raise MachineFault("The container was killed from outside. Run the same command again.")
        outcome = capture.outcome(exit_code)
        if keep and not (outcome.exit_code or outcome.stopped):
            repository, tag = keep.tag.split(":")
            api.commit(name, repository, tag)
    return outcome


def _first_process(folders: list[str], keep: Keep | None, *, network: bool) -> str:
    """Root's script. It waits for the launch, which as number 1 would ignore signals that tests send it."""
    steps = [f"PATH={TOOLS}/bin"]
    if not network:
        # Docker names these only with a network.
        steps.append(f"printf {shlex.quote(HOSTS)} >/etc/hosts || exit")
    if folders:
        steps.append(f"mkdir -p {shlex.join(folders)} && chown {UID}:{UID} {shlex.join(folders)} || exit")
    last = f"[ $status = 0 ] || exit $status; kill -9 -1 2>&-; {keep.tidy}" if keep else "exit $status"
    return "; ".join([*steps, _WAIT, last])


def start_and_watch(
    api: docker.APIClient, name: str, timeout: float, capture: Capture, stdin: bytes = b""
) -> int:
    """A container's exit code. It is killed when its time is up, or when it floods its output."""
    frames = api.attach(name, stream=True, demux=True)
    inlet = api.attach_socket(name, {"stdin": 1, "stream": 1}) if stdin else None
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
        if inlet:
            # The SDK wraps a plain socket in a file that only reads. A container that ends early says why.
            with closing(inlet), closing(getattr(inlet, "_sock", inlet)) as socket, suppress(OSError):
                socket.sendall(stdin)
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
