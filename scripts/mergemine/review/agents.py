"""The reviewers in `review_agents`: each a ReviewBench manifest, a local image or a command."""

import re
import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from ..errors import BadInput
from .agent_manifest import HOST, AgentManifest, Closed, Host, Label, Name, Secrets
from .records import first_problem, read_record

_FROM_MANIFEST = {
    *("name", "display_name", "image", "image_visibility", "configuration"),
    *("secrets", "egress", "model_api_url", "pr_timeout_seconds"),
}


def _labels(value: Any) -> Any:
    """`{model: x}` is short for a manifest's list."""
    if not isinstance(value, dict):
        return value
    return [{"key": k, "value": str(v).lower() if isinstance(v, bool) else str(v)} for k, v in value.items()]


def _script(value: Any) -> Any:
    return shlex.join(map(str, value)) if isinstance(value, list) else value


class Agent(Closed):
    name: Name
    display_name: str = ""
    image: str = Field(default="", pattern=r"^([A-Za-z0-9][A-Za-z0-9_./:@-]*)?$")
    image_visibility: str = "public"
    command: Annotated[str, BeforeValidator(_script)] = ""
    # What a command sees of this machine, beyond its installed programs.
    files: list[str] = Field(default=[])
    configuration: Annotated[list[Label], BeforeValidator(_labels)] = Field(default=[])
    secrets: Secrets = Secrets()
    # The file on this machine that goes to each path in the container.
    secret_files: dict[str, str] = Field(default={})
    egress: list[Host] = Field(default=[])
    model_api_url: str = ""
    pr_timeout_seconds: float = Field(default=900, gt=0, le=86400)

    @property
    def hosts(self) -> set[str]:
        return {*self.egress, *filter(None, [urlsplit(self.model_api_url).hostname])}

    @model_validator(mode="after")
    def _consistent(self) -> "Agent":
        if bool(self.image) == bool(self.command.strip()):
            raise ValueError("give one of manifest, image and command")
        if self.image and self.files:
            raise ValueError("`files` is for a command; an image holds its own")
        if self.model_api_url and not re.fullmatch(
            rf"(https://{HOST}(:443)?|http://{HOST}:443)(/[^?#\s]*)?", self.model_api_url
        ):
            raise ValueError(
                "model_api_url needs a host name and port 443. For a server on this machine, use "
                "http://model.internal:443/v1 and give its address in `review_hosts`"
            )
        if len({label.variable for label in self.configuration}) < len(self.configuration):
            raise ValueError("two keys of `configuration` give the same RB_CONFIG_ variable")
        for path in self.secrets.files:
            # Never the same path on this machine: a manifest could then ask for any file of the user's.
            if path not in self.secret_files:
                raise ValueError(f"it declares the secret file {path}. Name yours for it in `secret_files`")
        for path in self.secret_files:
            if not re.fullmatch(r"(?!/work/(pr|repo|out)(/|$))(/(?!\.\.?(/|$))[^/\0]+)+", path):
                raise ValueError(f"the secret file {path} needs an absolute path outside the three mounts")
        return self


def load_agents(entries: list[Any]) -> list[Agent]:
    if not entries:
        raise BadInput("No reviewer was named. Give manifest files, images or commands in `review_agents`.")
    agents = []
    for number, entry in enumerate(entries, 1):
        try:
            agents.append(Agent.model_validate(_fields(entry)))
        except ValidationError as error:
            problem = first_problem(error).removeprefix("top level: ")
            raise BadInput(f"Entry {number} of `review_agents`: {problem}. See docs/review.md.") from error
    if twice := [name for name, count in Counter(agent.name for agent in agents).items() if count > 1]:
        raise BadInput(f"Two of `review_agents` are called {twice[0]}. Give one another `name`.")
    return agents


def _fields(entry: Any) -> Any:
    if isinstance(entry, str):
        if " " in entry and not entry.endswith(".json") and not Path(entry).is_file():
            raise BadInput(f"`review_agents`: write a command as {{name: NAME, command: {entry}}}.")
        entry = {"manifest" if entry.endswith(".json") or Path(entry).is_file() else "image": entry}
    if not isinstance(entry, dict):
        return entry
    own = {name: value for name, value in entry.items() if name != "manifest"}
    if "manifest" not in entry:
        image = str(entry.get("image", "")).partition("@")[0].rpartition("/")[2]
        return ({"name": re.sub(r"[^a-z0-9._-]", "-", image.lower())[:64]} if image else {}) | own
    manifest = read_record(Path(str(entry["manifest"])).expanduser(), AgentManifest, "agent manifest")
    declared = manifest.model_dump(include=_FROM_MANIFEST, exclude_none=True)
    if "command" in own:
        del declared["image"]
    if isinstance(own.get("configuration"), dict):
        own["configuration"] = {one.key: one.value for one in manifest.configuration} | own["configuration"]
    return declared | own
