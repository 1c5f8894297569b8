"""Talks to a language model, within caps. This is the only module that imports litellm."""

import json
import math
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from .errors import BadInput, MachineFault

Message = dict[str, Any]

TRIES = 5
REQUEST_TIMEOUT = 300
LONGEST_WAIT = 60
# Dollars per million tokens in and out. High, so that the cap holds for a model whose price is unknown.
ASSUMED_PRICES = (15.0, 75.0)


class CapReached(Exception):
    """The conversation has used up its steps, time, dollars or context. The message says which."""


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    # None when the model did not send a JSON object.
    arguments: dict[str, Any] | None

    def answer(self, text: str) -> Message:
        return {"role": "tool", "tool_call_id": self.id, "content": text}


@dataclass(frozen=True)
class Reply:
    text: str
    calls: list[Call]
    # The reply as it goes into the conversation.
    message: Message
    # Whether the model ran into its output limit.
    truncated: bool


def tool(name: str, description: str, properties: dict[str, Any]) -> dict[str, Any]:
    """A tool whose arguments are all required. Each property is a JSON schema."""
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


class Model:
    """`name` is litellm's provider/model. The key comes from the provider's usual environment variable."""

    def __init__(
        self,
        name: str,
        endpoint: str | None = None,
        *,
        max_steps: float = math.inf,
        max_seconds: float = math.inf,
        max_dollars: float = math.inf,
    ) -> None:
        self.name, self.endpoint = name, endpoint or None
        self.max_steps, self.max_seconds, self.max_dollars = max_steps, max_seconds, max_dollars
        self.steps = self.tokens = 0
        self.dollars = 0.0
        # Whether `dollars` rests on ASSUMED_PRICES.
        self.price_assumed = False
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        """Since the start, less the time lost to the API's faults."""
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float:
        return self.max_seconds - self.seconds

    def ask(
        self, messages: list[Message], tools: list[dict[str, Any]] | None = None, **options: Any
    ) -> Reply:
        """One step. Caps are checked first, so the last reply may pass the cap on dollars by its own cost."""
        for used_up, cap in (
            (self.steps >= self.max_steps, f"{self.max_steps:g} steps"),
            (self.dollars >= self.max_dollars, f"${self.max_dollars:.2f}"),
            (self.seconds_left <= 0, f"{self.max_seconds:g} s"),
        ):
            if used_up:
                raise CapReached(f"reached its cap of {cap}")
        response = self._request({"messages": messages, **({"tools": tools} if tools else {}), **options})
        choice = response.choices[0]
        # A gateway may echo the key, and a reply goes on to transcripts and sandboxes.
        fields = json.loads(_without_keys(json.dumps(choice.message.model_dump(), default=str)))
        message = {name: value for name, value in fields.items() if value}
        self._count(response, messages, message)
        calls = [_call(entry) for entry in message.get("tool_calls", [])]
        for entry, call in zip(message.get("tool_calls", []), calls, strict=True):
            # Providers refuse a conversation that holds broken arguments, or an empty turn.
            entry["function"]["arguments"] = json.dumps(call.arguments or {})
        text = str(message.get("content", ""))
        message |= {"role": "assistant", "content": text or (None if calls else "(nothing)")}
        return Reply(text, calls, message, choice.finish_reason == "length")

    def _request(self, body: dict[str, Any]) -> Any:
        litellm = _litellm()
        for number in range(1, TRIES + 1):
            began = time.monotonic()
            try:
                response = litellm.completion(
                    model=self.name,
                    api_base=self.endpoint,
                    # Never so short that a healthy API fails because the conversation's time is nearly up.
                    timeout=min(REQUEST_TIMEOUT, max(self.seconds_left, LONGEST_WAIT)),
                    max_retries=0,
                    **body,
                )
                if response.choices:
                    return response
                raise ValueError("the reply is empty")
            except litellm.ContextWindowExceededError:
                raise CapReached("filled its context window") from None
            except Exception as error:  # litellm's errors share no base class.
                said = self._unless_bad_input(error)
                wait = _retry_after(error, default=2.0 ** (number - 1))
            if goes_on := number < TRIES and wait <= LONGEST_WAIT:
                time.sleep(wait)
            self._started += time.monotonic() - began
            if not goes_on:
                break
        raise MachineFault(f"The API of {self.name} keeps failing ({said}). Run again when it is back.")

    def _unless_bad_input(self, error: Exception) -> str:
        """What an error says, if another try may mend it."""
        status, said = getattr(error, "status_code", 500), without_secrets(str(error))
        said = " ".join(said.partition("Traceback")[0].split())[:300]
        # What a provider says of a key may quote a part of it, so that is never shown.
        if status in (401, 403) or (status in (400, 500) and re.search(r"(?i)api.?key|credentials", said)):
            variable = f"{self.name.partition('/')[0].upper()}_API_KEY" if "/" in self.name else "API key"
            raise BadInput(
                f"The key for {self.name} is missing, wrong or not allowed to use it. "
                f"Set the provider's {variable} in the environment, and run again."
            ) from None
        if status in (400, 402, 404, 405, 422):
            raise BadInput(
                f"The request to {self.name} was refused ({said}). "
                "Check the name (provider/model, as litellm spells it), the endpoint and the account."
            ) from None
        return said

    def _count(self, response: Any, messages: list[Message], reply: Message) -> None:
        usage = getattr(response, "usage", None)
        # Some servers report no usage.
        sent = getattr(usage, "prompt_tokens", 0) or len(json.dumps(messages)) // 3
        received = getattr(usage, "completion_tokens", 0) or len(json.dumps(reply)) // 3
        dollars = response._hidden_params.get("response_cost")
        if not dollars:
            self.price_assumed = True
            dollars = (sent * ASSUMED_PRICES[0] + received * ASSUMED_PRICES[1]) / 1e6
        self.steps += 1
        self.tokens += sent + received
        self.dollars += dollars


@cache
def _litellm() -> Any:
    """It takes seconds to import, and would fetch tables and read a `.env` file while doing so."""
    for table in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS"):
        os.environ[f"LITELLM_LOCAL_{table}"] = "True"
    # Its debug log holds requests' headers.
    os.environ.update(LITELLM_MODE="PRODUCTION", LITELLM_LOG="CRITICAL")
    import litellm

    vars(litellm).update(telemetry=False, suppress_debug_info=True, disable_hf_tokenizer_download=True)
    return litellm


def _call(entry: dict[str, Any]) -> Call:
    arguments = None
    with suppress(ValueError, TypeError, RecursionError):
        arguments = json.loads(entry["function"]["arguments"])
    return Call(
        entry["id"], entry["function"]["name"] or "", arguments if isinstance(arguments, dict) else None
    )


def _retry_after(error: Exception, default: float) -> float:
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        return max(0.0, float(error.litellm_response_headers["retry-after"]))  # type: ignore[attr-defined]
    return default


def without_secrets(text: str) -> str:
    """Hides the environment's keys and tokens, and passwords in URLs."""
    return re.sub(r"(?<=://)[^/\s:@]*:[^/\s@]+@", "[hidden]@", _without_keys(text))


def _without_keys(text: str) -> str:
    for name, value in os.environ.items():
        if re.search(r"(?:KEY|TOKEN|SECRET|PASSWORD)$|BEARER", name.upper()) and len(value.strip()) >= 12:
            text = text.replace(value.strip(), "[hidden]")
    return text
