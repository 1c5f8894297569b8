"""Writes the manifest that enters a pushed image into ReviewBench."""

import argparse
import subprocess
from pathlib import Path

from pydantic import ValidationError

from ...errors import BadInput
from ...files import to_json, write_file
from ..agent_manifest import AgentManifest
from ..records import first_problem
from .image import docker
from .options import read_options

# Between our own deadline and the runner's.
MARGIN = 120


def write_manifest(arguments: argparse.Namespace, labels: dict[str, str]) -> Path:
    options = read_options(labels, arguments.endpoint)
    fields = {
        "name": arguments.name,
        "display_name": arguments.name,
        "image": _with_digest(arguments.image),
        "image_visibility": "private" if arguments.private else "public",
        "configuration": [{"key": key, "value": value} for key, value in labels.items()],
        "secrets": {"env": arguments.secret or [f"{options.provider.upper()}_API_KEY"]},
        "model_api_url": arguments.endpoint,
        "pr_timeout_seconds": round(options.max_seconds) + MARGIN,
        "contacts": [contact.removeprefix("@").lower() for contact in arguments.contact],
    }
    try:
        manifest = AgentManifest.model_validate(fields)
    except ValidationError as error:
        raise BadInput(f"ReviewBench would refuse this manifest, at {first_problem(error)}.") from error
    path: Path = arguments.folder / f"{manifest.name}.json"
    write_file(path, to_json(manifest.model_dump(exclude_defaults=True)))
    return path


def _with_digest(image: str) -> str:
    named, _, digest = image.partition("@")
    folder, slash, last = named.rpartition("/")
    repository = folder + slash + last.partition(":")[0]
    if digest:
        return f"{repository}@{digest}"
    # Docker knows an image's digest only in the repositories that it was pushed to or pulled from.
    command = docker("image", "inspect", "--format={{range .RepoDigests}}{{println .}}{{end}}", "--", image)
    known = subprocess.run(command, capture_output=True, text=True).stdout.split()
    if pushed := [name for name in known if name.startswith(f"{repository}@")]:
        return pushed[0]
    raise BadInput(f"Docker knows no digest of {image}. Push it first, or name it as {repository}@sha256:...")
