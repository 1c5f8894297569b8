"""Gets a dataset's commits into the run's own clone."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import BadInput, MachineFault
from ..forges.access import Access
from ..history.git import Git
from ..history.source import Source, repo_id
from ..paths import clone_of


def local_source(repo: str, settings: dict[str, Any]) -> Source | None:
    """Where the user says that a repository is: in `repos`, or in a folder of `clones`."""
    given = {source.id: source for source in (Source(**fields) for fields in settings["sources"])}
    if repo_id(repo) in given:
        return given[repo_id(repo)]
    # From the ID, which holds no separator.
    owner, _, name = repo_id(repo).partition("__")
    names = [repo_id(repo), *([f"{owner}/{name}", name] if owner.strip(".") and name.strip(".") else [])]
    for folder in (Path(text).expanduser().resolve() for text in settings["clones"]):
        if not folder.is_dir():
            raise BadInput(f"There is no folder {folder}. Mend the `clones` setting.")
        inside = [folder / f"{name}{ending}" for name in names for ending in ("", ".git")]
        for path in filter(_is_repository, [*inside, folder]):
            source = Source.parse(str(path))
            if path != folder or source.id in (repo_id(repo), f"local__{name}"):
                return source
    return None


def _is_repository(path: Path) -> bool:
    return (path / ".git").exists() or (path / "HEAD").is_file()


def fetch(repo: str, source: Source, commits: set[str]) -> Git:
    """With no token: reproduction reads no forge."""
    clone = clone_of(repo_id(repo))
    git = Git(clone)
    if not (clone / "complete").exists() or missing(git, commits):
        _, problem = source.update(clone, Access())
        if problem:
            raise BadInput(problem.removesuffix(" It was mined as it was last fetched."))
        # Such as the base of a PR to a branch that is gone. Those that stay missing are reported later.
        for oid in missing(git, commits):
            with suppress(MachineFault):
                source.fetch_commits(clone, [oid], Access())
    return git


def unpack(repo: str, pack: bytes) -> Git:
    git = Git(clone_of(repo_id(repo)))
    git.directory.mkdir(parents=True, exist_ok=True)
    git("init", "--quiet", "--bare", "--template=")
    git("index-pack", "--stdin", stdin=pack)
    return git


def missing(git: Git, commits: set[str]) -> list[str]:
    oids = sorted(commits)
    kinds = git("cat-file", "--batch-check=%(objecttype)", stdin="".join(f"{o}\n" for o in oids).encode())
    return [oid for oid, kind in zip(oids, kinds.splitlines(), strict=True) if kind != b"commit"]


def require(git: Git, repo: str, *commits: str) -> None:
    if absent := missing(git, set(commits)):
        raise BadInput(
            f"Commit {absent[0]} is missing from {repo}. Fetch it into a clone, and name that in `clones`."
        )
