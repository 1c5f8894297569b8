"""An agent's declared credentials: read when a job starts, and taken out of all that is kept."""

import base64
import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote_from_bytes

from ...errors import BadInput
from ..agents import Agent

# Manifests list it among their secrets, but it is for the pull alone.
PULL_TOKEN = "GHCR_PULL_TOKEN"
LARGEST_FILE = 1 << 20
_SHORTEST = 4
# In a file, the words that may be a credential on their own.
_LONG_WORD = re.compile(rb"[\w.+/~-]{12,}")
# A JSON field's name, such as refresh_token, is none. Hiding it would garble findings and their paths.
_FIELD_NAME = re.compile(rb'"[A-Za-z_]+"\s*:')


@dataclass(frozen=True)
class Secrets:
    variables: dict[str, str] = field(repr=False)
    files: dict[str, bytes] = field(repr=False)

    @classmethod
    def of(cls, agent: Agent) -> "Secrets":
        names = [name for name in agent.secrets.env if name != PULL_TOKEN]
        if missing := [name for name in names if not os.environ.get(name)]:
            raise BadInput(f"{agent.name} declares the secret {missing[0]}. Set it in the environment.")
        files = {
            target: _read(agent, Path(source).expanduser()) for target, source in agent.secret_files.items()
        }
        return cls({name: os.environ[name] for name in names}, files)

    @cached_property
    def _spellings(self) -> list[bytes]:
        whole = [*map(os.fsencode, self.variables.values()), *self.files.values()]
        contents = (_FIELD_NAME.sub(b" ", data) for data in self.files.values())
        found = {word for data in contents for word in _LONG_WORD.findall(data)}
        for secret in whole:
            if len(bare := secret.strip()) >= _SHORTEST:
                escaped = json.dumps(bare.decode(errors="replace"))[1:-1]
                found |= {bare, escaped.encode(), quote_from_bytes(bare, safe="").encode()}
                found |= {
                    base64.b64encode(secret).rstrip(b"="),
                    *(x for x in bare.splitlines() if len(x) >= 12),
                }
        return sorted(found, key=len, reverse=True)

    def hide(self, data: bytes) -> bytes:
        for spelling in self._spellings:
            data = data.replace(spelling, b"[hidden]")
        return data

    def hide_in_text(self, text: str) -> str:
        return self.hide(text.encode(errors="replace")).decode(errors="replace")


def _read(agent: Agent, path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}, a secret file of {agent.name}: {error.strerror}.") from None
    if len(data) > LARGEST_FILE:
        raise BadInput(f"{path}, a secret file of {agent.name}, is over 1 MiB. Check `secret_files`.")
    return data
