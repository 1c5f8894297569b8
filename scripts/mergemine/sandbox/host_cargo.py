"""The mirror and proxy that the host's cargo uses, as variables for an install."""

import os
import tomllib
from pathlib import Path

from ..errors import MachineFault


def cargo_settings() -> dict[str, str]:
    home = Path(os.path.expanduser(os.environ.get("CARGO_HOME") or "~/.cargo"))
    file = next((home / name for name in ("config", "config.toml") if os.path.isfile(home / name)), None)
    try:
        config = tomllib.loads(file.read_text("utf-8-sig")) if file else {}
    except ValueError as error:
        raise MachineFault(f"{file} is not valid TOML ({error}). Mend it and run again.") from error
    sources = config.get("source", {})
    name = sources.get("crates-io", {}).get("replace-with")
    found = {
        "CARGO_MIRROR": sources.get(name, {}).get("registry")
        or config.get("registries", {}).get(name, {}).get("index"),
        "CARGO_HTTP_PROXY": config.get("http", {}).get("proxy"),
    }
    return {name: value for name, saved in found.items() if (value := os.environ.get(name) or saved)}
