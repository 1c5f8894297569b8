"""Builds each task's image as the swebench harness expects it, and pushes it."""

import re

from ..errors import MachineFault
from ..files import Files, digest
from ..sandbox.docker import DockerSandbox, daemon_faults
from ..sandbox.docker_build import build_image
from ..sandbox.failures import BuildFailure
from ..verifier.layout import REPO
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
    sandbox = DockerSandbox()
    with daemon_faults():
        if not sandbox.api.images(name, quiet=True):
            try:
                dockerfile = f"FROM {sandbox.image(environment)} AS swebench\n{_STEPS}"
            except BuildFailure as failure:
                raise MachineFault(f"{task_id} does not build in Docker, at {failure}") from failure
            build_image(sandbox.api, {"Dockerfile": dockerfile.encode()}, name, "swebench", network=False)
            sandbox.discard(environment)
    return name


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
