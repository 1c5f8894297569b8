"""The host's index, proxy and CA settings. Installs get them; tests and tasks never do."""

import configparser
import os
import shlex
from dataclasses import replace
from pathlib import Path

from ..verifier.launch import Launch
from ..verifier.layout import JOB, TOOLS
from .host_cargo import cargo_settings
from .host_maven import maven_settings
from .host_npm import npm_settings

PROXIES = [
    case(f"{kind}_proxy") for kind in ("http", "https", "all", "no") for case in (str.lower, str.upper)
]
_INDEXES = ["CONDA_CHANNEL_ALIAS", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"]
_CA_VARIABLES = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS"]
_CA_VARIABLES += ["CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO"]
_PIP_FILES = ["/etc/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf"]
_GO = ["GOPROXY", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOPRIVATE", "GOINSECURE"]


def proxies() -> dict[str, str]:
    return {name: os.environ[name] for name in PROXIES if name in os.environ}


def _go_settings() -> dict[str, str]:
    """From the environment, or else from the file that `go env -w` writes."""
    usual = f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/go/env"
    file = os.path.expanduser(os.environ.get("GOENV") or usual)
    lines = Path(file).read_text(errors="replace").splitlines() if os.path.isfile(file) else []
    saved = dict(line.partition("=")[::2] for line in lines)
    return {name: value for name in _GO if (value := os.environ.get(name) or saved.get(name))}


def _pip_option(pip: configparser.ConfigParser, option: str) -> str:
    """As `pip install` reads it."""
    keys = (option, option.replace("-", "_"))
    values = (pip.get(section, key, fallback="") for section in ("install", "global") for key in keys)
    return next(filter(None, values), "")


def host_files(folder: str, default_ca: str | None = None) -> dict[str, bytes]:
    """`host.sh`, which an install sources from `folder`, and the CA bundle that it names."""
    pip = configparser.ConfigParser(interpolation=None, strict=False)
    pip.read([*map(os.path.expanduser, _PIP_FILES), os.environ.get("PIP_CONFIG_FILE", "")])
    variables = proxies() | _go_settings()
    variables |= maven_settings()
    for option in ("index-url", "extra-index-url"):
        name = option.upper().replace("-", "_")
        if value := os.environ.get(f"PIP_{name}") or _pip_option(pip, option):
            variables[f"UV_{name}"] = " ".join(value.split())
    variables |= {name: os.environ[name] for name in _INDEXES if name in os.environ}
    variables |= cargo_settings()
    bundles = [*map(os.environ.get, _CA_VARIABLES), _pip_option(pip, "cert"), default_ca]
    npm = npm_settings()
    variables |= {"npm_config_registry": npm["registry"]} if "registry" in npm else {}
    bundles.append(npm.get("cafile"))
    files = {}
    if found := [path for path in dict.fromkeys(bundles) if path and os.path.isfile(path)]:
        files["host-ca.pem"] = b"\n".join(Path(path).read_bytes() for path in found)
        variables |= dict.fromkeys(_CA_VARIABLES, f"{folder}/host-ca.pem")
    if variables:
        files["host.sh"] = "".join(f"export {k}={shlex.quote(v)}\n" for k, v in variables.items()).encode()
    return files


def with_host_settings(script: str, folder: str) -> str:
    """A base image may have no CA certificates, so those of our tools are the last resort."""
    ours = f"{TOOLS}/ssl/cacert.pem"
    return (
        f"if [ -f {ours} ] && [ ! -f /etc/ssl/certs/ca-certificates.crt ]; "
        f"then export SSL_CERT_FILE=${{SSL_CERT_FILE:-{ours}}}; fi; "
        f"if [ -f {folder}/host.sh ]; then . {folder}/host.sh; fi; {script}"
    )


def launch_with_host_settings(launch: Launch) -> Launch:
    """In files alone: they may hold passwords, and an image records its container's variables."""
    import ssl

    files = {**launch.files, **host_files(JOB, ssl.get_default_verify_paths().cafile)}
    return replace(launch, script=with_host_settings(launch.script, JOB), files=files)
