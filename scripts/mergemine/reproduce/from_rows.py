"""Candidates from SWE-bench rows: each row's two patches become a commit, which is mined as any other."""

import os
import tempfile
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from .. import ecosystems
from ..errors import BadInput, MachineFault, Rejection
from ..history.git import Git, Tree
from ..history.source import Source
from ..history.text import Issue, PullText
from ..verifier.globs import literal
from ..verifier.patches import readings
from . import clones
from .change import change_between
from .index import Index
from .rows import Row, read_rows

# Rows name no forge: the format is GitHub's.
_FORGE = "https://github.com"
# So that the same row gives the same commit everywhere.
_IDENTITY = {
    f"GIT_{role}_{name}": value
    for role in ("AUTHOR", "COMMITTER")
    for name, value in (("NAME", "mergemine"), ("EMAIL", "mergemine@localhost"), ("DATE", "@946684800 +0000"))
}


def add_rows(index: Index, paths: list[Path]) -> None:
    rows, index.about["malformed"] = read_rows(paths)
    for repo, chosen in index.choose(rows).items():
        upstream = Source(f"{_FORGE}/{repo}.git", False, repo, _FORGE)
        try:
            source = clones.local_source(repo, index.settings) or upstream
            git = clones.fetch(repo, source, {row.base_commit for row in chosen})
        except (BadInput, MachineFault) as error:
            index.fail(chosen, BadInput(f"{error} `clones` can name a folder of local clones."))
            continue
        index.add_repository(repo, upstream.url, git.text("rev-parse", "HEAD"))
        for row in chosen:
            with index.candidate(row) as files:
                files |= _files(row, git, upstream, index.settings["recipes"].get(upstream.id, {}))


def _files(row: Row, git: Git, upstream: Source, recipe: dict[str, Any]) -> dict[str, Any]:
    clones.require(git, row.repo, row.base_commit)
    merged, tests = _commit(row, git)
    usual = recipe.get("language") or ecosystems.language_of(list(Tree(git, merged).entries))
    if usual and (inline := ecosystems.load(usual).inline):
        # Such a file may hold code too, and the language tells the two apart.
        tests = [path for path in tests if not path.endswith(inline.suffix)]
    split = recipe | {"test_paths": [*recipe.get("test_paths", []), *map(literal, tests)]}
    title, _, body = row.problem_statement.strip().partition("\n")
    return {
        "change": vars(change_between(git, row.base_commit, merged, _date(row, git), split, usual)),
        "pull": {
            "repo": row.repo,
            "pr": row.pr,
            "url": f"{upstream.url}/pull/{row.pr}",
            "text": asdict(PullText([""], issues=[Issue(0, title.strip(), body)])),
            "split": split,
        },
        "published": {"instance_id": row.instance_id, "f2p": row.FAIL_TO_PASS, "p2p": row.PASS_TO_PASS},
    }


def _commit(row: Row, git: Git) -> tuple[str, list[str]]:
    """The base with both patches, and the paths that the test patch alone changes."""
    with tempfile.TemporaryDirectory() as scratch:
        staged = Git(git.directory, GIT_INDEX_FILE=f"{scratch}/index", **_IDENTITY)
        staged("read-tree", row.base_commit)
        _apply(staged, "test_patch", row.test_patch)
        tested = staged.text("write-tree")
        _apply(staged, "patch", row.patch)
        merged = staged.text("commit-tree", "-p", row.base_commit, "-m", "Fix", staged.text("write-tree"))
    return merged, sorted(_paths(git, row.base_commit, tested) - _paths(git, tested, merged))


def _paths(git: Git, before: str, after: str) -> set[str]:
    listing = git("diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after)
    return set(os.fsdecode(listing).split("\0")[:-1])


def _apply(staged: Git, field: str, patch: str) -> None:
    for text in readings(patch.encode(errors="surrogateescape")):
        # The check writes nothing, so a full disk cannot pass for a misfit.
        if staged("apply", "--cached", "--check", "--numstat", stdin=text, check=False):
            staged("apply", "--cached", "--whitespace=nowarn", stdin=text)
            return
    raise Rejection("patch_does_not_apply", f"The row's `{field}` does not apply to its `base_commit`.")


def _date(row: Row, git: Git) -> datetime:
    """Rows lack the day of the merge. It came after the PR was opened, and after its base was made."""
    based = datetime.fromtimestamp(int(git.text("log", "-1", "--format=%ct", row.base_commit) or 0), UTC)
    opened = row.created_at or based
    return max(based, opened.replace(tzinfo=opened.tzinfo or UTC))
