"""A repository as the user names it, and our own clone of it."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..errors import BadInput, MachineFault
from ..files import remove_folder
from ..forges.access import Access
from .copying import copy_history
from .git import Git, environment
from .login import logins, without_password

_URL = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://(?:[^/]*@)?(?P<host>[^/]+)/|[^/@:]+@(?P<ssh_host>[^/:]+):/?)"
    r"(?P<path>.+?)(?:\.git)?/*"
)
_REFUSED = re.compile(rb"could not read Username|Authentication failed|repository '.*' not found")
_SAME_HOST = {
    "www.github.com": "github.com",
    "ssh.github.com": "github.com",
    "www.gitlab.com": "gitlab.com",
    "altssh.gitlab.com": "gitlab.com",
}
_SHORT = re.compile(r"([A-Za-z0-9][\w.-]*/[\w.-]+?)(?:\.git)?/?", re.ASCII)
_PAGE = re.compile(
    r"(?i)https?://(?:.+?(?=/-/)|(?:www\.)?github\.com/[^/]+/[^/]+"
    r"(?=/(?:pulls?|issues|tree|blob|commits?|compare|branches|tags|releases|actions|wiki)(?:/|$)))"
)
_FETCH = ["--quiet", "--update-shallow", "--no-write-fetch-head", "--no-auto-gc"]
# A local repository may belong to another user. We only read it.
_READ_LOCAL = "--upload-pack=git -c 'safe.directory=*' upload-pack"


def repo_id(full_name: str) -> str:
    owner, _, name = full_name.rpartition("/")
    return re.sub(r"[^A-Za-z0-9._-]", "-", f"{owner}__{name}")


@dataclass(frozen=True)
class Source:
    # What git fetches from.
    location: str
    is_local: bool
    # `owner/name`, with any subgroups between.
    name: str
    # The forge's web address, such as https://github.com; empty when there is none.
    forge_url: str = ""

    @property
    def id(self) -> str:
        return repo_id(self.name)

    @property
    def url(self) -> str:
        return f"{self.forge_url}/{self.name}" if self.forge_url else ""

    def pull_url(self, number: int, access: Access) -> str:
        page = "-/merge_requests" if "gitlab" in (access.kind or self.forge_url) else "pull"
        return f"{self.url}/{page}/{number}" if self.url else ""

    @classmethod
    def parse(cls, text: str) -> "Source":
        text = without_password(text)
        path = Path(os.path.expanduser(text.removeprefix("file://")))
        if not path.exists():
            text = _from_browser(text)
            if remote := _forge_address(text):
                return cls(text, False, *remote)
            if short := _SHORT.fullmatch(text):
                return cls(f"https://github.com/{short[1]}.git", False, short[1], "https://github.com")
        path = path.resolve()
        git_dir = path / ".git" if (path / ".git").exists() else path
        if remote := _forge_address(Git(git_dir).text("config", "remote.origin.url", check=False)):
            return cls(str(path), True, *remote)
        folder = path.parent if path.name == ".git" else path
        return cls(str(path), True, f"local/{folder.name.removesuffix('.git')}")

    def head(self, access: Access) -> str:
        """The commit that the repository's HEAD is at now."""
        if self.is_local and not Path(self.location).is_dir():
            raise BadInput(
                f"There is no folder {self.location}. Give a path, a URL or owner/name in `repos`."
            )
        listing = self._ask(access, "ls-remote", self.location, "HEAD")
        heads = [line.split()[0] for line in listing.splitlines() if line.endswith("\tHEAD")]
        if not heads:
            raise BadInput(f"{self.name} is empty: its HEAD has no commit. Give a repository with history.")
        return heads[0]

    def update(self, clone: Path, access: Access) -> tuple[Git, str]:
        """Our bare clone, and why it could not be brought up to date, if so."""
        try:
            self.head(access)
        except (BadInput, MachineFault) as error:
            if not (clone / "complete").exists():
                raise
            # Its finished tasks must not vanish because the network is down.
            return Git(clone), f"{error} It was mined as it was last fetched."
        return self._fetch(clone, access), ""

    def fetch_commits(self, clone: Path, commits: list[str], access: Access) -> None:
        """Adds these commits and their history to a bare repository, whether or not a branch reaches them."""
        # `--keep` stores one pack, so a kill leaves no commit without its files.
        options = ["--keep", "--no-tags", *_FETCH]
        references = [f"+{commit}:refs/kept/{commit}" for commit in commits]
        self._ask(access, "fetch", *options, "--", self.location, *references, GIT_DIR=str(clone))

    def _fetch(self, clone: Path, access: Access) -> Git:
        git = Git(clone)
        if not (clone / "complete").exists():
            remove_folder(clone)
            clone.parent.mkdir(parents=True, exist_ok=True)
            git("init", "--quiet", "--bare", "--template=")
            git("symbolic-ref", "HEAD", "refs/mined")
        # The mark is absent while git works, so a clone that a kill left with lock files is made anew.
        was_complete = (clone / "complete").exists()
        (clone / "complete").unlink(missing_ok=True)
        references = ["+HEAD:refs/mined", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
        try:
            if self.is_local:
                copy_history(Path(self.location), clone)
            else:
                options = ["--prune", "--update-head-ok", *_FETCH]
                self._ask(access, "fetch", *options, self.location, *references, GIT_DIR=str(clone))
        except (BadInput, MachineFault):
            # git gave up in good order, and the tasks of earlier runs still need this clone.
            if was_complete and not any(clone.rglob("*.lock")):
                (clone / "complete").touch()
            raise
        if (clone / "shallow").exists():
            raise BadInput(
                f"{self.name} is a shallow clone, so the bases of its pull requests are unknown. "
                "Run `git fetch --unshallow` in it."
            )
        (clone / "complete").touch()
        return git

    def _ask(self, access: Access, verb: str, *arguments: str, **variables: str) -> str:
        # The user's configuration applies here: it holds credentials and proxies.
        for options, secrets in logins(self.location, access):
            done = subprocess.run(
                ["git", *options, verb, *([_READ_LOCAL] if self.is_local else []), *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=environment() | {"GIT_TERMINAL_PROMPT": "0"} | variables | secrets,
            )
            if not done.returncode:
                break
        if done.returncode:
            said = re.sub(r"://[^/\s]*@", "://", done.stderr.decode(errors="replace")).strip().split("\n")[0]
            if self.is_local and verb == "ls-remote":
                raise BadInput(f"{self.location} is not a git repository. Give the top folder of one.")
            if access.web and _REFUSED.search(done.stderr):
                raise BadInput(access.login_problem(self.name))
            raise MachineFault(
                f"Cannot read {self.name}: {said} Check its name, your access and the network."
            )
        return done.stdout.decode(errors="replace")


def _from_browser(text: str) -> str:
    """A repository's address as it is copied from a browser."""
    if re.match(r"(?i)(?:www\.)?git(?:hub|lab)\.com/", text):
        text = f"https://{text}"
    if re.match(r"https?://", text):
        text = re.split(r"[?#]", text)[0]
    if page := _PAGE.match(text):
        raise BadInput(f"{text} is a page of a repository. Give {page[0]}, and any PR's number in `prs`.")
    return text


def _forge_address(url: str) -> tuple[str, str] | None:
    """The `owner/name` and the web address in a remote's URL."""
    if not (match := _URL.fullmatch(url)):
        return None
    on_web = match["scheme"] in ("http", "https")
    host = match["host"] if on_web else (match["host"] or match["ssh_host"]).partition(":")[0]
    host = _SAME_HOST.get(host.lower(), host.lower())
    name = match["path"] if "/" in match["path"] else f"{host.partition(':')[0]}/{match['path']}"
    return name, f"{match['scheme'] if on_web else 'https'}://{host}"
