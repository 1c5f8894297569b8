"""Finds pull requests that repeat an earlier fix, such as backports."""

import re
from collections import defaultdict

from ..errors import Rejection
from .change import Change
from .git import Git
from .pulls import Pull


def find_duplicates(git: Git, changes: dict[int, Change], chosen: list[Pull]) -> dict[int, Rejection]:
    """`changes` holds every PR with a fix and tests, newest first."""
    wanted = [pull for pull in chosen if pull.number in changes]
    details = _cherry_picks(git, changes, wanted) | _repeats(git, changes, {pull.number for pull in wanted})
    return {number: Rejection("duplicate", detail) for number, detail in details.items()}


def _repeats(git: Git, changes: dict[int, Change], wanted: set[int]) -> dict[int, str]:
    """PRs whose whole fix is an earlier PR's. Only those that change the same source files are compared."""
    groups = defaultdict(list)
    for number, change in reversed(changes.items()):
        groups[tuple(edit.path for edit in change.source)].append(number)
    found = {}
    for paths, numbers in groups.items():
        if len(numbers) > 1 and not wanted.isdisjoint(numbers):
            ids = _patch_ids(git, [f"{changes[n].merged} {changes[n].base}" for n in numbers], list(paths))
            first: dict[str, int] = {}
            for number in numbers:
                merged = changes[number].merged
                if (earliest := first.setdefault(ids.get(merged, merged), number)) != number:
                    found[number] = f"Its fix has the patch-id of #{earliest}'s."
    return found


def _cherry_picks(git: Git, changes: dict[int, Change], wanted: list[Pull]) -> dict[int, str]:
    """PRs with a copy of a fix that history already had. A copy keeps the original's author and time."""
    written: dict[str, list[tuple[int, str]]] = defaultdict(list)
    authorship = {}
    reverts = git.text("log", "--grep=This reverts commit", "--format=%b", "HEAD")
    reverted = set(re.findall(r"This reverts commit (\w+)", reverts))
    for line in git.text("log", "--no-merges", "--format=%H %ct %at %ae", "HEAD").splitlines():
        oid, seconds, author = line.split(" ", 2)
        authorship[oid] = (int(seconds), author)
        if oid not in reverted:
            written[author].append((int(seconds), oid))
    found = {}
    for pull in wanted:
        own = {commit.oid for commit in pull.commits} | {pull.merged.oid}
        paths = [edit.path for edit in changes[pull.number].source]
        for copy in sorted(oid for oid in own if oid in authorship):
            committed, author = authorship[copy]
            originals = [oid for time, oid in written[author] if time < committed and oid not in own][:20]
            if originals:
                ids = _patch_ids(git, [copy, *originals], paths)
                if same := [oid for oid in originals if copy in ids and ids.get(oid) == ids[copy]]:
                    found[pull.number] = f"It cherry-picks {same[0][:10]}, which history already had."
    return found


def _patch_ids(git: Git, requests: list[str], paths: list[str]) -> dict[str, str]:
    """By commit. Each request is a commit, and perhaps the base to compare it with."""
    options = ["--stdin", "-r", "-p", "--full-index", "--no-renames", "--format=commit %H"]
    patches = git(
        "diff-tree", *options, "--", *paths[:500], stdin="\n".join([*requests, ""]).encode(), check=False
    )
    rows = (line.split() for line in git("patch-id", stdin=patches).decode().splitlines())
    return {commit: patch_id for patch_id, commit in rows}
