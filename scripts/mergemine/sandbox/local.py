"""The local sandbox: an environment's layers as folders in the user's cache, mounted by bubblewrap."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..files import Files, digest, within
from ..verifier.launch import Launch, Launcher, Outcome
from ..verifier.layout import BUILD_CACHE, DEPENDENCIES, JOB, WORKSPACE
from .bubblewrap import Bubblewrap
from .conda_solve import conda_platform
from .failures import BUILD_TIMEOUT, again_if_killed, require_success
from .host import launch_with_host_settings
from .layers import Layers, held
from .parts import PACKAGE_CACHE, PREFIXES, parts_up_to
from .shared_files import share

_EMPTY_WORKSPACE = ["--perms", "777", "--tmpfs", WORKSPACE]


class LocalSandbox:
    name = "local"

    def __init__(self, cache: Path) -> None:
        self.layers = Layers(cache)
        self.bubblewrap = Bubblewrap(self.layers)

    def check(self) -> None:
        self.bubblewrap.check()

    def platform(self) -> str:
        return conda_platform()

    def open(self, environment: Files, *, network: bool = False, package_cache: bool = False) -> Launcher:
        stack = _Stack(self.bubblewrap, environment, package_cache)

        def run(launch: Launch) -> Outcome:
            nonlocal stack
            with suppress(FileNotFoundError):
                return stack.run(launch, [], online=network)
            # Another run has freed a layer.
            stack = _Stack(self.bubblewrap, environment, package_cache)
            return stack.run(launch, [], online=network)

        return again_if_killed(run)

    def discard(self, environment: Files) -> None:
        self.layers.remove("project", _key(environment, "project"))


class _Stack:
    """An environment's layers, each built on those below it."""

    def __init__(self, bubblewrap: Bubblewrap, environment: Files, package_cache: bool) -> None:
        self.bubblewrap, self.environment, self.package_cache = bubblewrap, environment, package_cache
        self.layers = bubblewrap.layers
        self.variables = json.loads(environment["variables.json"])
        self.folders = [bubblewrap.system]
        self.mounts: list[str] = []
        for name, prefix in PREFIXES.items():
            self.folders.append(self.layers.conda(environment[f"conda/{name}.json"], prefix))
            self.mounts += ["--ro-bind", str(self.folders[-1]), prefix]
        if "dependencies/setup.sh" in environment:
            built = self._add("dependencies", [DEPENDENCIES, BUILD_CACHE], online=True)
            self.mounts += ["--ro-bind", str(built / Path(DEPENDENCIES).name), DEPENDENCIES]
            self.mounts += _own_copy(built, BUILD_CACHE)
        if "project/setup.sh" in environment:
            self.mounts += _own_copy(self._add("project", [WORKSPACE], online=False), WORKSPACE)
        else:
            self.mounts += _EMPTY_WORKSPACE

    def run(self, launch: Launch, mounts: list[str], *, online: bool) -> Outcome:
        launch, folders = replace(launch, variables=self.variables | dict(launch.variables)), self.folders
        if online:
            launch = launch_with_host_settings(launch)
            if self.package_cache:
                downloads = self.bubblewrap.writable(self.layers.cache / "downloads/packages")
                mounts, folders = [*mounts, "--bind", str(downloads), PACKAGE_CACHE], [*folders, downloads]
        with held(folders):
            return self.bubblewrap.run(launch, self.mounts + mounts, network=online)

    def _add(self, part: str, targets: list[str], *, online: bool) -> Path:
        def build(folder: Path) -> None:
            launch = Launch(f". {JOB}/setup.sh", BUILD_TIMEOUT, within(self.environment, part))
            started = folder.stat().st_mtime
            mounts = [] if WORKSPACE in targets else _EMPTY_WORKSPACE.copy()
            for target in targets:
                mounts += ["--bind", str(self.bubblewrap.writable(folder / Path(target).name)), target]
            require_success(part, self.run(launch, mounts, online=online), network=online)
            # What a package's code has touched is shared with nobody.
            if online and self.package_cache:
                share(folder / Path(DEPENDENCIES).name, self.layers.cache / "files", started)

        self.folders.append(self.layers.get(part, _key(self.environment, part), build))
        return self.folders[-1]


def _own_copy(layer: Path, target: str) -> list[str]:
    # The overlay's top folder belongs to whoever mounts it, who may be root.
    writable = ["--chmod", "777", target]
    return ["--overlay-src", str(layer / Path(target).name), "--tmp-overlay", target, *writable]


def _key(environment: Files, part: str) -> str:
    return digest(parts_up_to(environment, part))[:24]
