"""Grading inside a container that is ours alone, as Harbor's verifier is. It needs root."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .launch import Launch, Launcher, MachineFault, Outcome, supervise
from .layout import BUILD_CACHE, HOME, SUBMISSION, TOOLS, UID, WORKSPACE
from .patches import PATCH_LIMIT
from .results import Run
from .score import grade

_KEPT = (WORKSPACE, BUILD_CACHE, HOME)
_SCRATCH = ("/tmp", "/var/tmp", "/dev/shm")


def grade_submission(tests: Path) -> tuple[dict[str, Any], Run]:
    with open(SUBMISSION, "rb") as submission, _fresh_launches() as launcher:
        return grade(tests, submission.read(PATCH_LIMIT + 1), launcher)


@contextmanager
def _fresh_launches() -> Iterator[Launcher]:
    """Each launch runs as the agent's user, and finds the files as the first one did."""
    with tempfile.TemporaryFile() as kept:
        # The POSIX format holds exact times, by which build tools know what is stale.
        _tool("tar", "--create", "--format=posix", "--absolute-names", *_KEPT, stdout=kept)
        used = False

        def launcher(launch: Launch) -> Outcome:
            nonlocal used
            if used:
                _tool("find", *_KEPT, "-mindepth", "1", "-delete")
                _tool("find", *filter(os.path.isdir, _SCRATCH), "-uid", str(UID), "-delete")
                kept.seek(0)
                _tool("tar", "--extract", "--absolute-names", stdin=kept)
            used = True
            identity = {"user": UID, "group": UID, "extra_groups": []}
            return supervise([], launch, _end_agent_processes, env=launch.environ(), cwd="/", **identity)

        yield launcher


def _tool(name: str, *arguments: str, **streams: Any) -> None:
    done = subprocess.run([f"{TOOLS}/bin/{name}", *arguments], stderr=subprocess.PIPE, cwd="/", **streams)
    if done.returncode:
        cause = done.stderr[-500:].decode(errors="replace")
        raise MachineFault(f"Could not keep a clean copy of the workspace. Check the disk. {cause}")


def _end_agent_processes() -> None:
    # As the agent's user, one call reaches all its processes, and no fork can outrun it.
    if (child := os.fork()) == 0:
        try:
            os.setuid(UID)
            os.kill(-1, signal.SIGKILL)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
