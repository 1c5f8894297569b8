"""Finds pull requests that repeat an earlier fix, such as backports."""

from collections import defaultdict

from .change import Change
from .git import Git


def find_duplicates(git: Git, changes: dict[int, Change], wanted: set[int]) -> dict[int, int]:
    """For each wanted PR whose source change has the patch-id of an earlier one's, that earlier PR.

    `changes` is newest first. Only PRs that change the same source files are compared.
    """
    groups = defaultdict(list)
    for number, change in reversed(changes.items()):
        groups[tuple(edit.path for edit in change.source)].append(number)
    found = {}
    for paths, numbers in groups.items():
        if len(numbers) < 2 or wanted.isdisjoint(numbers):
            continue
        request = "".join(f"{changes[number].merged} {changes[number].base}\n" for number in numbers)
        options = ["--stdin", "-r", "-p", "--full-index", "--no-renames", "--format=commit %H"]
        patches = git("diff-tree", *options, "--", *paths[:500], stdin=request.encode(), check=False)
        ids = dict(line.split()[::-1] for line in git("patch-id", stdin=patches).decode().splitlines())
        first: dict[str, int] = {}
        for number in numbers:
            merged = changes[number].merged
            if (earliest := first.setdefault(ids.get(merged, merged), number)) != number:
                found[number] = earliest
    return found
