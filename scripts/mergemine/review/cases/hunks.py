"""Follows lines from one version of a file to another. Lines count from 0 here."""

import io
import re
from collections.abc import Iterable
from typing import NamedTuple

from ...history.git import SUBMODULE, Tree

_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Hunk(NamedTuple):
    """An empty range lies just before the line at which it starts."""

    old: range
    new: range


def lines_of(tree: Tree, path: str) -> list[bytes]:
    return io.BytesIO(tree.read(path)).readlines()


def hunks(old: Tree, path: str, new: Tree, new_path: str = "") -> list[Hunk]:
    """With no context. A binary file has none."""
    new_path = new_path or path
    if path not in old or new_path not in new:
        return [Hunk(range(len(lines_of(old, path))), range(len(lines_of(new, new_path))))]
    sides = old.entries[path], new.entries[new_path]
    if SUBMODULE in (side.mode for side in sides):
        return []
    diff = old.git("diff", "--unified=0", "--no-ext-diff", "--no-color", *(side.oid for side in sides))
    return [Hunk(_span(*found[:2]), _span(*found[2:])) for found in _HEADER.findall(diff)]


def _span(first: bytes, count: bytes) -> range:
    size = int(count or 1)
    start = int(first) - bool(size)
    return range(start, start + size)


def follow(line: int, changes: list[Hunk]) -> int | Hunk:
    """Where an old line is in the new version; or the hunk that changes it."""
    shift = 0
    for hunk in changes:
        if line in hunk.old:
            return hunk
        if line >= hunk.old.stop:
            shift = hunk.new.stop - hunk.old.stop
    return line + shift


def spliced(lines: list[bytes], source: list[bytes], changes: Iterable[Hunk]) -> bytes:
    """`lines`, with each hunk's old range replaced by its new range of `source`."""
    result, done = [], 0
    for old, new in changes:
        result += [*lines[done : old.start], *source[new.start : new.stop]]
        done = old.stop
    return b"".join([*result, *lines[done:]])


def transplant(path: str, before: Tree, after: Tree, target: Tree) -> tuple[bytes, bool]:
    """The target's file with the change from `before` to `after`, and whether all of that found a place."""
    drift, placed = hunks(before, path, target), []
    wanted = hunks(before, path, after)
    for old, new in wanted:
        if not old:
            above = follow(old.start - 1, drift)
            start = above.new.stop if isinstance(above, Hunk) else above + 1
            placed.append(Hunk(range(start, start), new))
        elif isinstance(first := follow(old.start, drift), int):
            moved = range(first, first + len(old))
            if [follow(line, drift) for line in old] == list(moved):
                placed.append(Hunk(moved, new))
    return spliced(lines_of(target, path), lines_of(after, path), placed), len(placed) == len(wanted)
