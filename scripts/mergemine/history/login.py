"""How git gets a password: through the environment, for one host, and only when that host asks."""

import hashlib
import os
import re
from urllib.parse import unquote, urlsplit

from ..forges.access import Access

# Options and variables for git.
Login = tuple[list[str], dict[str, str]]

_WITH_SECRET = re.compile(r"(https?://)([^/]*:[^/]*|(?:gh[a-z]_|github_pat_)[^/]*)@(.*)")
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$MERGEMINE_USER" "$MERGEMINE_PASSWORD"; }; f"""


def without_password(url: str) -> str:
    """Moves it to the environment, which jobs inherit. Their arguments are logged, and any user sees them."""
    if not (match := _WITH_SECRET.fullmatch(url)):
        return url
    os.environ[_variable(match[1] + match[3])] = match[2]
    return match[1] + match[3]


def logins(url: str, access: Access) -> list[Login]:
    """In the order to try them. A token may be good for the API alone, so the user's own login follows."""
    if written := os.environ.get(_variable(url)):
        user, _, password = map(unquote, written.partition(":"))
        return [_login("://".join(urlsplit(url)[:2]), user, password)]
    if access.token_from and url.startswith("http"):
        user = "oauth2" if access.kind == "gitlab" else "x-access-token"
        return [_login(access.web, user, access.token()), ([], {})]
    return [([], {})]


def _login(origin: str, user: str, password: str) -> Login:
    # The empty value drops the user's own helpers, which git would tell to store the password.
    options = ["-c", "credential.helper=", "-c", f"credential.{origin}.helper={_HELPER}"]
    return options, {"MERGEMINE_USER": user, "MERGEMINE_PASSWORD": password}


def _variable(url: str) -> str:
    return f"MERGEMINE_LOGIN_{hashlib.sha256(os.fsencode(url)).hexdigest()[:16]}"
