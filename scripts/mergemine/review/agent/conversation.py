"""One question to the model, with tools, within the review's time and money."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ...model import Message, Model
from ..repo_tools import TOOLS, RepoTools
from .options import Options
from .prompts import CUT_SHORT, WRAP_UP

T = TypeVar("T")

WORKERS = 6
MOST_STEPS = 12
MOST_CALLS = 12
TRIES = 3
# Characters of tool answers in one conversation.
MOST_READ = 150_000


class Unusable(Exception):
    """The model never gave an answer that can be read."""


class Session:
    def __init__(self, options: Options, tools: RepoTools) -> None:
        self.options, self.tools = options, tools
        self.model = Model(options.litellm_name, options.api_base)
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        """Unlike the model's own clock, this one runs on while the API is down."""
        return time.monotonic() - self._started

    @property
    def used(self) -> float:
        """The share of the time or of the money, whichever is larger."""
        return max(self.seconds / self.options.max_seconds, self.model.dollars / self.options.max_dollars)

    def ask(self, role: str, question: str, read: Callable[[list[Any], bool], T], hurry_at: float) -> T:
        """`read` gets a reply's JSON objects, and whether it is whole. It raises ValueError to ask again."""
        messages: list[Message] = [{"role": "system", "content": role}, {"role": "user", "content": question}]
        bad_replies = size = 0
        for step in range(1, MOST_STEPS + TRIES + 1):
            reply = self.model.ask(messages, TOOLS, **self.options.request)
            messages.append(reply.message)
            must_end = step >= MOST_STEPS or size > MOST_READ or self.used >= hurry_at
            for number, call in enumerate(reply.calls):
                answer = self.tools.answer(call) if number < MOST_CALLS else "Too many calls at once."
                messages.append(call.answer(answer))
                size += len(answer)
            if reply.calls and not must_end:
                continue
            problem, again = "it keeps calling tools", WRAP_UP
            if not reply.calls:
                try:
                    return read(list(json_objects(reply.text)), not reply.truncated)
                except ValueError as error:
                    problem = "its replies are cut short" if reply.truncated else str(error)
                    again = CUT_SHORT if reply.truncated else f"That is unusable: {error}. {WRAP_UP}"
            if (bad_replies := bad_replies + 1) == TRIES or (bad_replies > 1 and self.used >= 1):
                break
            messages.append({"role": "user", "content": again})
        raise Unusable(f"The model gave no usable answer: {problem}.")

    def in_parallel(self, jobs: Sequence[Callable[[], None]], start_by: float, end_by: float) -> None:
        """Both limits are shares of the whole. A job that is still waiting for the model is left behind."""
        waiting = iter(jobs)

        def work() -> None:
            while self.used < start_by and (job := next(waiting, None)):
                job()

        threads = [threading.Thread(target=work, daemon=True) for _ in jobs[:WORKERS]]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(0, end_by * self.options.max_seconds - self.seconds))


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """Amid words and fences. Of an object that was cut short, those inside it that are whole."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while (at := text.find("{", at)) >= 0:
        try:
            found, at = decoder.raw_decode(text, at)
            yield found
        except (ValueError, RecursionError):
            at += 1
