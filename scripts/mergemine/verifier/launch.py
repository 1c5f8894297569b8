"""What the verifier asks of a sandbox, and the watch that is kept on a running process."""

import io
import os
import selectors
import signal
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from .layout import JOB, LOGIN, UID, VARIABLES

OUTPUT_LIMIT = 128 << 20
LOG_KEPT = 1 << 20
# Printed before the script starts, which tells a sandbox that did not come up from a script that failed.
STARTED = b"started\n"


class MachineFault(Exception):
    """The machine or the network failed. It says nothing about a PR or a submission."""


@dataclass(frozen=True)
class Launch:
    """A bash script to run as the agent's user, in a fresh copy of an environment."""

    script: str
    timeout: float
    # These appear in the job folder.
    files: Mapping[str, bytes] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)

    def archive(self) -> bytes:
        """The job folder, to be unpacked at the root."""
        files = {**self.files, "run.sh": os.fsencode(self.script)}
        folders = {name[:end] for name in files for end, letter in enumerate(name) if letter == "/"}
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as tar:
            for name in ["", *sorted(folders), *files]:
                member = tarfile.TarInfo(f"{JOB[1:]}/{name}")
                member.uid = member.gid = UID
                member.mode = 0o755
                member.type = tarfile.REGTYPE if name in files else tarfile.DIRTYPE
                member.size = len(files.get(name, b""))
                tar.addfile(member, io.BytesIO(files.get(name, b"")))
        return buffer.getvalue()

    def command(self) -> list[str]:
        """The command line. The archive is its standard input."""
        steps = ["tar -xmf - -C /", "exec </dev/null", "umask 022", "printf 'started\\n'", f". {JOB}/run.sh"]
        return ["bash", "-ec", "; ".join(steps)]

    def environ(self) -> dict[str, str]:
        return {**VARIABLES, **LOGIN, **self.variables}


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    stdout: bytes
    # Standard error; only its two ends when it is long.
    log: bytes
    # Why we ended the process, if we did.
    stopped: str | None = None

    def tail(self, lines: int = 25) -> str:
        last = self.log[-6000:].decode(errors="replace").strip().splitlines()[-lines:]
        return "\n".join([*last, *filter(None, [self.stopped])])


class Launcher(Protocol):
    def __call__(self, launch: Launch, /) -> Outcome: ...


class Capture:
    """Collects a process's output in bounded memory."""

    def __init__(self) -> None:
        self.stdout = bytearray()
        self.log = bytearray()
        self.size = 0
        self.stopped: str | None = None

    def add(self, data: bytes, *, is_log: bool) -> None:
        self.size += len(data)
        (self.log if is_log else self.stdout).extend(data)
        if len(self.log) > 2 * LOG_KEPT:
            self.log[LOG_KEPT // 2 : -LOG_KEPT // 2] = b"\n[output left out]\n"
        if self.size > OUTPUT_LIMIT:
            self.stopped = f"flooded its output with more than {OUTPUT_LIMIT >> 20} MB"

    def time_out(self, seconds: float) -> None:
        self.stopped = f"timed out after {seconds:g} s"

    def outcome(self, exit_code: int) -> Outcome:
        if not self.stdout.startswith(STARTED):
            cause = self.log[-1000:].decode(errors="replace").strip() or self.stopped or "no message"
            raise MachineFault(f"The sandbox did not start: {cause}")
        return Outcome(exit_code, bytes(self.stdout[len(STARTED) :]), bytes(self.log), self.stopped)


def supervise(
    wrapper: list[str], launch: Launch, sweep: Callable[[], None] = lambda: None, **popen: Any
) -> Outcome:
    """Runs a launch as a child process. `sweep` ends whatever outlives the child."""
    capture = Capture()
    with tempfile.TemporaryFile() as archive:
        archive.write(launch.archive())
        archive.seek(0)
        process = subprocess.Popen(
            [*wrapper, *launch.command()],
            stdin=archive,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            **popen,
        )
    with process:
        try:
            _read_until_exit(process, capture, launch.timeout, sweep)
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            sweep()
    return capture.outcome(process.returncode)


def _read_until_exit(
    process: "subprocess.Popen[bytes]", capture: Capture, timeout: float, sweep: Callable[[], None]
) -> None:
    assert process.stdout and process.stderr
    deadline = time.monotonic() + timeout
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, False)
        selector.register(process.stderr, selectors.EVENT_READ, True)
        while not capture.stopped and (selector.get_map() or process.poll() is None):
            if time.monotonic() > deadline:
                capture.time_out(timeout)
            for key, _ in selector.select(0.1 if selector.get_map() else 0.001):
                if data := os.read(key.fd, 1 << 16):
                    capture.add(data, is_log=key.data)
                else:
                    selector.unregister(key.fileobj)
            # A process left behind would hold the pipes open.
            if process.poll() is not None:
                sweep()
