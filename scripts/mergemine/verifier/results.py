"""What one run of the tests showed, whatever the runner."""

from dataclasses import dataclass, field

PASSED = "passed"
FAILURES = ("failed", "error")
TEST_LIMIT = 200_000
# Best first. A test that is reported twice keeps the worse status.
STATUSES = (PASSED, "xpassed", "xfailed", "skipped", "failed", "error")
# Stands for every unit, when the runner could not even start on them.
EVERYTHING = "*"


@dataclass
class Run:
    statuses: dict[str, str] = field(default_factory=dict)
    # The target that each test belongs to.
    units: dict[str, str] = field(default_factory=dict)
    # Targets that failed to collect or compile.
    broken: set[str] = field(default_factory=set)
    # Targets that were skipped whole, before their tests had names.
    skipped: set[str] = field(default_factory=set)
    # How the IDs begin of subtests that may have had no turn, since their parent failed or skipped.
    cut_short: set[str] = field(default_factory=set)
    # Tests that failed where the PR's own test code uses a name or an argument that is not there.
    lack_a_name: set[str] = field(default_factory=set)
    # Tests that had started and not ended when the run did.
    culprits: list[str] = field(default_factory=list)
    # Why the tests did not finish, or why their report is not believed.
    error: str | None = None
    exit_code: int = 0
    log: bytes = b""
    seconds: float = 0

    def record(self, test: str, status: str, unit: str) -> None:
        self.statuses[test] = max(status, self.statuses.get(test, PASSED), key=STATUSES.index)
        self.units[test] = unit

    @property
    def passed(self) -> set[str]:
        return {test for test, status in self.statuses.items() if status == PASSED}

    @property
    def failed(self) -> set[str]:
        return {test for test, status in self.statuses.items() if status in FAILURES}

    def is_broken(self, unit: str) -> bool:
        return unit in self.broken or EVERYTHING in self.broken

    def check_canaries(self, canaries: dict[str, bool]) -> None:
        """Takes whether each unit's canary failed. Passes count only beside a canary that did."""
        trusted = {unit for unit, failed in canaries.items() if failed}
        if not self.error and any(self.units[test] not in trusted for test in self.passed):
            self.error = "a test that must fail was not reported as failed, so the report is not believed"
