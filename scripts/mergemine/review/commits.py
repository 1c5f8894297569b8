"""Finds a git repository that holds each PR's base and head, and fetches only where none is at hand."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import BadInput, MachineFault
from ..forges.access import find_access
from ..history.git import Git
from ..history.source import Source, repo_id
from ..paths import clone_of
from .layout import CLONES
from .records import PullInfo

_GITHUB = "https://github.com"


def plain_git(directory: Path) -> Git:
    """Sees the objects as they are stored, and asks no server for more."""
    return Git(directory, GIT_NO_REPLACE_OBJECTS="1", GIT_NO_LAZY_FETCH="1")


def own_path(git: Git, name: str) -> Path:
    return Path(git.text("rev-parse", "--path-format=absolute", "--git-path", name))


def locate(pulls: Sequence[PullInfo], local: list[str], forges: dict[str, dict[str, str]]) -> dict[str, str]:
    """The git folder of each PR, by key. `local` names the user's own clones."""
    by_repo: dict[tuple[str, str], list[PullInfo]] = {}
    for pull in pulls:
        by_repo.setdefault((pull.nwo, pull.repo), []).append(pull)
    found: dict[str, str] = {}
    for (nwo, repo), wanted in by_repo.items():
        store = CLONES / f"{repo_id(nwo)}.git"
        named = [repo.removeprefix("file://")] if repo else []
        for place in [*(Path(text).expanduser() for text in [*named, *local]), clone_of(repo_id(nwo)), store]:
            wanted = _take(place / ".git" if (place / ".git").exists() else place, wanted, found)
        problems = []
        for source in _remotes(nwo, repo) if wanted else []:
            try:
                _fetch(source, store, wanted, forges)
            except (BadInput, MachineFault) as error:
                problems.append(str(error))
            if not (wanted := _take(store, wanted, found)):
                break
        if wanted:
            advice = "Give a full clone that has them in `repos`."
            raise BadInput(
                " ".join([f"The commits of {wanted[0].key} were not found.", *problems[:1], advice])
            )
    for pull in pulls:
        if not plain_git(Path(found[pull.key])).text("merge-base", pull.base, pull.head, check=False):
            raise BadInput(f"The base and head of {pull.key} share no history. Is its clone shallow?")
    return found


def _take(directory: Path, wanted: list[PullInfo], found: dict[str, str]) -> list[PullInfo]:
    """Notes the PRs that this repository holds, and gives the others."""
    if not wanted or not directory.exists():
        return wanted
    git, asked = plain_git(directory), "".join(f"{pull.base}\n{pull.head}\n" for pull in wanted)
    rows = git("cat-file", "--batch-check", stdin=asked.encode(), check=False).decode().splitlines()
    commits = {row.split()[0] for row in rows if row.split()[1] == "commit"}
    # A partial clone may have commits without their files.
    if commits and any(own_path(git, "objects").glob("pack/*.promisor")):
        listing = ["rev-list", "--objects", "--missing=print", "--quiet", "--stdin"]
        if git(*listing, stdin="\n".join(commits).encode()):
            return wanted
    found |= {pull.key: str(directory) for pull in wanted if {pull.base, pull.head} <= commits}
    return [pull for pull in wanted if pull.key not in found]


def _remotes(nwo: str, repo: str) -> list[Source]:
    """The repository itself; then, for one on GitHub, the copy that ReviewBench keeps of its own PRs."""
    if ":" not in repo or (source := Source.parse(repo)).is_local:
        return []
    mirror = f"{_GITHUB}/review-bench/{nwo.replace('/', '_')}.git"
    return [source, *([Source.parse(mirror)] if source.forge_url == _GITHUB else [])]


def _fetch(source: Source, store: Path, pulls: list[PullInfo], forges: dict[str, dict[str, str]]) -> None:
    store.mkdir(parents=True, exist_ok=True)
    # Left by a kill: no other run is at work in this folder.
    for lock in [*store.glob("*.lock"), *store.glob("refs/**/*.lock")]:
        lock.unlink()
    Git(store)("init", "--quiet", "--bare", "--template=")
    commits = sorted({commit for pull in pulls for commit in (pull.base, pull.head)})
    source.fetch_commits(store, commits, find_access(source.forge_url, False, forges))
