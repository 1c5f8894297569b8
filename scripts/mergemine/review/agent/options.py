"""The reviewer's settings."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...errors import BadInput
from ..records import first_problem


class Options(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), allow_inf_nan=False)

    model: str
    effort: str = ""
    breadth: Literal["narrow", "normal", "wide"] = "normal"
    # The contract allows 900 s, and does not tell an agent when it has more.
    max_seconds: float = Field(default=780, gt=0, le=86400)
    max_dollars: float = Field(default=20, gt=0)
    endpoint: str | None = Field(default=None, pattern=r"^https?://[^/\s]+\S*$")
    # As they were written, for the log.
    labels: dict[str, str]

    @property
    def litellm_name(self) -> str:
        """A bare name at an endpoint is taken to speak OpenAI's protocol, unless it is Claude's."""
        if "/" in self.model or not self.endpoint:
            return self.model
        return f"{'anthropic' if self.model.startswith('claude') else 'openai'}/{self.model}"

    @property
    def provider(self) -> str:
        return self.litellm_name.partition("/")[0]

    @property
    def api_base(self) -> str | None:
        # litellm adds /v1/messages itself.
        is_anthropic = self.endpoint and self.provider == "anthropic"
        return str(self.endpoint).rstrip("/").removesuffix("/v1") if is_anthropic else self.endpoint

    @property
    def request(self) -> dict[str, Any]:
        """No temperature and no limit on tokens: some providers refuse them."""
        if not self.effort:
            return {}
        # litellm refuses it for a model that it does not know, where only the server can tell.
        allowed = {"allowed_openai_params": ["reasoning_effort"]} if self.provider == "openai" else {}
        return {"reasoning_effort": self.effort, **allowed}

    def __str__(self) -> str:
        limits = {"max-seconds": f"{self.max_seconds:g}", "max-dollars": f"{self.max_dollars:g}"}
        shown = {"model": self.model, "effort": "default", "breadth": self.breadth, **limits} | self.labels
        return " ".join(f"{name}={value}" for name, value in shown.items())


def read_options(labels: dict[str, str], endpoint: str | None) -> Options:
    if "model" not in labels:
        raise BadInput("No model was named. Give --model or RB_CONFIG_MODEL, such as openai/gpt-5.5.")
    try:
        return Options.model_validate({**labels, "endpoint": endpoint or None, "labels": labels})
    except ValidationError as error:
        raise BadInput(f"{first_problem(error)}. See `mergemine review-agent --help`.") from error
