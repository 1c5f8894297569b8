"""From a run and the two lists to the reward details."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .globs import Globs
from .launch import Launcher, MachineFault
from .patches import line_hashes, readings, similarity
from .results import Run
from .run import run_tests
from .spec import Spec, load_list


def grade(tests: Path, patch: bytes, launcher: Launcher) -> tuple[dict[str, Any], Run]:
    """Scores a patch against a task's `tests/` folder.

    Some tests fail only on a busy machine, which the gate may never see. So a patch that loses
    only P2P tests is run again within the same time limit, and the better run counts, whole.
    """
    started = time.monotonic()
    details, run = grade_once(tests, patch, launcher)
    if run.error or details["f2p_rate"] < 1 or not details["regressions"]:
        return details, run
    # The first run may have caused the fault, and must not lose its verdict by that.
    with suppress(MachineFault):
        second, again = grade_once(tests, patch, launcher, spent=time.monotonic() - started)
        run.log = again.log = run.log + b"\n[only P2P tests failed; running again]\n" + again.log
        if second["reward"] > details["reward"]:
            return second, again
    return details, run


def grade_once(tests: Path, patch: bytes, launcher: Launcher, spent: float = 0) -> tuple[dict[str, Any], Run]:
    spec = Spec.load(tests)
    f2p, p2p = load_list(tests / "f2p.json"), load_list(tests / "p2p.json")
    run = run_tests(replace(spec, timeout=max(spec.timeout - spent, 1)), patch, launcher)
    lines = line_hashes(b"".join(readings(patch)[:1]), Globs(spec.protected))
    return {**score(run, f2p, p2p), "diff_similarity": similarity(lines, spec.gold_lines)}, run


def score(run: Run, f2p: list[str], p2p: list[str]) -> dict[str, Any]:
    # A run that did not finish, or is not believed, earns nothing.
    passed = set() if run.error else run.passed
    f2p_passed, p2p_passed = len(passed.intersection(f2p)), len(passed.intersection(p2p))
    f2p_rate = f2p_passed / len(f2p) if f2p else 1.0
    p2p_rate = p2p_passed / len(p2p) if p2p else 1.0
    resolved = not run.error and f2p_rate == p2p_rate == 1.0
    untracked_failed = sorted(run.failed.difference(f2p, p2p))
    command_resolved = resolved and not untracked_failed and run.exit_code == 0
    return {
        "reward": 0.0 if run.error else f2p_rate * p2p_rate,
        "resolved": resolved,
        "command_resolved": command_resolved,
        "eval_grade": command_resolved and bool(p2p),
        "f2p_total": len(f2p),
        "f2p_passed": f2p_passed,
        "f2p_rate": f2p_rate,
        "p2p_total": len(p2p),
        "p2p_passed": p2p_passed,
        "p2p_rate": p2p_rate,
        "regressions": sorted(set(p2p) - passed),
        "untracked_failed": untracked_failed,
        "exit_code": run.exit_code,
        "error": run.error,
    }
