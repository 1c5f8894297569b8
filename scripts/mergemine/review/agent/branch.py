"""Reviews a local branch, for a person at a terminal."""

import json
import subprocess
import textwrap
from pathlib import Path

from ...errors import BadInput
from ...history.git import Git, environment
from .options import Options
from .reviewing import Review, printable, say

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


def review_branch(options: Options, repo: Path, base: str | None, head: str, *, as_json: bool) -> None:
    command = ["git", "-C", str(repo), "rev-parse", "--absolute-git-dir"]
    found = subprocess.run(command, capture_output=True, env=environment())
    if found.returncode:
        raise BadInput(f"git finds no repository of yours at {repo.resolve()}. Name one with --repo.")
    git = Git(Path(found.stdout.decode(errors="surrogateescape").removesuffix("\n")))
    base = base or next((name for name in _DEFAULT_BRANCHES if _commit(git, name)), None)
    if not base:
        raise BadInput("There is no default branch to compare with. Name one with --base.")
    for name in (base, head):
        if not _commit(git, name):
            raise BadInput(f"The repository has no branch or commit {name}. Check --base and --head.")
    tip = _commit(git, head)
    if not (fork := git.text("merge-base", _commit(git, base), tip, check=False)):
        raise BadInput(f"{base} and {head} share no history. Is the clone shallow?")
    # Plumbing, which runs none of the repository's diff programs.
    if not (diff := git("diff-tree", "-r", "-p", "--find-renames", fork, tip)):
        raise BadInput(f"{head} changes nothing since {base}. Commit your work, or give another --base.")
    log = git.text("log", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", f"{fork}..{tip}")
    say(f"Reviewing the commits of {head} since {base}. Uncommitted changes are not read.")
    title, _, body = log.partition("\n")
    comments = Review(options, git, tip, diff, title, body.strip()).comments()
    if as_json:
        entries = [{**c.finding.model_dump(exclude={"producer"}), "severity": c.severity} for c in comments]
        print(json.dumps({"base": fork, "head": tip, "findings": entries}, indent=1))
        return
    for comment in comments:
        at = comment.finding
        lines = f"{at.start_line}-{at.end_line}" if at.end_line > at.start_line else at.start_line
        text = textwrap.fill(at.message, 100, initial_indent="    ", subsequent_indent="    ")
        print(printable(f"{at.file}:{lines}: {comment.severity}\n{text}\n"))
    if not comments:
        print("Nothing was found.")


def _commit(git: Git, name: str) -> str:
    return git.text("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}", check=False)
