"""Looks for a recipe that works: the manifests' own, those that its failures suggest, then a model's."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import ecosystems
from ..files import read_json
from .attempt import Attempt, try_recipe
from .repair import setting
from .subject import Subject

MOST_ATTEMPTS = 7


def search(subject: Subject) -> list[Attempt]:
    """Every attempt made, the best first. Only that one's project layer is kept."""
    ecosystem = ecosystems.load(subject.change.language)
    queue = [ecosystem.recipe(subject)]
    attempts: list[Attempt] = []
    while queue and len(attempts) < MOST_ATTEMPTS:
        recipe = replace(queue.pop(0), **subject.given)
        if any(recipe == earlier.recipe for earlier in attempts):
            continue
        attempts.append(attempt := try_recipe(subject, recipe))
        if attempt.flawless:
            break
        # Guesses that waited in the queue are for an environment that does not work at all.
        queue = [*ecosystem.amend(subject, attempt), *([] if attempt.works else queue)]
    attempts.sort(key=lambda attempt: attempt.merit, reverse=True)
    for loser in attempts[1:]:
        if loser.environment:
            subject.workshop.sandbox.discard(loser.environment)
    return attempts


def repair(folder: Path, subject: Subject, attempts: list[Attempt]) -> tuple[list[Attempt], dict[str, Any]]:
    """The attempts with a model's first, if it has one that works; and its record, empty with no model."""
    if not (settings := setting.current()):
        return attempts, {}
    from .repair.recipes import find_recipe

    pull = read_json(folder / "pull.json")
    repaired, record = find_recipe(subject, attempts[0], folder.parent.name, pull, settings)
    return [repaired, *attempts] if repaired else attempts, record
