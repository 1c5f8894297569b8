"""ReviewBench's agent manifest, `agents/<name>.json`."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

# The last label starts with a letter, so an IP address is no host name.
HOST = r"(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z](?:[a-z0-9-]*[a-z0-9])?"

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]{1,63}$")]
Host = Annotated[str, Field(pattern=f"^{HOST}$", max_length=253)]
Short = Annotated[str, Field(min_length=1, max_length=64)]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", protected_namespaces=())


class Label(Closed):
    """One entry of `configuration`."""

    key: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,31}$")
    value: str = Field(max_length=64, pattern=r"^[^\x00]*$")
    display_value: Short | None = None

    @property
    def variable(self) -> str:
        return "RB_CONFIG_" + re.sub(r"[^A-Z0-9]", "_", self.key.upper())


class Secrets(Closed):
    """Names and paths, never values."""

    env: list[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]] = Field(default=[], max_length=16)
    files: list[Annotated[str, Field(pattern=r"^(/[^/\x00]+)+$")]] = Field(default=[], max_length=8)


class AgentManifest(Closed):
    """Write one with `model_dump(exclude_defaults=True)`: ReviewBench takes no nulls."""

    name: Name
    display_name: Short
    provider: Short | None = None
    image: str = Field(pattern=r"^ghcr\.io(/[a-z0-9][a-z0-9._-]*){2,}@sha256:[0-9a-f]{64}$")
    image_visibility: Literal["public", "private"] = "public"
    configuration: list[Label] = Field(default=[], max_length=6)
    secrets: Secrets = Secrets()
    egress: list[Host] = Field(default=[], max_length=32)
    model_api_url: str | None = Field(default=None, pattern=rf"^https://{HOST}(/[^?#\s]*)?$", max_length=200)
    pr_timeout_seconds: int = Field(default=900, ge=60, le=3600)
    contacts: list[Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,38}$")]] = Field(
        min_length=1, max_length=8
    )
    notes: str = Field(default="", max_length=1000)

    @model_validator(mode="after")
    def _reaches_a_model(self) -> "AgentManifest":
        if not self.model_api_url and not self.egress:
            raise ValueError("give model_api_url, or at least one host in egress")
        return self
