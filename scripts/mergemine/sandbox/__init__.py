"""The only places where a repository's code runs: bubblewrap and Docker, behind one interface."""

import os
from pathlib import Path
from typing import Protocol

from ..errors import MachineFault
from ..files import Files
from ..verifier.launch import Launcher


class Sandbox(Protocol):
    """Builds what a task's `environment/` folder describes, and runs scripts in fresh copies of it.

    The folder has three layers: `conda/`, `dependencies/` and `project/`. The later ones may be absent.
    """

    name: str

    def check(self) -> None:
        """Raises MachineFault, with the remedy, unless this sandbox works here."""

    def platform(self) -> str:
        """The conda platform of what runs inside."""

    def open(self, environment: Files, *, network: bool = False, package_cache: bool = False) -> Launcher:
        """Builds the missing layers, or raises BuildFailure.

        `package_cache` lends the shared download cache to the dependency layer and to launches with
        network. It is only for scripts that run no package's code.
        """

    def discard(self, environment: Files) -> None:
        """Frees the project layer. The others are shared, and stay."""


def cache_folder() -> Path:
    user_cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get("MERGEMINE_CACHE") or f"{user_cache}/mergemine").expanduser().resolve()


def named(name: str) -> Sandbox:
    if name == "docker":
        from .docker import DockerSandbox

        return DockerSandbox()
    from .local import LocalSandbox

    return LocalSandbox(cache_folder())


def choose(setting: str) -> Sandbox:
    """The sandbox that the `sandbox` setting asks for, checked to work."""
    problems = []
    for name in ("local", "docker") if setting == "auto" else (setting,):
        try:
            sandbox = named(name)
            sandbox.check()
            return sandbox
        except MachineFault as fault:
            problems.append(str(fault))
    raise MachineFault("\n".join([*problems, "A repository's code never runs without a sandbox."]))
