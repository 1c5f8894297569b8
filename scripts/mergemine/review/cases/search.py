"""Looks for older commits at which a fix's tests pass, and bisects from there."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...errors import Rejection
from ...history.pulls import Pull
from ...verifier.results import Run
from .bench import Bench
from .lineage import Lineage
from .proof import Proof, prove, verdict

MOST_BISECTIONS = 3
MOST_WITNESSES = 3
# Older commits in a row at which no test runs. Those further back would do no better.
MOST_BLIND = 2


class Search:
    def __init__(self, bench: Bench, f2p: list[str]) -> None:
        self.bench, self.tests = bench, f2p
        # Why leads came to nothing.
        self.dead_ends: list[Rejection] = []
        self._runs: dict[str, list[Run]] = {}

    def cases(self) -> Iterator[tuple[Pull, Proof]]:
        """One for each PR that broke some of the tests. A fix may mend the work of several."""
        bench = self.bench
        unfixed = bench.run({}, self.tests)
        # The others do not load, compile or run without the fix.
        self.tests = [test for test in self.tests if verdict(unfixed, test) is False]
        if not self.tests:
            raise Rejection("missing_name", "Before the fix, its tests do not load or run.")
        units = {unfixed.units[test] for test in self.tests}
        bench.spec = replace(bench.spec, targets=[t for t in bench.spec.targets if t in units])
        self.lineage = Lineage(bench.git, bench.change.base)
        good = self._last_passes()
        if not good:
            raise Rejection("never_passed", "Its tests pass at none of the older commits that were tried.")
        blamed: set[int] = set()
        for _ in range(MOST_BISECTIONS):
            if not good:
                break
            test, start = next(iter(good.items()))
            bad = self.lineage.first_bad(start, bench.change.base, partial(self._passes, test))
            before = self.lineage.commits[bad].parents
            broken = [
                other
                for other in good
                if other == test
                or (self._passes(other, bad) is False and any(self._passes(other, c) for c in before))
            ]
            good = {other: commit for other, commit in good.items() if other not in broken}
            if not (pull := self.lineage.owner(bad)):
                detail = f"{test} broke at {bad[:12]}, which no merge or squash commit ties to a PR."
                self.dead_ends.append(Rejection("no_pull_request", detail))
            elif pull.number not in blamed and (proof := self._proof(pull, broken)):
                blamed.add(pull.number)
                yield pull, proof

    def _last_passes(self) -> dict[str, str]:
        """The newest commit tried at which each test passes."""
        bench, blind, good = self.bench, 0, dict[str, str]()
        for commit in self.lineage.probes(bench.base, bench.merged, [e.path for e in bench.change.source]):
            verdicts = {test: self._passes(test, commit) for test in self.tests if test not in good}
            good |= {test: commit for test, passed in verdicts.items() if passed}
            blind = blind + 1 if set(verdicts.values()) == {None} else 0
            if len(good) == len(self.tests) or blind == MOST_BLIND:
                break
        return good

    def _passes(self, test: str, commit: str) -> bool | None:
        if commit not in self._runs:
            source = self.bench.source(commit)
            runs = self._runs[commit] = [self.bench.run(source, self.tests)]
            if any(verdict(runs[0], each) is None for each in self.tests):
                runs.append(self.bench.run(source | self.bench.tests_of(commit), self.tests))
        verdicts = (verdict(run, test) for run in self._runs[commit])
        return next((passed for passed in verdicts if passed is not None), None)

    def _proof(self, pull: Pull, tests: list[str]) -> Proof | None:
        for base, head in self.lineage.ends(pull):
            flipped = [t for t in tests if self._passes(t, base) and self._passes(t, head) is False]
            for test in flipped[:MOST_WITNESSES]:
                try:
                    return prove(self.bench, test, base, head)
                except Rejection as why:
                    self.dead_ends.append(Rejection(why.reason, f"#{pull.number}: {why.detail}"))
        detail = f"#{pull.number}: {tests[0]} does not pass at its base and fail at its head."
        self.dead_ends.append(Rejection("not_confirmed", detail))
        return None
