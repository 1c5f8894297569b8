"""Builds one stage of a Dockerfile, unless its image is there."""

import io
import re
import tarfile
from collections.abc import Callable

import docker

from ..errors import MachineFault
from ..files import Files, locked
from ..verifier.launch import STARTED, Capture
from . import cache_folder
from .failures import require_success
from .host import proxies

_STAGE = re.compile(r"Step \d+/\d+ : FROM \S+ AS (\w+)")
_COLOUR = re.compile(r"\x1b\[\d+m")
# The stages that run a recipe. A failure in any other is the machine's or the base image's.
_RECIPE_STAGES = {"dependencies": "dependencies", "task": "project"}


def built_once(api: docker.APIClient, tag: str, lock: str, build: Callable[[], None]) -> str:
    """Builds an image unless it is there. Builds that name the same lock wait for each other."""

    def is_there() -> bool:
        try:
            return bool(api.inspect_image(tag))  # type: ignore[no-untyped-call]
        except docker.errors.NotFound:
            return False

    if not is_there():
        with locked(cache_folder() / f"locks/docker-{lock}"):
            if not is_there():
                build()
    return tag


def build_image(api: docker.APIClient, context: Files, tag: str, target: str, *, network: bool) -> None:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in context.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755 if name.endswith(".sh") else 0o644
            tar.addfile(member, io.BytesIO(content))
    archive.seek(0)
    events = api.build(
        fileobj=archive,
        custom_context=True,
        tag=tag,
        target=target,
        decode=True,
        rm=True,
        forcerm=True,
        # The host's network, as in the local sandbox: its proxy may listen on loopback.
        network_mode="host" if network else "none",
        buildargs=proxies() if network else {},
    )
    capture, stage, built = Capture(), "", False
    error: dict[str, str] = {}
    capture.add(STARTED, is_log=False)
    for event in events:
        text = _COLOUR.sub("", event.get("stream", ""))
        if started := _STAGE.match(text):
            stage = started[1]
        capture.add(text.encode(), is_log=True)
        error = event.get("errorDetail") or error
        built |= text.startswith("Successfully tagged")
        if capture.stopped:
            break
    if error or not built:
        outcome = capture.outcome(int(error.get("code") or 1))
        if stage in _RECIPE_STAGES and (error.get("code") or capture.stopped):
            require_success(_RECIPE_STAGES[stage], outcome, network=network)
        raise MachineFault(
            f"Docker could not build an image: {error.get('message', 'the daemon stopped')}\n"
            f"{outcome.tail(6)}\nCheck the network, the disk and the `base_image` setting."
        )
