"""Finds the lines that a fix repairs, as they stood at the head of the PR that broke them."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from ...history.change import list_edits
from ...history.git import Tree
from .bench import Bench, Overlay
from .hunks import Hunk, follow, hunks, lines_of, spliced

# Lines around a change that its diff shows.
CONTEXT = 3
# A longer rewrite says too little about which of its lines became which.
LONGEST_REWRITE = 15
LONGEST_GAP = 10
MOST_TRIED = 16
_DISTINCTIVE = 16

Line = tuple[str, int]


@dataclass(frozen=True)
class Place:
    file: str
    start_line: int
    end_line: int


class Tracer:
    def __init__(self, bench: Bench, base: str, head: str) -> None:
        self.bench, self.head = bench, bench.tree(head)
        before = bench.tree(base)
        was_called = _renames(self.head, before)
        edited = (edit.path for edit in list_edits(bench.git, [(base, head)])[0])
        self.written: set[Line] = set()
        self.shown: set[Line] = set()
        for path in (path for path in edited if path in self.head and bench.is_source(path)):
            size = len(lines_of(self.head, path))
            for _, new in hunks(before, was_called.get(path, path), self.head, path):
                self.written.update((path, line) for line in new)
                around = range(max(0, new.start - CONTEXT), min(size, new.stop + CONTEXT))
                self.shown.update((path, line) for line in around)

    def places(self, weigh: Callable[[Overlay], int]) -> list[Place]:
        """Those in the PR's diff that the fix cannot do without, the most telling first.

        `weigh` runs the fix less one hunk, and gives 0 if that hunk is no repair.
        """
        weights: dict[Line, int] = {}
        traced = sorted(self._traced(), key=lambda each: -len(each[2] & self.written))
        for path, hunk, lines in traced[:MOST_TRIED]:
            if weight := weigh(self._without(path, hunk)):
                for line in lines & self.written or lines:
                    weights[line] = max(weight, weights.get(line, 0))
        groups: list[list[Line]] = []
        for line in sorted(weights):
            if groups and self._joins(groups[-1][-1], line):
                groups[-1].append(line)
            else:
                groups.append([line])
        groups.sort(key=lambda g: (-max(map(weights.__getitem__, g)), -len(self.written.intersection(g))))
        return [Place(group[0][0], group[0][1] + 1, group[-1][1] + 1) for group in groups]

    def _joins(self, last: Line, line: Line) -> bool:
        (path, start), (other, stop) = last, line
        is_near = path == other and stop - start <= LONGEST_GAP
        return is_near and self.shown.issuperset((path, between) for between in range(start, stop))

    def _traced(self) -> Iterator[tuple[str, Hunk, set[Line]]]:
        """Each hunk of the fix that touches the PR's diff, with its lines there."""
        base, merged = self.bench.base, self.bench.merged
        was_called = _renames(base, self.head)
        for path in (edit.path for edit in self.bench.change.source if edit.path in base):
            then, text = was_called.get(path, path), lines_of(base, path)
            drift = hunks(base, path, self.head, then)
            for hunk in hunks(base, path, merged):
                own = hunk.old or _neighbours(text, hunk.old.start)
                lines = {each for line in own for each in self._back(then, follow(line, drift), text[line])}
                if lines & self.shown:
                    yield path, hunk, lines & self.shown

    def _back(self, path: str, followed: int | Hunk, text: bytes) -> list[Line]:
        if isinstance(followed, int):
            return [(path, followed)]
        if len(moved := self._by_text.get(text.strip(), [])) == 1:
            return moved
        is_short = max(map(len, followed)) <= LONGEST_REWRITE
        return [(path, line) for line in followed.new] if is_short else []

    @cached_property
    def _by_text(self) -> dict[bytes, list[Line]]:
        """For code that has moved since."""
        texts = {path: lines_of(self.head, path) for path in {path for path, _ in self.written}}
        found: dict[bytes, list[Line]] = {}
        for path, line in self.written:
            if len(text := texts[path][line].strip()) >= _DISTINCTIVE:
                found.setdefault(text, []).append((path, line))
        return found

    def _without(self, path: str, left_out: Hunk) -> Overlay:
        base, merged, files = self.bench.base, self.bench.merged, self.bench.fixed()
        if not (file := files[path]):
            return {other: kept for other, kept in files.items() if other != path}
        rest = (hunk for hunk in hunks(base, path, merged) if hunk != left_out)
        return files | {
            path: replace(file, content=spliced(lines_of(base, path), lines_of(merged, path), rest))
        }


def _neighbours(text: list[bytes], at: int) -> list[int]:
    """An insertion repairs the lines that it goes between. Blank ones say nothing."""
    sides = (range(at - 1, -1, -1), range(at, len(text)))
    return [line for side in sides for line in islice((n for n in side if text[n].strip()), 1)]


def _renames(one: Tree, other: Tree) -> dict[str, str]:
    """What the files of one commit are called in the other."""
    options = ["-r", "-z", "--find-renames", "--diff-filter=R", "--name-status"]
    fields = list(map(os.fsdecode, one.git("diff-tree", *options, one.commit, other.commit).split(b"\0")))
    return dict(zip(fields[1::3], fields[2::3], strict=True))
