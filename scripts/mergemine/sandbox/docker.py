"""The Docker sandbox: an environment's layers as images, and a container per run."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property

import docker
import requests
import urllib3

from ..errors import MachineFault
from ..files import Files, digest, under, within
from ..verifier.launch import Launch, Launcher, Outcome
from ..verifier.layout import BUILD_CACHE, DEPENDENCIES, HOME, JOB, TOOLCHAIN, VERIFIER, WORKSPACE
from .conda_solve import conda_platform
from .docker_build import build_image, built_once
from .docker_run import DOWNLOADS, Keep, run_container
from .dockerfile import INSTALLER, LABEL
from .failures import BUILD_TIMEOUT, again_if_killed, require_success
from .host import host_files
from .parts import PACKAGE_CACHE, parts_up_to

_CLEAN = f"find /tmp /var/tmp {HOME} -mindepth 1 -delete"
_CONDA_DOWNLOADS = "/opt/conda-downloads"
_INSTALL_TOOLCHAIN = (
    f"RATTLER_CACHE_DIR={_CONDA_DOWNLOADS}/conda PYTHONPATH={INSTALLER} "
    f"{VERIFIER}/bin/python -B {JOB}/install.py {JOB}/toolchain.json {TOOLCHAIN}"
)
# By layer: the folders that it fills, and how root then leaves the files as the Dockerfile would.
_LAYERS = {
    "conda": ((TOOLCHAIN,), f"{_CLEAN} && rm -r {INSTALLER} && chown -hR 0:0 {TOOLCHAIN}"),
    "dependencies": (
        (DEPENDENCIES, BUILD_CACHE),
        f"{_CLEAN} && find {WORKSPACE} -mindepth 1 -delete && chown -hR 0:0 {DEPENDENCIES}"
        f" && chmod -R go-w {DEPENDENCIES}",
    ),
    "project": ((), _CLEAN),
}


@contextmanager
def daemon_faults() -> Iterator[None]:
    try:
        yield
    except (docker.errors.DockerException, requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise MachineFault(f"Docker failed: {error}. Start its daemon, or set DOCKER_HOST.") from error


class DockerSandbox:
    name = "docker"

    @cached_property
    def api(self) -> docker.APIClient:
        return docker.from_env(timeout=300).api

    def check(self) -> None:
        with daemon_faults():
            self.api.ping()

    def platform(self) -> str:
        with daemon_faults():
            return conda_platform(self.api.version()["Arch"])

    def open(self, environment: Files, *, network: bool = False, package_cache: bool = False) -> Launcher:
        with daemon_faults():
            stack = _Stack(self.api, environment, package_cache)
            image = stack.image()

        def run(launch: Launch) -> Outcome:
            with daemon_faults():
                with suppress(docker.errors.ImageNotFound):
                    return stack.run(image, launch, online=network)
                # Another job has freed it.
                return stack.run(stack.image(), launch, online=network)

        return again_if_killed(run)

    def discard(self, environment: Files) -> None:
        with daemon_faults(), suppress(docker.errors.NotFound):
            self.api.remove_image(tag_of("project", environment, "project"), force=True)

    def kept_images(self, *, free: bool) -> int:
        """How many images of ours there are. Docker refuses to remove what a container is using."""
        with daemon_faults():
            if free:
                for image in self.api.images("mergemine-*", filters={"label": LABEL}):
                    for tag in image["RepoTags"] or []:
                        with suppress(docker.errors.APIError):
                            self.api.remove_image(tag)
                self.api.prune_images({"label": LABEL, "dangling": True})  # type: ignore[no-untyped-call]
                with suppress(docker.errors.APIError):
                    self.api.remove_volume(DOWNLOADS)
            return len(self.api.images("mergemine-*", filters={"label": LABEL}))


class _Stack:
    """The Dockerfile builds the tools. Each layer above them is one container, kept: a build takes many."""

    def __init__(self, api: docker.APIClient, environment: Files, package_cache: bool) -> None:
        self.api, self.environment = api, environment
        self.downloads = PACKAGE_CACHE if package_cache else ""
        self.variables = json.loads(environment["variables.json"])
        # Without the lock's variables, which each launch brings, many locks share the lower images.
        self.steps = environment["Dockerfile"].partition(b"\nENV ")[0]

    def image(self) -> str:
        """Builds what is missing, and gives the name of the top layer."""
        return self._layer("project", lambda: self._layer("dependencies", self._toolchain))

    def run(self, image: str, launch: Launch, *, online: bool, keep: Keep | None = None) -> Outcome:
        launch = replace(launch, variables=self.variables | dict(launch.variables))
        downloads = self.downloads if online else ""
        return run_container(self.api, image, launch, network=online, downloads=downloads, keep=keep)

    def _layer(self, part: str, below: Callable[[], str]) -> str:
        if f"{part}/setup.sh" not in self.environment:
            return below()
        tag, online = tag_of(part, self.environment, part), part == "dependencies"

        def build() -> None:
            launch = Launch(f". {JOB}/setup.sh", BUILD_TIMEOUT, within(self.environment, part))
            outcome = self.run(below(), launch, online=online, keep=Keep(tag, *_LAYERS[part]))
            require_success(part, outcome, network=online)

        return built_once(self.api, tag, f"{part}-{tag[-3:]}", build)

    def _toolchain(self) -> str:
        tag = tag_of("toolchain", {**self.environment, "Dockerfile": self.steps}, "conda")

        def build() -> None:
            launch = Launch(_INSTALL_TOOLCHAIN, BUILD_TIMEOUT, within(self.environment, "conda"))
            keep = Keep(tag, *_LAYERS["conda"])
            outcome = run_container(
                self.api, self._tools(), launch, network=True, downloads=_CONDA_DOWNLOADS, keep=keep
            )
            if outcome.exit_code or outcome.stopped:
                raise MachineFault(
                    f"Cannot install from conda-forge. Check the network and the disk.\n{outcome.tail(5)}"
                )

        return built_once(self.api, tag, f"toolchain-{tag[-3:]}", build)

    def _tools(self) -> str:
        files = parts_up_to(self.environment, "conda") | {
            "conda/toolchain.json": b"[]",
            "Dockerfile": self.steps + f"\nCOPY --from=conda {INSTALLER} {INSTALLER}\n".encode(),
        }
        tag = tag_of("tools", files, "conda")

        def build() -> None:
            build_image(
                self.api, files | under("conda", host_files("/setup")), tag, "toolchain", network=True
            )

        return built_once(self.api, tag, "tools", build)


def tag_of(kind: str, environment: Files, part: str) -> str:
    key = digest({**parts_up_to(environment, part), "Dockerfile": environment["Dockerfile"]})
    return f"mergemine-{kind}:{key[:24]}"
