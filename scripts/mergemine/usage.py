"""What a step took, for the report and the benchmark. It never enters a task or the manifest."""

import ctypes
import os
import resource
import signal
import sys
import time
from contextlib import suppress

SUFFIX = ".usage.json"
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


def adopt_orphans(wanted: bool) -> None:
    _prctl(_SET_CHILD_SUBREAPER, int(wanted))


def end_with_parent() -> None:
    _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


class Meter:
    """Measures this process and all that it starts, containers aside."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        # bubblewrap leaves its first process an orphan, whose time would go uncounted.
        adopt_orphans(True)

    def read(self) -> dict[str, float]:
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        return {
            "seconds": round(time.monotonic() - self.started, 3),
            "cpu_seconds": round(sum(part.ru_utime + part.ru_stime for part in used), 3),
            # Of the largest single process. macOS counts in bytes.
            "peak_mb": max(part.ru_maxrss for part in used) >> (20 if sys.platform == "darwin" else 10),
        }
