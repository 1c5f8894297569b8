"""Where to look in the history behind a fix, and which PR a commit belongs to."""

from collections.abc import Callable
from functools import cached_property

from ...history.git import Git, Tree
from ...history.graph import Graph
from ...history.pulls import Pull, find_pulls
from .hunks import hunks, lines_of

# Which of the commits that edited the fix's lines, newest first, to look just behind.
_EDITS = (0, 1, 2, 4, 8, 16, 32)
# And how far back along the first parents to look in any case.
_DISTANCES = (20, 200)
_MARGIN = 3
_MOST_RANGES = 60


class Lineage:
    def __init__(self, git: Git, base: str) -> None:
        self.git, self.graph = git, Graph(git, base)
        self.commits = self.graph.commits

    @cached_property
    def _owners(self) -> dict[str, Pull]:
        # Newest first, so that a commit ends up with the PR that first brought it in.
        pulls = (pull for pull in find_pulls(self.graph) if not pull.sync)
        return {commit.oid: pull for pull in pulls for commit in [pull.merged, *pull.commits]}

    def owner(self, commit: str) -> Pull | None:
        return self._owners.get(commit)

    def ends(self, pull: Pull) -> list[tuple[str, str]]:
        """Base and head: those of its own branch, as its reviewers saw it; then those of its landing."""
        landing = (pull.base, pull.merged.oid)
        if len(pull.merged.parents) != 2:
            return [landing]
        fork = self.git.text("merge-base", *pull.merged.parents, check=False)
        return [(fork, pull.merged.parents[1]), landing] if fork else [landing]

    def probes(self, base: Tree, merged: Tree, paths: list[str]) -> list[str]:
        """A few commits at which the bug may not have been there yet, newest first."""
        ranges = []
        for path in paths:
            size = len(lines_of(base, path))
            for old, _ in hunks(base, path, merged) if size else []:
                ranges.append(f"-L{max(1, old.start + 1 - _MARGIN)},{min(size, old.stop + _MARGIN)}:{path}")
        if not ranges:
            return []
        options = ["--no-patch", "--format=%H", f"--max-count={_EDITS[-1] + 1}", *ranges[:_MOST_RANGES]]
        edits = self.git.text("log", *options, base.commit, check=False).split()
        behind = list(dict.fromkeys(filter(None, (self._before(e) for e in edits if e in self.commits))))
        line = sorted(self.graph.main_line, key=self.rank)
        found = {
            *(behind[min(index, len(behind) - 1)] for index in _EDITS if behind),
            *(line[min(distance, len(line) - 1)] for distance in _DISTANCES),
        }
        return sorted(found - {base.commit}, key=self.rank)

    def rank(self, commit: str) -> int:
        return self.commits[commit].rank

    def _before(self, commit: str) -> str:
        pull = self.owner(commit)
        return pull.base if pull else next(iter(self.commits[commit].parents), "")

    def first_bad(self, good: str, bad: str, passes: Callable[[str], bool | None]) -> str:
        """Bisects to the commit where a test stops passing. `passes` gives None where it cannot run.

        Along one path, and not over the whole graph as git does: the test also fails on every branch that
        lacks the feature, and those must not draw the search.
        """
        while True:
            bad = _bisect(self._path(good, bad), passes)
            parents = self.commits[bad].parents
            if self.owner(bad) and self._owners[bad].merged.oid == bad:
                return bad
            # A merge of two long-lived branches: go on in the one that had the bug.
            sick = next((parent for parent in parents if len(parents) > 1 and passes(parent) is False), None)
            if not sick:
                return bad
            fork = self.git.text("merge-base", "--octopus", *parents, check=False)
            if not (healthy := next(filter(passes, self._behind(fork, sick)), None)):
                return bad
            good, bad = healthy, sick

    def _behind(self, fork: str, tip: str) -> list[str]:
        """The fork, and then ever older commits of the branch, for a feature that was born on it."""
        line = [tip]
        while len(line) <= 64 and (parents := self.commits[line[-1]].parents):
            line.append(parents[0])
        return [*filter(None, [fork]), *(line[step] for step in (1, 4, 16, 64) if step < len(line))]

    def _path(self, good: str, bad: str) -> list[str]:
        """From `good` to `bad`, by first parents wherever they lead there."""
        after = {good}
        for commit in reversed(self.commits.values()):
            if not after.isdisjoint(commit.parents):
                after.add(commit.oid)
        path = [bad]
        while path[-1] != good:
            path.append(next(parent for parent in self.commits[path[-1]].parents if parent in after))
        return path[::-1]


def _bisect(path: list[str], passes: Callable[[str], bool | None]) -> str:
    """The path's first commit passes, and its last does not."""
    while len(path) > 2:
        # Where the middle is broken, its neighbours likely are too.
        tries = dict.fromkeys(max(1, (len(path) - 1) * eighths // 8) for eighths in (4, 6, 2, 7, 1))
        at = next((index for index in tries if passes(path[index]) is not None), None)
        if at is None:
            break
        path = path[at:] if passes(path[at]) else path[: at + 1]
    return path[-1]
