"""Runs one side of a PR to its end, past tests that crash or hang."""

import time
from dataclasses import replace

from ..verifier.launch import Launcher
from ..verifier.results import Run
from ..verifier.run import run_tests
from ..verifier.spec import Spec

MOST_CULPRITS = 5
LEAST_PATIENCE = 60


def impatient(spec: Spec, seconds: float) -> Spec:
    """A bug that hangs need not cost the whole limit, once the same tests have run in so many seconds."""
    return replace(spec, timeout=min(spec.timeout, LEAST_PATIENCE + 30 * seconds))


def observe(spec: Spec, patch: bytes, launcher: Launcher) -> tuple[Spec, Run]:
    """The last run, and the spec that leaves out the tests that ended earlier ones."""
    log = b""
    for _ in range(MOST_CULPRITS + 1):
        started = time.monotonic()
        run = run_tests(spec, patch, launcher)
        run.seconds = time.monotonic() - started
        log = run.log = log + run.log
        if not run.error or set(run.culprits) <= set(spec.deselect):
            break
        log += f"\n[{run.error}; running again without {', '.join(run.culprits)}]\n".encode(errors="replace")
        spec = replace(spec, deselect=sorted({*spec.deselect, *run.culprits}))
    return spec, run
