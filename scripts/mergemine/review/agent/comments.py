"""Turns what a model wrote into findings with real paths and lines, and merges those that repeat."""

import posixpath
import re
from dataclasses import dataclass, replace
from typing import Any

from ...history.git import Tree
from ..records import Finding
from .diff import File

LONGEST_MESSAGE = 2000
SEVERITIES = ("high", "medium", "low")
# The share of their words that two comments on the same lines need in common.
ALIKE = 0.7
_NEAR = 2


@dataclass(frozen=True)
class Comment:
    finding: Finding
    severity: str
    # How many passes made it.
    votes: int = 1

    @property
    def rank(self) -> tuple[int, int, str, int, str]:
        found = self.finding
        return SEVERITIES.index(self.severity), -self.votes, found.file, found.start_line, found.message

    def with_duplicate(self, other: "Comment") -> "Comment":
        severity = min(self.severity, other.severity, key=SEVERITIES.index)
        return replace(self, severity=severity, votes=self.votes + other.votes)


class Repairer:
    def __init__(self, head: Tree, files: list[File]) -> None:
        self.head = head
        self.changed = {file.old_path: file.path for file in files} | {file.path: file.path for file in files}

    def comment(self, entry: Any) -> Comment | None:
        """None for an entry with no message, or with no file that can be told."""
        if not isinstance(entry, dict) or not isinstance(message := entry.get("message"), str):
            return None
        if not (path := self._path(str(entry.get("file") or entry.get("path") or ""))):
            return None
        start, end = self._lines(path, entry)
        severity = str(entry.get("severity")).lower()
        try:
            found = Finding(
                file=path, start_line=start, end_line=end, message=message.strip()[:LONGEST_MESSAGE]
            )
        except ValueError:
            return None
        return Comment(found, severity if severity in SEVERITIES else "medium")

    def _path(self, given: str) -> str | None:
        cleaned = posixpath.normpath(re.sub(r":[\d-]+$", "", given.strip(" `")).replace("\\", "/"))
        for name in (given, cleaned, re.sub(r"^(?:/work/repo/|/|[ab]/)", "", cleaned)):
            if name in self.changed or name in self.head:
                return self.changed.get(name, name)
        # With folders missing at its start, or with too many.
        for known, is_changed in ((self.changed.values(), True), (self.head.entries, False)):
            fits = {p for p in known if p.endswith(f"/{name}") or (is_changed and name.endswith(f"/{p}"))}
            if fits:
                return fits.pop() if len(fits) == 1 else None
        return None

    def _lines(self, path: str, entry: dict[str, Any]) -> tuple[int, int]:
        lines = self.head.text(path).removesuffix("\n").split("\n")
        start = _number(entry.get("start_line", entry.get("line"))) or 1
        start, end = sorted([start, _number(entry.get("end_line")) or start])
        # Models copy code better than they count lines.
        quoted = str(entry.get("code") or "").strip().partition("\n")[0].strip()
        holders = [number for number, line in enumerate(lines, 1) if len(quoted) > 3 and quoted in line]
        if holders and not any(start <= number <= end for number in holders):
            shift = min(holders, key=lambda number: abs(number - start)) - start
            start, end = start + shift, end + shift
        return min(start, len(lines)), min(end, len(lines))


def _number(value: Any) -> int:
    found = re.search(r"\d{1,9}", str(value))
    return int(found[0]) if found else 0


def merged(comments: list[Comment]) -> list[Comment]:
    """Only plain repeats. Those in other words are left to the model that verifies."""
    kept: list[Comment] = []
    for comment in sorted(comments, key=lambda each: each.rank):
        at = next((n for n, other in enumerate(kept) if _repeats(comment.finding, other.finding)), None)
        if at is None:
            kept.append(comment)
        else:
            kept[at] = kept[at].with_duplicate(comment)
    return sorted(kept, key=lambda each: each.rank)


def _repeats(one: Finding, other: Finding) -> bool:
    gap = max(one.start_line, other.start_line) - min(one.end_line, other.end_line)
    if one.file != other.file or gap > _NEAR:
        return False
    ours, theirs = (set(re.findall(r"\w+", each.message.lower())) for each in (one, other))
    return len(ours & theirs) > ALIKE * len(ours | theirs)
