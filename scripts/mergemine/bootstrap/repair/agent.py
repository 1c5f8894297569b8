"""One conversation: the model looks around and tries recipes until one is accepted or a cap is reached."""

from typing import Any

from ...errors import BadInput, MachineFault
from ...files import read_json, write_file
from ...model import Call, CapReached, Message, Model, without_secrets
from ...paths import CANDIDATES
from .bench import Bench
from .prompt import SYSTEM, TOOLS
from .proposal import Refusal, proposed
from .setting import OUTAGE
from .store import Store, spent_on

COMMAND_TIMEOUT = 180
MOST_CALLS = 8
MOST_NONSENSE = 3
_USAGE = 'Call one tool: shell {"command": ...}, try_recipe {"recipe": {...}} or give_up {"reason": ...}.'


class Ended(Exception):
    """The model found no recipe. The message completes "The model ..."."""


class RunCapReached(Exception):
    """It says nothing about this PR, so it is not remembered."""


class Agent:
    def __init__(self, bench: Bench, store: Store, pr: int, settings: dict[str, Any]) -> None:
        self.bench, self.store, self.pr, self.settings = bench, store, pr, settings
        caps = {name: settings[f"llm_{name}"] for name in ("max_steps", "max_seconds", "max_dollars")}
        self.model = Model(settings["llm"], settings["llm_endpoint"], **caps)
        self.repo_ids = {candidate["repo_id"] for candidate in read_json(CANDIDATES)["candidates"]}
        self.messages: list[Message] = []
        self.charged: dict[str, float] = {}

    def work(self) -> None:
        """Returns when the bench's attempt is an accepted one."""
        self._check_run()
        self._say({"role": "system", "content": SYSTEM})
        given = ", ".join(self.bench.subject.given)
        fixed = f" The user has fixed these fields: {given}." if given else ""
        opening = f"The change is from {self.bench.subject.date}.{fixed}\n{self.bench.report()}"
        self._say({"role": "user", "content": opening})
        nonsense = 0
        try:
            while nonsense < MOST_NONSENSE:
                calls = self._ask()
                nonsense = 0 if any(map(_argument, calls)) else nonsense + 1
                for number, call in enumerate(calls):
                    if number >= MOST_CALLS or self.model.seconds_left <= 0:
                        self._say(call.answer("Not run: too many calls at once, or no time is left."))
                    elif self._perform(call):
                        return
                if not calls:
                    self._say({"role": "user", "content": _USAGE})
            raise Ended(f"made no usable tool call in {MOST_NONSENSE} steps running")
        except CapReached as cap:
            raise Ended(str(cap)) from cap
        finally:
            self._charge()

    def _ask(self) -> list[Call]:
        self._check_run()
        try:
            reply = self.model.ask(self.messages, TOOLS)
        except (BadInput, MachineFault) as error:
            if not self.model.steps:
                write_file(OUTAGE, str(error).encode(errors="replace"))
            raise
        self._charge()
        self._say(reply.message)
        return reply.calls

    def _perform(self, call: Call) -> bool:
        """Whether the call delivered a recipe."""
        argument, answer = _argument(call), _USAGE
        if argument and call.name == "give_up":
            reason = "".join(filter(str.isprintable, " ".join(argument.split())))[:300]
            raise Ended(f"gave up ({reason})")
        if argument and call.name == "shell":
            answer = self.bench.shell(argument, max(1, min(COMMAND_TIMEOUT, self.model.seconds_left)))
        elif argument:
            try:
                self.bench.build(proposed(self.bench.attempt.recipe, argument, self.bench.subject.given))
            except Refusal as refusal:
                answer = f"Not accepted. {without_secrets(str(refusal))}"
            else:
                self._say(call.answer("Accepted."))
                return True
        self._say(call.answer(answer))
        return False

    def _say(self, message: Message) -> None:
        self.messages.append(message)
        self.store.transcribe(self.pr, message)

    def _check_run(self) -> None:
        if self.model.steps:
            self._charge()
        spent = spent_on(self.repo_ids)
        for unit in ("steps", "seconds", "dollars"):
            if spent[unit] >= (cap := self.settings[name := f"llm_run_max_{unit}"]):
                raise RunCapReached(f"was stopped by {name}={cap:g}; raise that to carry on")
        if OUTAGE.exists():
            raise MachineFault(OUTAGE.read_text())

    def _charge(self) -> None:
        """After every step, so that other jobs see it and a kill loses none of it."""
        model = self.model
        used = {
            "steps": model.steps,
            "tokens": model.tokens,
            "seconds": round(model.seconds),
            "dollars": model.dollars,
            "steps_at_assumed_price": model.steps * model.price_assumed,
        }
        self.store.charge({name: amount - self.charged.get(name, 0) for name, amount in used.items()})
        self.charged = used


def _argument(call: Call) -> Any:
    """A tool's one argument, or None when the call makes no sense."""
    expected = {"shell": ("command", str), "try_recipe": ("recipe", dict), "give_up": ("reason", str)}
    name, kind = expected.get(call.name, ("", str))
    value = (call.arguments or {}).get(name)
    return value if name and isinstance(value, kind) else None
