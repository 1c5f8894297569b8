"""Proves that one PR brought in the very bug that a fix repairs, or says why that is not shown."""

from dataclasses import dataclass

from ...errors import Rejection
from ...files import Files, under
from ...verifier.results import Run
from .bench import Bench, Overlay
from .failure import Failure, read_failure
from .places import Place, Tracer

CONFIRMATIONS = 2


@dataclass(frozen=True)
class Proof:
    base: str
    head: str
    test: str
    failure: Failure
    # Whether the fix's test files ran as they are, and not as their change made on older ones.
    tests_as_fixed: bool
    # None where the fix does not fit on the head.
    fix_repairs_head: bool | None
    places: list[Place]
    # Logs and test files.
    files: Files


def verdict(run: Run, test: str) -> bool | None:
    """Whether a test passed. None where it did not run to a result."""
    return None if run.error or test not in run.passed | run.failed else test in run.passed


def failure_of(bench: Bench, files: Overlay, run: Run) -> Failure:
    laid = bench.hidden(files)
    paths = {path for path in [*bench.base.entries, *laid] if path in bench.is_test}
    return read_failure(
        run.log, sorted(paths), lambda path: laid[path].content if path in laid else bench.base.read(path)
    )


def prove(bench: Bench, test: str, base: str, head: str) -> Proof:
    """The test runs alone throughout, and from the same files at both ends."""
    unfixed, fixed = bench.alone({}, test), bench.alone(bench.fixed(), test)
    if (verdict(unfixed, test), verdict(fixed, test)) != (False, True):
        raise Rejection("not_confirmed", f"Run alone, {test} does not tell the fix from its base.")
    expected = failure_of(bench, {}, unfixed)
    if expected.lacks_name:
        raise Rejection("missing_name", f"Before the fix, {test} fails for want of a name.")

    suite = _suite(bench, test, base, head)
    logs = {"fix-base.log": unfixed.log, "fix.log": fixed.log}
    failures = []
    for number in range(1, CONFIRMATIONS + 1):
        for end, commit, should_pass in (("base", base, True), ("head", head, False)):
            files = bench.source(commit) | suite
            run = bench.alone(files, test, again=number > 1)
            if verdict(run, test) is not should_pass:
                does = "pass" if should_pass else "fail"
                raise Rejection("not_confirmed", f"{test} does not always {does} at its {end}.")
            logs[f"{end}-{number}.log"] = run.log
            failures += [] if should_pass else [failure_of(bench, files, run)]
    if any(failure.lacks_name for failure in failures):
        raise Rejection("missing_name", f"At its head, {test} fails for want of a name.")

    repairs = None
    mended, fits = bench.transplanted([edit.path for edit in bench.change.source], head)
    if fits:
        run = bench.alone(files := bench.source(head) | mended | suite, test)
        repairs, logs["head-with-fix.log"] = bool(verdict(run, test)), run.log
        # Any other failure may only show that the fix builds on later work.
        if verdict(run, test) is False and failure_of(bench, files, run).is_same(failures[0]):
            raise Rejection("other_failure", f"At its head, the fix makes no difference to {test}.")
    # Values in a message drift as the code does. Then only the fix itself can show that the bug is one.
    if not all(each.is_same(expected) or (each.is_like(expected) and repairs) for each in failures):
        there, here = (" ".join(each.said)[:200] for each in (failures[0], expected))
        raise Rejection("other_failure", f"At its head, {test} fails with `{there}`, and not `{here}`.")

    def weigh(files: Overlay) -> int:
        run = bench.alone(files, test)
        # A hunk that only supplies a name, such as an import, repairs nothing where it stands.
        if verdict(run, test) or (failure := failure_of(bench, files, run)).lacks_name:
            return 0
        # A hunk whose absence brings the bug back says more than one that the others merely need.
        return 1 + failure.is_like(expected)

    if not (places := Tracer(bench, base, head).places(weigh)):
        raise Rejection("repaired_elsewhere", f"It breaks {test}, but the fix repairs no line of its diff.")
    edited = {edit.path for edit in bench.change.tests}
    tests = {path: file.content for path, file in bench.hidden(suite).items() if path in edited}
    tests |= {path: bench.merged.read(path) for path in bench.change.inline}
    return Proof(base, head, test, failures[0], not suite, repairs, places, logs | under("tests", tests))


def _suite(bench: Bench, test: str, base: str, head: str) -> Overlay:
    """Test files that run at both ends."""
    for origin in ("", base, head):
        suite = bench.tests_of(origin) if origin else {}
        ends = (bench.alone(bench.source(commit) | suite, test) for commit in (base, head))
        if all(verdict(run, test) is not None for run in ends):
            return suite
    raise Rejection("not_confirmed", f"{test} does not run at both its base and its head.")
