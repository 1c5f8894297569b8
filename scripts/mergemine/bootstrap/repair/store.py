"""One repository's folder under `envs/`: the model's recipes, its failures, its transcripts and its bill."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...errors import BadInput
from ...files import locked, read_json, to_json, write_file
from ...paths import ENVS

Record = dict[str, Any]


class Store:
    def __init__(self, repo_id: str) -> None:
        self.folder = ENVS / f"{repo_id}__repairs"
        # Held for a whole conversation, so that the next job finds its recipe and need not ask.
        self.lock = self.folder / ".lock"

    def records(self) -> list[Record]:
        """One for each conversation that came to an end, the oldest first."""
        found: list[Record] = _load(self.folder / "repairs.json", [])
        return found

    def add(self, record: Record) -> None:
        write_file(self.folder / "repairs.json", to_json([*self.records(), record]))

    def transcript(self, pr: int) -> Path:
        return self.folder / f"{pr}.jsonl"

    def transcribe(self, pr: int, entry: dict[str, Any]) -> None:
        with self.transcript(pr).open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def spent(self) -> dict[str, float]:
        found: dict[str, float] = _load(self.folder / "spent.json", {})
        return found

    def charge(self, more: dict[str, float]) -> None:
        with locked(self.folder / ".spent.lock"):
            write_file(self.folder / "spent.json", to_json(_sum([self.spent(), more])))


def spent_on(repo_ids: Iterable[str]) -> dict[str, float]:
    """What the model has cost for these repositories, in this run and in those that it carries on."""
    nothing = dict.fromkeys(("steps", "tokens", "seconds", "dollars", "steps_at_assumed_price"), 0.0)
    return _sum([nothing, *(Store(repo_id).spent() for repo_id in sorted(set(repo_ids)))])


def _sum(amounts: list[dict[str, float]]) -> dict[str, float]:
    total: Counter[str] = Counter()
    for amount in amounts:
        total.update(amount)
    return {name: int(value) if value == int(value) else round(value, 6) for name, value in total.items()}


def _load(path: Path, default: Any) -> Any:
    try:
        return read_json(path) if path.exists() else default
    except ValueError as error:
        raise BadInput(f"{path} is not valid JSON ({error}). Mend or delete it.") from error
