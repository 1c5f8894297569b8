"""Reads a gated task's evidence from git."""

from collections.abc import Sequence
from pathlib import Path

from ..history.change import Change
from ..history.git import Tree
from .evidence import Evidence, FileVersions


def gather_evidence(
    change: Change,
    base: Tree,
    task: Path,
    targets: Sequence[str] = (),
    f2p: Sequence[str] = (),
    p2p: Sequence[str] = (),
) -> Evidence:
    merged = Tree(base.git, change.merged)
    fixed = Tree(base.git, change.fixed(base.git)) if change.inline else merged

    def versions(paths: list[str], after: Tree = fixed) -> list[FileVersions]:
        return list(map(FileVersions, paths, base.read_all(paths), after.read_all(paths)))

    tests = dict.fromkeys(
        [*(edit.path for edit in change.tests), *(path for path in targets if path in merged)]
    )
    # One call to git for each tree.
    for tree in (base, merged):
        tree.read_all([*tests, *(edit.path for edit in change.source + change.other)])
    return Evidence(
        source=versions([edit.path for edit in change.source]),
        tests=versions(list(tests), merged),
        fail_to_pass=list(f2p),
        pass_to_pass=list(p2p),
        base=(task / "environment/project/base.tar").read_bytes(),
        other=versions([edit.path for edit in change.other]),
    )
