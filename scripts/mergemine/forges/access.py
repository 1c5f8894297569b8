"""Which forge a repository is on, whether it is read, and the token that belongs to it."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..errors import BadInput

NAMES = {"github": "GitHub", "gitlab": "GitLab"}
PUBLIC = {"github.com": "github", "gitlab.com": "gitlab"}
_HOST_VARIABLES = {"github": ["GH_HOST"], "gitlab": ["GITLAB_HOST", "GITLAB_URI", "GL_HOST"]}
_GITHUB = ["GH_TOKEN", "GITHUB_TOKEN"]
_ENTERPRISE = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
_GITLAB = ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"]
_GH = "`gh auth token`"


@dataclass(frozen=True)
class Access:
    """Holds no secret, so it can be a rule's parameter."""

    # github or gitlab; empty when it is unknown.
    kind: str = ""
    # The forge's web address, and its API's.
    web: str = ""
    api: str = ""
    # The variable or command that gives the token. The forge is read if, and only if, there is one.
    token_from: str = ""
    # What would get the forge read, where it is not and has not been switched off.
    advice: str = ""

    @property
    def read_from(self) -> str:
        return self.kind if self.token_from else "git"

    def token(self) -> str:
        token = _token(self.token_from, host_of(self.web))
        if not token:
            raise BadInput(f"{self.token_from} gives no token in the candidates job. Pass it on to the job.")
        # Libraries quote a header that they refuse.
        if not all("!" <= character <= "~" for character in token):
            raise BadInput(
                f"The token from {self.token_from} holds a space or a stray character. Set it again."
            )
        return token

    def login_problem(self, repo: str) -> str:
        """A forge asks git to log in for a private repository, and for a missing one."""
        if self.token_from:
            return f"The token from {self.token_from} cannot clone {repo}. Check the name and its access."
        return f"{repo} is private or does not exist. Check its name. If it is private: {self.advice}"


def host_of(address: str) -> str:
    """`host` or `host:port`, from either or from a URL."""
    return address.strip().split("://")[-1].partition("/")[0].lower()


def find_access(forge_url: str, is_local: bool, forges: dict[str, dict[str, str]]) -> Access:
    """It follows from the `forges` setting, the repository and the tokens at hand, and asks no server."""
    host = host_of(forge_url)
    setting = forges.get(host) or forges.get("*") or {}
    named = {_default_host(kind): kind for kind in NAMES}
    usual = "github" if host.endswith(".ghe.com") else (named | PUBLIC).get(host, "")
    if setting.get("kind") == "off":
        return Access(usual)
    kind = setting.get("kind") or usual
    if is_local:
        return Access(kind, advice="Give its GitHub or GitLab URL in `repos`, and set a token.")
    if not kind:
        return Access(advice=f"If {host} runs GitHub or GitLab, say so in `forges`, and set a token.")
    web = f"https://{host}" if host in PUBLIC else f"{urlsplit(forge_url).scheme}://{host}"
    api = setting.get("api", "").rstrip("/") or _usual_api(kind, host, web)
    if own := setting.get("token_from"):
        return Access(kind, web, api, own) if _token(own, host) else Access(kind, web, api, "", f"Set {own}.")
    variables, owner = _variables(kind, host, forges)
    places = (variables if owner == host else []) + ([_GH] if kind == "github" else [])
    if found := next((place for place in places if _token(place, host)), ""):
        return Access(kind, web, api, found)
    needed = variables[0] if owner == host else f"{_HOST_VARIABLES[kind][0]}={host} and {variables[0]}"
    return Access(kind, web, api, advice=f"Set {needed}.")


def _default_host(kind: str) -> str:
    """The host that gh or glab would talk to."""
    named = filter(None, map(os.environ.get, _HOST_VARIABLES[kind]))
    return host_of(next(named, f"{kind}.com"))


def _usual_api(kind: str, host: str, web: str) -> str:
    if kind == "gitlab":
        return f"{web}/api/v4"
    return f"https://api.{host}/graphql" if _is_cloud(host) else f"{web}/api/graphql"


def _is_cloud(host: str) -> bool:
    return host == "github.com" or host.endswith(".ghe.com")


def _variables(kind: str, host: str, forges: dict[str, dict[str, str]]) -> tuple[list[str], str]:
    """The variables that a token for this host would be in, and the one host that they now belong to."""
    default = _default_host(kind)
    if kind == "gitlab":
        return _GITLAB, default
    if _is_cloud(host):
        return _GITHUB, default if _is_cloud(default) else "github.com"
    if not _is_cloud(default):
        return _ENTERPRISE, default
    sharing = (
        name for name, forge in forges.items() if forge["kind"] == kind and not forge.get("token_from")
    )
    servers = [name for name in sharing if not _is_cloud(name)]
    return _ENTERPRISE, servers[0] if len(servers) == 1 else ""


def _token(place: str, host: str) -> str:
    if place != _GH:
        return os.environ.get(place, "").strip()
    if not shutil.which("gh"):
        return ""
    # gh would answer with these, whichever host they are for.
    variables = {name: value for name, value in os.environ.items() if name not in _GITHUB + _ENTERPRISE}
    command = ["gh", "auth", "token", "--hostname", host]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=variables)
    return "" if done.returncode else done.stdout.strip()
