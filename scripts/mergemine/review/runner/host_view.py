"""What a command sees of this machine: its installed programs and the files that it names, all read-only."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from ...verifier.layout import TOOLS
from ..agents import Agent

_PROGRAMS = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64")]
# What programs need of /etc. The rest may hold passwords.
_ETC = [
    *("alternatives", "ld.so.*", "mime.types", "os-release", "protocols", "services", "java*", "python3*"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs"),
]
# For `mergemine review-agent`.
_OURSELVES = [sys.prefix, sys.base_prefix, str(Path(__file__).parents[2])]


def read_only(source: Path, target: Path | str) -> list[str]:
    # bubblewrap would close the folders on the way to all but their owner.
    return [*_folder(os.path.dirname(target)), "--ro-bind", str(source.resolve()), str(target)]


def _folder(path: str) -> list[str]:
    return ["--perms", "755", "--dir", path]


def system(bare_etc: Path) -> list[str]:
    mounts: list[str] = []
    for path in filter(Path.exists, _PROGRAMS):
        mounts += ["--symlink", os.readlink(path), str(path)] if path.is_symlink() else read_only(path, path)
    for path in bare_etc.iterdir():
        mounts += read_only(path, f"/etc/{path.name}")
    for path in filter(Path.exists, (path for name in _ETC for path in Path("/etc").glob(name))):
        mounts += read_only(path, path)
    # The sandbox starts through these two.
    mounts += _folder(f"{TOOLS}/bin")
    for name in ("chroot", "env"):
        mounts += ["--symlink", str(shutil.which(name, path="/usr/sbin:/usr/bin")), f"{TOOLS}/bin/{name}"]
    return mounts


def shown(agent: Agent) -> list[Path]:
    """`files`; and the command's program and first argument, where those are files."""
    try:
        words = shlex.split(agent.command, comments=True)
    except ValueError:
        words = agent.command.split()
    first = [word for word in words if not word.startswith("-")][:2]
    named = [word for word in first if os.path.isfile(os.path.expanduser(word))]
    if first and Path(first[0]).name == "mergemine":
        named += _OURSELVES
    paths = {Path(os.path.abspath(os.path.expanduser(path))) for path in [*agent.files, *named]}
    return sorted(path for path in paths if not any(map(path.is_relative_to, _PROGRAMS)))


def own_files(agent: Agent, hidden: list[str]) -> list[str]:
    """Each at its own path. What holds the answers stays out of sight, even inside a folder that is shown."""
    answers = [Path(path).resolve() for path in hidden]
    wanted = [path for path in shown(agent) if not any(map(path.resolve().is_relative_to, answers))]
    # A path inside a shown folder is there already, and may be a link, which nothing can be mounted on.
    outermost = [path for path in wanted if not set(path.parents) & set(wanted)]
    mounts = [word for path in outermost for word in read_only(path, path)]
    for secret in (path for path in answers if not set(path.parents) & set(answers)):
        for folder in [*outermost, Path("/usr")]:
            if secret.is_relative_to(folder.resolve()):
                seen_at = str(folder / secret.relative_to(folder.resolve()))
                mounts += ["--tmpfs", seen_at] if secret.is_dir() else ["--ro-bind", os.devnull, seen_at]
    return [*mounts, *_folder(os.getcwd())]
