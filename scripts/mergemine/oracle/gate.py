"""The gate: runs a task as it will ship, and proves that gold scores 1 and no change scores 0."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ..errors import Rejection
from ..files import Files, write_folder
from ..task.shipped import tests_files
from ..verifier.launch import Launch, Launcher
from ..verifier.layout import JOB, PYTHON, REPO
from ..verifier.score import grade_once
from ..verifier.spec import Spec
from .lists import Lists

MOST_ROUNDS = 4
# Added to the repeats after each round in which a test disagreed with itself.
EXTRA_REPEATS = 4


def hand_over(environment: Files, solution: Files, launcher: Launcher) -> bytes:
    """The patch that Harbor's verifier receives after the oracle agent has run `solve.sh`."""
    script = f"""\
cp -r {REPO}/.git /tmp/base.git
bash {JOB}/solve.sh >&2
{PYTHON} {JOB}/collect.py /tmp/base.git {REPO}"""
    outcome = launcher(Launch(script, 300, {**solution, "collect.py": environment["project/collect.py"]}))
    if outcome.exit_code or outcome.stopped:
        raise Rejection("gate_failed", f"solve.sh does not work in the environment: {outcome.tail(5)}")
    return outcome.stdout


def prove(
    tests: Path,
    spec: Spec,
    lists: Lists,
    gold: bytes,
    launcher: Launcher,
    repeats: int,
    least_f2p: int,
    published_p2p: Collection[str] = (),
) -> Lists:
    """Writes the task's `tests/`, less the tests that waver, and gives its final lists.

    A published P2P test gets further chances, since a rare failure is no difference from the dataset.
    """
    wavered, chances, rounds = set(lists.flaky), MOST_ROUNDS, MOST_ROUNDS
    lists = _as_p2p(lists, wavered.intersection(published_p2p))
    dropped = wavered.difference(published_p2p)
    while rounds:
        f2p, p2p, blocked = (
            [t for t in s if t not in dropped] for s in (lists.f2p, lists.p2p, lists.blocked)
        )
        lists = replace(lists, f2p=f2p, p2p=p2p, blocked=blocked, flaky=sorted(wavered))
        if len(f2p) < least_f2p or not f2p + p2p:
            raise Rejection("flaky", f"Too few steady tests remain. Dropped: {', '.join(lists.flaky[:5])}")
        write_folder(tests, tests_files(replace(spec, deselect=sorted({*spec.deselect, *dropped})), f2p, p2p))
        wavering = {test for _ in range(repeats) for test in _disagreements(tests, lists, gold, launcher)}
        if not wavering:
            return lists
        wavered |= wavering
        if chances and (spared := wavering.intersection(published_p2p)):
            chances, wavering, lists = chances - 1, wavering - spared, _as_p2p(lists, spared)
        if wavering:
            dropped, rounds, repeats = dropped | wavering, rounds - 1, repeats + EXTRA_REPEATS
    raise Rejection("flaky", f"New tests keep wavering: {', '.join(sorted(wavered)[:5])}")


def _as_p2p(lists: Lists, tests: set[str]) -> Lists:
    return replace(lists, f2p=sorted(set(lists.f2p) - tests), p2p=sorted({*lists.p2p, *tests}))


def _disagreements(tests: Path, lists: Lists, gold: bytes, launcher: Launcher) -> set[str]:
    """The tests that do not do what they did while the lists were derived."""
    details, fixed = grade_once(tests, gold, launcher)
    _, unchanged = grade_once(tests, b"", launcher)
    for side, run in (("the gold patch", fixed), ("no change", unchanged)):
        if run.error and not run.culprits:
            raise Rejection("gate_failed", f"With {side}, {run.error}.")
    if culprits := {*fixed.culprits, *unchanged.culprits}:
        return culprits
    if lists.f2p and fixed.passed.isdisjoint(lists.f2p) and not fixed.failed and fixed.broken:
        raise Rejection("gate_failed", f"With the gold patch, {min(fixed.broken)} does not load.")
    found = {*lists.f2p, *lists.p2p} - fixed.passed
    found |= unchanged.passed.intersection(lists.f2p)
    found |= set(lists.p2p).difference(lists.blocked, unchanged.passed)
    if not found and not (details["resolved"] and details["reward"] == 1.0):
        raise Rejection("gate_failed", f"The gold patch scores {details['reward']}.")
    return found
