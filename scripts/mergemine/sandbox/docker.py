"""The Docker sandbox: one bootstrap image per lock, a small image per task, a container per run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property

import docker
import requests
import urllib3

from ..errors import MachineFault
from ..files import Files, digest, locked, under
from ..verifier.launch import Launch, Launcher, Outcome
from ..verifier.layout import JOB
from . import cache_folder
from .conda_solve import conda_platform
from .docker_build import build_image
from .docker_run import run_container
from .dockerfile import LABEL, TASK_STAGE
from .failures import again_if_killed
from .host import host_files, launch_with_host_settings
from .parts import parts_up_to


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

    def image(self, environment: Files) -> str:
        """Builds what is missing, and gives the image's name."""
        with daemon_faults():
            image = self._bootstrap_image(environment)
            return self._task_image(environment, image) if "project/setup.sh" in environment else image

    def open(self, environment: Files, *, network: bool = False, package_cache: bool = False) -> Launcher:
        image = self.image(environment)
        variables = json.loads(environment["variables.json"])

        def run(launch: Launch) -> Outcome:
            launch = replace(launch, variables=variables | dict(launch.variables))
            with daemon_faults():
                return run_container(
                    self.api, image, launch_with_host_settings(launch) if network else launch, network=network
                )

        return again_if_killed(run)

    def discard(self, environment: Files) -> None:
        with daemon_faults(), suppress(docker.errors.NotFound):
            self.api.remove_image(_tag(environment, "project"), force=True)

    def kept_images(self, *, free: bool) -> int:
        """How many images of ours there are. Docker refuses to remove one that a container is using."""
        with daemon_faults():
            if free:
                for image in self.api.images("mergemine-*", filters={"label": LABEL}):
                    for tag in image["RepoTags"] or []:
                        with suppress(docker.errors.APIError):
                            self.api.remove_image(tag)
                self.api.prune_images({"label": LABEL, "dangling": True})  # type: ignore[no-untyped-call]
            return len(self.api.images("mergemine-*", filters={"label": LABEL}))

    def _bootstrap_image(self, environment: Files) -> str:
        tag = _tag(environment, "dependencies")
        if not self._has(tag):
            # One at a time, or each build would make its own copy of the layers that all locks share.
            with locked(cache_folder() / "locks/docker-bootstrap"):
                if not self._has(tag):
                    context = {
                        **parts_up_to(environment, "dependencies"),
                        "Dockerfile": environment["Dockerfile"],
                        **under("conda", host_files("/setup")),
                        **under("dependencies", host_files(JOB)),
                    }
                    stage = "bootstrap" if "dependencies/setup.sh" in environment else "toolchain"
                    build_image(self.api, context, tag, stage, network=True)
        return tag

    def _task_image(self, environment: Files, bootstrap: str) -> str:
        tag = _tag(environment, "project")
        with locked(cache_folder() / f"locks/docker-{tag[-3:]}"):
            if not self._has(tag):
                steps = environment["Dockerfile"].partition(TASK_STAGE.encode())[2]
                context = {name: data for name, data in environment.items() if name.startswith("project/")}
                context["Dockerfile"] = f"FROM {bootstrap} AS task".encode() + steps
                build_image(self.api, context, tag, "task", network=False)
        return tag

    def _has(self, tag: str) -> bool:
        return bool(self.api.images(tag, quiet=True))


def _tag(environment: Files, part: str) -> str:
    key = digest({**parts_up_to(environment, part), "Dockerfile": environment["Dockerfile"]})
    return f"mergemine-{'task' if part == 'project' else 'bootstrap'}:{key[:24]}"
