"""Builds one stage of a task's Dockerfile."""

import io
import re
import tarfile

import docker

from ..errors import MachineFault
from ..files import Files
from ..verifier.launch import STARTED, Capture
from .failures import require_success
from .host import proxies

_STAGE = re.compile(r"Step \d+/\d+ : FROM \S+ AS (\w+)")
_COLOUR = re.compile(r"\x1b\[\d+m")
# The stages that run a recipe. A failure in any other is the machine's or the base image's.
_RECIPE_STAGES = {"dependencies": "dependencies", "task": "project"}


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
    if not built:
        outcome = capture.outcome(int(error.get("code") or 1))
        if stage in _RECIPE_STAGES and (error.get("code") or capture.stopped):
            require_success(_RECIPE_STAGES[stage], outcome, network=network)
        raise MachineFault(
            f"Docker could not build an image: {error.get('message', 'the daemon stopped')}\n"
            f"{outcome.tail(6)}\nCheck the network, the disk and the `base_image` setting."
        )
