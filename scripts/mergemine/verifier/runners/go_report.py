"""Reads the lines of go_driver.py and go_reporter.go.

Only tests without subtests have IDs, so that nothing counts twice. When a parent fails in its own code, all
that lie under it fail.
"""

import re
from dataclasses import dataclass, field

from ..results import STATUSES, Run

# An address in a name differs from run to run and from fix to fix, and so may Go's numbering of equal names.
_ADDRESS = re.compile(r"0x(?:c[0-9a-f]{9}|[0-9a-f]{11,12}(?![0-9a-f]))|(?<=\)\()0x[0-9a-f]{5,}")
_NUMBERED = re.compile(r"#\d+(?=/|$)")


@dataclass(eq=False)
class _Test:
    id: str
    unit: str
    parent: "_Test | None"
    # Its own, or running or waiting. "inherited" is a failure of subtests alone.
    status: str = "running"
    is_leaf: bool = True

    def ancestors(self) -> list["_Test"]:
        found, parent = [], self.parent
        while parent:
            found.append(parent)
            parent = parent.parent
        return found


@dataclass
class _Binary:
    unit: str
    import_path: str
    tests: list[_Test] = field(default_factory=list)
    # By the reporter's numbers.
    open: dict[str, _Test] = field(default_factory=dict)
    began: bool = False
    finished: bool = False
    exit_status: str = ""

    def take(self, event: list[str]) -> None:
        match event:
            case ["begin"]:
                self.began, self.finished = True, False
            case ["start", number, parent, name]:
                if _ADDRESS.search(name):
                    name = _NUMBERED.sub("", _ADDRESS.sub("0x", name))
                test = _Test(f"{self.import_path}::{name}", self.unit, self.open.get(parent))
                self.tests.append(self.open.setdefault(number, test))
                if test.parent:
                    test.parent.is_leaf = False
            case ["wait" | "resume" as kind, number] if number in self.open:
                self.open[number].status = "waiting" if kind == "wait" else "running"
            case ["result", number, status] if number in self.open:
                self.open.pop(number).status = status
            case ["finish"]:
                self.finished = True
            case ["exit", status]:
                self.exit_status = status

    def culprits(self) -> list[str]:
        running = [test for test in self.open.values() if test.status == "running"]
        parents = {parent for test in running for parent in test.ancestors()}
        return [test.id for test in running if test not in parents]


def read_report(
    report: bytes, token: str, exit_code: int, packages: dict[str, tuple[str, str]], canary: str
) -> Run:
    """`packages` gives the unit and import path of each of the driver's numbers."""
    run, ended = Run(exit_code=exit_code), False
    binaries: list[_Binary] = []
    for line in report.decode(errors="replace").split("\n"):
        head, *event = line.split(" ")
        match event if head == token else None:
            case ["broken", number] if number in packages:
                run.broken.add(packages[number][0])
            case ["package", number] if number in packages:
                binaries.append(_Binary(*packages[number]))
            case ["end"]:
                ended = True
            case [_, *_] if binaries:
                binaries[-1].take(event)
    canaries = {binary.unit: _record(binary, run, f"{binary.import_path}::{canary}") for binary in binaries}
    if not ended and not run.error:
        run.error = f"the test process ended early, with exit code {exit_code}"
    run.check_canaries(canaries)
    return run


def _record(binary: _Binary, run: Run, canary: str) -> bool:
    """Adds one package's results to the run, and says whether its canary failed."""
    if not binary.began:
        # `init` or `TestMain` ended it before any test had a name.
        (run.skipped if binary.exit_status == "0" else run.broken).add(binary.unit)
    elif binary.open or not binary.finished:
        culprits = [test for test in binary.culprits() if test != canary]
        run.culprits += culprits
        where = culprits[0] if culprits else binary.import_path
        run.error = run.error or f"the test process ended early in {where}"
    for test in (test for test in binary.tests if test.id != canary):
        if test.status in ("failed", "skipped"):
            run.cut_short.add(f"{test.id}/")
        if test.is_leaf and test.status in STATUSES:
            has_failed_parent = any(parent.status == "failed" for parent in test.ancestors())
            run.record(test.id, "failed" if has_failed_parent else test.status, test.unit)
    return {test.status for test in binary.tests if test.id == canary} == {"failed"}
