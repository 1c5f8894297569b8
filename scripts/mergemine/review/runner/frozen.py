"""Builds the three folders that an agent is given, around a clone with nothing later than the PR."""

import os
import subprocess
from pathlib import Path

from ...files import to_json
from ...history.git import Git
from ..commits import own_path, plain_git
from ..records import PullInfo

# Commits that are kept from before the PR branched off.
DEPTH = 50


def build_mounts(work: Path, source: Path, pull: PullInfo) -> None:
    for name in ("repo", "pr", "out"):
        (work / name).mkdir(parents=True)
    git = _freeze(work.resolve() / "repo", plain_git(source), pull)
    # In the checkout, so that its .gitattributes count as they would for the agent's own `git diff`.
    repo, patch = work.resolve() / "repo", work.resolve() / "pr/diff.patch"
    git("-C", str(repo), "diff", f"--output={patch}", f"{pull.base}...{pull.head}", "--")
    (work / "pr/pr.json").write_bytes(to_json(pull.model_dump()))
    # An image may run as any user.
    subprocess.run(["chmod", "-R", "a+rwX", "--", work], check=True)


def _freeze(folder: Path, source: Git, pull: PullInfo) -> Git:
    """No filter is configured, so Git LFS files stay pointers."""
    directory = folder / ".git"
    git = Git(directory, GIT_WORK_TREE=str(folder))
    git("init", "--quiet", "--template=")
    if cut := _oldest_kept(source, pull):
        (directory / "shallow").write_text("".join(f"{commit}\n" for commit in sorted(cut)))
    # Borrowed while the one pack is written, which then holds what base and head reach and no more.
    borrowed = directory / "objects/info/alternates"
    borrowed.write_bytes(os.fsencode(own_path(source, "objects")) + b"\n")
    packing = ["pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", "--no-use-bitmap-index"]
    git(*packing, f"{directory}/objects/pack/pack", stdin=f"{pull.base}\n{pull.head}\n".encode())
    borrowed.unlink()
    (directory / "HEAD").write_text(f"{pull.head}\n")
    # No branch, but git must not take the base for garbage.
    (directory / "refs/base").write_text(f"{pull.base}\n")
    git("-C", str(folder), "read-tree", "--reset", "-u", "HEAD")
    return git


def _oldest_kept(source: Git, pull: PullInfo) -> set[str]:
    """Where history is cut: deep enough that base and head relate as they do in the whole repository."""
    ends = (pull.base, pull.head)
    rows = source.text("rev-list", "--timestamp", "--parents", "--boundary", "...".join(ends)).splitlines()
    fields = [row.replace("-", "").split() for row in rows]
    fork = source.text("merge-base", *ends)
    # A branch that merged the base in has forked more than once. All since its first fork is kept.
    since = [f"--max-age={min(int(row[0]) for row in fields)}", *ends] if fields else ["-1", fork]
    families = [row[1:] for row in fields]
    for choice in (since, [f"--max-count={DEPTH}", fork]):
        families += map(str.split, source.text("rev-list", "--parents", *choice, "--").splitlines())
    whole = {family[0] for family in families}
    shallow = own_path(source, "shallow")
    already_cut = set(shallow.read_text().split()) if shallow.exists() else set()
    return {parent for family in families for parent in family[1:]} - whole | already_cut & whole
