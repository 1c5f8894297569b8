"""The gate: runs a task as it will ship, and proves that gold scores 1 and no change scores 0."""

from collections.abc import Callable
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
    tests: Path, spec: Spec, lists: Lists, gold: bytes, launcher: Launcher, repeats: int, least_f2p: int
) -> Lists:
    """Writes the task's `tests/`, less the tests that waver, and gives its final lists."""
    for _ in range(MOST_ROUNDS):
        if len(lists.f2p) < least_f2p or not lists.f2p + lists.p2p:
            raise Rejection("flaky", f"Too few steady tests remain. Dropped: {', '.join(lists.flaky[:5])}")
        spec = replace(spec, deselect=sorted({*spec.deselect, *lists.flaky}))
        write_folder(tests, tests_files(spec, lists.f2p, lists.p2p))
        wavering: set[str] = set()
        for _ in range(repeats):
            wavering |= _disagreements(tests, lists, gold, launcher)
        if not wavering:
            return lists
        kept = ([t for t in listed if t not in wavering] for listed in (lists.f2p, lists.p2p, lists.blocked))
        lists = Lists(next(kept), next(kept), next(kept), sorted({*lists.flaky, *wavering}))
        repeats += EXTRA_REPEATS
    raise Rejection("flaky", f"New tests keep wavering: {', '.join(lists.flaky[:5])}")


def prove_as_published(proof: Callable[[Lists], Lists], derived: Lists, published_p2p: list[str]) -> Lists:
    """Gates again with the published P2P tests that wavered, since a rare failure is no difference."""
    lists = proof(derived)
    wavered = set(lists.flaky)
    for _ in range(MOST_ROUNDS):
        if not (back := set(lists.flaky).intersection(published_p2p)):
            break
        p2p, flaky = sorted({*lists.p2p, *back}), sorted(set(lists.flaky) - back)
        lists = proof(Lists(lists.f2p, p2p, [test for test in derived.blocked if test in p2p], flaky))
        wavered.update(lists.flaky)
    return replace(lists, flaky=sorted(wavered))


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
