"""The host's npm registry and CA bundle. Its tokens stay where they are."""

import os
import re
from pathlib import Path

_NAMES = ("registry", "cafile")


def npm_settings() -> dict[str, str]:
    """From the environment, or else from the user's `.npmrc`."""
    given = {name.lower(): value for name, value in os.environ.items()}
    file = os.path.expanduser(given.get("npm_config_userconfig") or "~/.npmrc")
    text = Path(file).read_text("utf-8-sig", errors="replace") if os.path.isfile(file) else ""
    saved = dict(re.findall(r"""(?m)^\s*([\w-]+)\s*=[ \t]*["']?(.*?)["']?\s*$""", text))
    found = {
        name: given.get(f"npm_config_{name}") or os.path.expandvars(saved.get(name, "")) for name in _NAMES
    }
    return {name: value for name, value in found.items() if value}
