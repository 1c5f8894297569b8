"""A golden finding's message, from what the test saw and what the fix's authors wrote."""

import posixpath
import re
from typing import Any

from ...history.change import Change
from ...history.git import Git, Tree
from ...history.text import PullText
from ...task.evidence import FileVersions
from ...task.instruction.sources import statements
from ...task.instruction.tidy import tidy

_CHANGELOG = re.compile(r"(?i)(?:^|/)(?:change|history|news|releasenotes)")
_ROLE = re.compile(r"[:{](?:issue|pr)[:}]`[^`]*`|[:{]\w+[:}](?=`)")


def message(case: dict[str, Any], fix: PullText, change: Change, git: Git) -> str:
    """A judge matches reviewers' comments against this, so it says what goes wrong and not only where."""
    failure, section = case["failure"], next(statements(fix)).sections[0]
    account = _changelog(change, git) or tidy(section.body, set(fix.template), is_issue=bool(fix.issues))
    where = f" at `{_short(failure['statements'][0], 200)}`" if failure["statements"] else ""
    how = f" with `{_short(' '.join(failure['said']), 400)}`" if failure["said"] else ""
    later = ". ".join(filter(None, [_short(section.title, 200).rstrip("."), _short(account, 500)]))
    return (
        f"This change breaks behaviour that worked before it: `{_short(case['test'], 200)}` "
        f"passes at the base, and at the head fails{where}{how}. The later fix of these lines: {later}"
    )


def _changelog(change: Change, git: Git) -> str:
    base, merged = Tree(git, change.base), Tree(git, change.merged)
    paths = [edit.path for edit in change.other if _CHANGELOG.search(edit.path)]
    texts = (path for path in paths if posixpath.splitext(path)[1] in ("", ".md", ".rst", ".txt"))
    added = (line for p in texts for line in FileVersions(p, base.read(p), merged.read(p)).added_lines())
    entries = (line.decode("utf-8-sig", errors="replace").lstrip("-* ") for line in added)
    return _ROLE.sub("", " ".join(entries)).strip()


def _short(text: str, width: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= width else f"{words[:width]}..."
