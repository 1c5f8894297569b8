"""Builds each task's image as the swebench harness expects it, and pushes it."""

import re

import docker

from ..errors import MachineFault
from ..files import Files, digest, under
from ..sandbox.docker import DockerSandbox, daemon_faults, tag_of
from ..sandbox.docker_build import build_image, built_once
from ..sandbox.dockerfile import TASK_STAGE
from ..sandbox.failures import BuildFailure
from ..sandbox.host import host_files
from ..sandbox.parts import parts_up_to
from ..verifier.layout import JOB, REPO
from .eval_script import PRISTINE

LOCAL_REPOSITORY = "mergemine-swebench"
# The harness works in /testbed, as root.
_STEPS = f"""\
RUN cp -a {REPO} {PRISTINE} && ln -s {REPO} /testbed && git config --global safe.directory {REPO}
WORKDIR /testbed
"""


def build(task_id: str, environment: Files) -> str:
    """The image's name, which follows from its content. One that is there already is not built again."""
    key = digest({**environment, "": _STEPS.encode()})
    name = f"{LOCAL_REPOSITORY}:{task_id.lstrip('.-')[-100:].lstrip('.-')}-{key[:12]}"
    with daemon_faults():
        api = DockerSandbox().api

        def build_task() -> None:
            steps = environment["Dockerfile"].decode().partition(TASK_STAGE)[2].partition("\nFROM ")[0]
            context = {path: data for path, data in environment.items() if path.startswith("project/")}
            context["Dockerfile"] = f"FROM {_bootstrap(api, environment)} AS task{steps}\n{_STEPS}".encode()
            build_image(api, context, name, "task", network=False)

        try:
            return built_once(api, name, f"swebench-{key[:3]}", build_task)
        except BuildFailure as failure:
            raise MachineFault(f"{task_id} does not build in Docker, at {failure}") from failure


def _bootstrap(api: docker.APIClient, environment: Files) -> str:
    """The Dockerfile's stages that tasks with one lock share. Only these have network."""
    tag = tag_of("bootstrap", environment, "dependencies")
    context = {
        **parts_up_to(environment, "dependencies"),
        "Dockerfile": environment["Dockerfile"],
        **under("conda", host_files("/setup")),
        **under("dependencies", host_files(JOB)),
    }
    return built_once(api, tag, "tools", lambda: build_image(api, context, tag, "bootstrap", network=True))


def push(image: str, repository: str) -> str:
    """The pushed image's name, with its digest. Logins are those of `docker login`."""
    api, tag, pushed = DockerSandbox().api, image.rpartition(":")[2], ""
    with daemon_faults():
        api.tag(image, repository, tag)
        for event in api.push(repository, tag, stream=True, decode=True):
            if "error" in event:
                raise MachineFault(
                    f"Cannot push to {repository}: {event['error']}. "
                    "Check `image_repository` and `docker login`, and run again."
                )
            # With containerd's image store, only this line gives the digest.
            said = re.search(r": digest: (sha256:[0-9a-f]{64})", event.get("status", ""))
            pushed = said[1] if said else event.get("aux", {}).get("Digest", pushed)
    if not pushed:
        raise MachineFault(f"The push to {repository} ended early. Run the same command again.")
    return f"{repository}:{tag}@{pushed}"
