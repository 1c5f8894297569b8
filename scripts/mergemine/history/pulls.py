"""Finds merged pull requests in the commit graph, and tells branch syncs from them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .graph import Commit, Graph

_MERGED = re.compile(r"Merge pull request #(\d{1,9})\b")
_SQUASHED = re.compile(r"\([#!](\d{1,9})\)$")
_MERGE_REQUEST = re.compile(r"^See merge request \S*!(\d{1,9})\s*$", re.MULTILINE)
_FORGE_COMMITTER = "noreply@github.com"


@dataclass(frozen=True)
class Pull:
    number: int
    base: str
    # The commit whose tree holds the whole change.
    merged: Commit
    # The PR's own commits, oldest first, where history keeps them.
    commits: list[Commit]
    # When it was merged.
    time: int
    # What shows that it merges one long-lived branch into another; empty when it does not.
    sync: str = ""


def find_pulls(graph: Graph) -> list[Pull]:
    """Merge and squash PRs anywhere in HEAD's history, newest first."""
    claims = {
        commit.oid: Pull(number, commit.parents[0], commit, graph.brought_in(commit), commit.time)
        for commit in graph.commits.values()
        if commit.parents and (number := number_in(commit))
    }
    for oid in _issue_references(claims):
        del claims[oid]
    by_number = defaultdict(list)
    for pull in claims.values():
        by_number[pull.number].append(pull)
    # Cherry-picks and follow-ups repeat a number.
    pulls = [min(rivals, key=_likeliest_landing) for rivals in by_number.values()]
    return mark_syncs(graph, newest_first(pulls))


def newest_first(pulls: Iterable[Pull]) -> list[Pull]:
    return sorted(pulls, key=lambda pull: (-pull.time, pull.merged.rank))


def mark_syncs(graph: Graph, pulls: list[Pull]) -> list[Pull]:
    numbers = {pull.merged.oid: pull.number for pull in pulls}

    def evidence(pull: Pull) -> str:
        if carried := [f"#{numbers[commit.oid]}" for commit in pull.commits if commit.oid in numbers]:
            return f"It brings in other pull requests: {', '.join(carried[:10])}."
        if graph.main_line.intersection(pull.merged.parents[1:]) and pull.base not in graph.main_line:
            return "It merges the main line into another branch."
        return ""

    return [replace(pull, sync=evidence(pull)) for pull in pulls]


def number_in(commit: Commit) -> int | None:
    subject = commit.subject
    match = _MERGED.match(subject) or _MERGE_REQUEST.search(commit.message) or _SQUASHED.search(subject)
    return int(match[1]) if match else None


def _is_certain(commit: Commit) -> bool:
    return len(commit.parents) > 1 or bool(_MERGED.match(commit.subject))


def _likeliest_landing(pull: Pull) -> tuple[bool, bool, int]:
    return not _is_certain(pull.merged), pull.merged.committer != _FORGE_COMMITTER, -pull.merged.rank


def _issue_references(claims: dict[str, Pull]) -> set[str]:
    """Commits on a PR's own branch whose `(#N)` names an issue, though it looks like a squash."""
    forge_signs = any(pull.merged.committer == _FORGE_COMMITTER for pull in claims.values())
    found = set()
    # Oldest first: a PR's branch is judged before any sync that carries it.
    judged: set[str] = set()
    for pull in reversed(claims.values()):
        own = [commit for commit in pull.commits if commit.oid not in judged]
        judged.update(commit.oid for commit in own)
        doubtful = [commit for commit in own if commit.oid in claims and not _is_certain(commit)]
        if forge_signs:
            found |= {commit.oid for commit in doubtful if commit.committer != _FORGE_COMMITTER}
        elif len({claims[commit.oid].number for commit in doubtful} - {pull.number}) < 2:
            # With no mark of the forge to go by, it takes several numbers to make a branch of squashes.
            found |= {commit.oid for commit in doubtful}
    return found
