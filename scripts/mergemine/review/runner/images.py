"""Gets an agent's image and checks that it can start."""

import io
import os
import tarfile
from contextlib import suppress
from typing import Any

import docker

from ...errors import BadInput, MachineFault
from ...sandbox.docker import DockerSandbox, daemon_faults
from ...sandbox.dockerfile import LABEL
from ..agents import Agent
from .secrets import PULL_TOKEN

PLATFORM = "linux/amd64"
# Holds nothing: the relay's program is mounted into it.
EMPTY_IMAGE = "mergemine-empty:1"


def pin_image(agent: Agent) -> str:
    """The image's ID: a tag that moves changes nothing during a run, and reruns the agent in the next."""
    with daemon_faults():
        api = DockerSandbox().api
        image = _inspect(api, agent.image) or _pull(api, agent)
        if not _inspect(api, EMPTY_IMAGE):
            empty = io.BytesIO()
            tarfile.open(fileobj=empty, mode="w").close()
            api.import_image_from_data(empty.getvalue(), EMPTY_IMAGE, changes=[f"LABEL {LABEL}=layer"])
    if (platform := f"{image['Os']}/{image['Architecture']}") != PLATFORM:
        raise BadInput(f"{agent.image} is for {platform}. Build it with `--platform {PLATFORM}`.")
    if not any((image["Config"] or {}).get(field) for field in ("Entrypoint", "Cmd")):
        raise BadInput(f"{agent.image} is run with no arguments. Give it an ENTRYPOINT or a CMD.")
    return str(image["Id"])


def _inspect(api: docker.APIClient, name: str) -> Any:
    with suppress(docker.errors.NotFound):
        return api.inspect_image(name)  # type: ignore[no-untyped-call]


def _pull(api: docker.APIClient, agent: Agent) -> Any:
    # A mistyped local name must not fetch a stranger's image and hand it the user's keys.
    if "@sha256:" not in agent.image:
        raise BadInput(f"Docker has no image {agent.image}. Build or pull it, or name it by its digest.")
    token = os.environ.get(PULL_TOKEN, "") if agent.image.startswith("ghcr.io/") else ""
    is_private = agent.image_visibility == "private"
    login = {"username": "token", "password": token} if token and is_private else None
    try:
        steps = api.pull(agent.image, platform=PLATFORM, auth_config=login, stream=True, decode=True)
        said = " ".join(step["error"] for step in steps if "error" in step)
    except docker.errors.APIError as error:
        said = str(error.explanation)
    if image := _inspect(api, agent.image):
        return image
    advice = (
        f"It is private: set {PULL_TOKEN}." if is_private and not token else "Check its name and the network."
    )
    raise MachineFault(
        f"Cannot pull {agent.image} ({said.replace(token, '[hidden]') if token else said}). {advice}"
    )
