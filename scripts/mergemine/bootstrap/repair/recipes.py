"""Finds a model's recipe for one PR: first among those in the store, then by asking."""

from contextlib import suppress
from typing import Any

from ...files import digest, locked, to_json
from ..attempt import Attempt
from ..subject import Subject
from .agent import Agent, Ended, RunCapReached
from .bench import Bench
from .proposal import Refusal, carried_over, difference
from .store import Record, Store


def find_recipe(
    subject: Subject, failed: Attempt, repo_id: str, pull: dict[str, Any], settings: dict[str, Any]
) -> tuple[Attempt | None, Record]:
    """The accepted attempt, if any, and the record of the conversation that decided it."""
    bench, store, pr = Bench(subject, pull["repo"], failed), Store(repo_id), pull["pr"]
    # Another model, other caps or another recipe of the user's is worth another try.
    asked = [settings[name] for name in ("llm", "llm_max_steps", "llm_max_seconds", "llm_max_dollars")]
    question = digest({subject.change.merged: to_json([asked, subject.given])})[:16]
    tried: list[Record] = []
    while True:
        for record in _untried(store, subject, pr, tried):
            tried.append(record["changes"])
            with suppress(Refusal):
                bench.build(carried_over(bench.start, record["changes"], subject.given))
                return bench.attempt, record
        # Back to the failure that the model is to be shown.
        bench.clear()
        bench.attempt = failed
        with locked(store.lock):
            if _untried(store, subject, pr, tried):
                continue
            for record in store.records():
                if record["question"] == question:
                    return None, record if "ended" in record else {**record, "ended": _STALE}
            record = {"pr": pr, "language": subject.change.language, "model": settings["llm"]}
            record |= {"question": question, "transcript": str(store.transcript(pr))}
            agent = Agent(bench, store, pr, settings)
            try:
                agent.work()
            except (Ended, RunCapReached) as ending:
                bench.clear()
                record |= {"ended": str(ending), "spent": agent.charged}
                if isinstance(ending, Ended):
                    store.add(record)
                return None, record
            record |= {"changes": difference(bench.start, bench.attempt.recipe), "spent": agent.charged}
            store.add(record)
            return bench.attempt, record


_STALE = "wrote a recipe that no longer works; delete its entry in repairs.json to ask again"


def _untried(store: Store, subject: Subject, pr: int, tried: list[Record]) -> list[Record]:
    """The PR's own recipe comes first and then the oldest, so every run picks the same."""
    records = [r for r in store.records() if "changes" in r and r["language"] == subject.change.language]
    return sorted((r for r in records if r["changes"] not in tried), key=lambda r: r["pr"] != pr)
