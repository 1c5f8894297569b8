"""The local sandbox: an environment's layers as folders in the user's cache, mounted by bubblewrap."""

import json
from dataclasses import replace
from pathlib import Path

from ..files import Files, digest, within
from ..verifier.launch import Launch, Launcher, Outcome
from ..verifier.layout import BUILD_CACHE, DEPENDENCIES, JOB, WORKSPACE
from .bubblewrap import Bubblewrap
from .conda_solve import conda_platform
from .failures import BUILD_TIMEOUT, require_success
from .host import launch_with_host_settings
from .layers import Layers
from .parts import PACKAGE_CACHE, PREFIXES, parts_up_to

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
        variables = json.loads(environment["variables.json"])
        mounts: list[str] = []
        for name, prefix in PREFIXES.items():
            mounts += ["--ro-bind", str(self.layers.conda(environment[f"conda/{name}.json"], prefix)), prefix]

        def run(launch: Launch, extra: list[str], *, online: bool) -> Outcome:
            launch = replace(launch, variables=variables | dict(launch.variables))
            if online:
                import ssl

                launch = launch_with_host_settings(launch, ssl.get_default_verify_paths().cafile)
                if package_cache:
                    downloads = self.bubblewrap.writable(self.layers.cache / "downloads/packages")
                    extra = [*extra, "--bind", str(downloads), PACKAGE_CACHE]
            return self.bubblewrap.run(launch, mounts + extra, network=online)

        def layer(part: str, targets: list[str], *, online: bool) -> Path:
            def build(folder: Path) -> None:
                launch = Launch(f". {JOB}/setup.sh", BUILD_TIMEOUT, within(environment, part))
                extra = [] if WORKSPACE in targets else _EMPTY_WORKSPACE.copy()
                for target in targets:
                    extra += ["--bind", str(self.bubblewrap.writable(folder / Path(target).name)), target]
                require_success(part, run(launch, extra, online=online), network=online)

            return self.layers.get(part, _key(environment, part), build)

        if "dependencies/setup.sh" in environment:
            built = layer("dependencies", [DEPENDENCIES, BUILD_CACHE], online=True)
            mounts += ["--ro-bind", str(built / Path(DEPENDENCIES).name), DEPENDENCIES]
            mounts += _own_copy(built, BUILD_CACHE)
        if "project/setup.sh" in environment:
            mounts += _own_copy(layer("project", [WORKSPACE], online=False), WORKSPACE)
        else:
            mounts += _EMPTY_WORKSPACE
        return lambda launch: run(launch, [], online=network)

    def discard(self, environment: Files) -> None:
        self.layers.remove("project", _key(environment, "project"))


def _own_copy(layer: Path, target: str) -> list[str]:
    return ["--overlay-src", str(layer / Path(target).name), "--tmp-overlay", target]


def _key(environment: Files, part: str) -> str:
    return digest(parts_up_to(environment, part))[:24]
