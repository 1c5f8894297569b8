"""The shapes of the names that a dataset is published under."""

import re
from typing import Annotated

from pydantic import AfterValidator

_PART = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"


def _dataset(name: str) -> str:
    half = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,94}[A-Za-z0-9])?"
    if not re.fullmatch(f"{half}/{half}", name) or ".." in name:
        raise ValueError("give owner/name, in letters, digits and . _ -")
    return name


def _repository(name: str) -> str:
    # With no host, Docker would push to its own public hub.
    if not re.fullmatch(rf"(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w.-]+:[0-9]+)(?:/{_PART})+", name, re.ASCII):
        raise ValueError(
            "give a registry's host and a path in lower case, with no tag: registry.example/me/tasks"
        )
    return name


DatasetName = Annotated[str, AfterValidator(_dataset)]
ImageRepository = Annotated[str, AfterValidator(_repository)]
