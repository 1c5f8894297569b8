"""The mirror and the proxy in the host's Maven settings. Its other servers' passwords stay on the host."""

import os
import re
from urllib.parse import quote
from xml.etree import ElementTree

from ..errors import BadInput


def maven_settings() -> dict[str, str]:
    """MAVEN_MIRROR_URL and MAVEN_PROXY_URL, each with its login. Set on the host, they win."""
    found = {}
    if os.path.isfile(path := os.path.expanduser("~/.m2/settings.xml")):
        try:
            settings = ElementTree.parse(path).getroot()
        except ElementTree.ParseError as error:
            raise BadInput(f"{path} is not valid XML ({error}). Mend it, or move it away.") from error
        servers = {_text(server, "id"): server for server in settings.findall("{*}servers/{*}server")}
        # As for Maven, the first one wins, and one that names the repository beats a wildcard.
        mirrors = settings.findall("{*}mirrors/{*}mirror")[::-1]
        for mirror in sorted(mirrors, key=lambda mirror: _text(mirror, "mirrorOf") == "central"):
            covers = set(re.findall(r"[^\s,]+", _text(mirror, "mirrorOf")))
            if covers & {"central", "*", "external:*"} and "!central" not in covers:
                found["MAVEN_MIRROR_URL"] = _with_login(
                    _text(mirror, "url"), servers.get(_text(mirror, "id"))
                )
        for proxy in settings.findall("{*}proxies/{*}proxy")[::-1]:
            if _text(proxy, "active") != "false":
                url = f"http://{_text(proxy, 'host')}:{_text(proxy, 'port') or 8080}"
                found["MAVEN_PROXY_URL"] = _with_login(url, proxy)
                found["MAVEN_NO_PROXY"] = _text(proxy, "nonProxyHosts").replace("|", ",")
    return found | {
        name: os.environ[name] for name in ("MAVEN_MIRROR_URL", "MAVEN_PROXY_URL") if name in os.environ
    }


def _text(element: ElementTree.Element, name: str) -> str:
    text = (element.findtext(f"{{*}}{name}") or "").strip()
    return re.sub(r"\$\{env\.(\w+)\}", lambda match: os.environ.get(match[1], ""), text)


def _with_login(url: str, holder: ElementTree.Element | None) -> str:
    if holder is None or not _text(holder, "username"):
        return url
    login = ":".join(quote(_text(holder, name), safe="") for name in ("username", "password"))
    return url.replace("//", f"//{login}@", 1)
