"""Looks for a recipe that works: the manifests' own, then those that its failures suggest."""

from dataclasses import replace

from .. import ecosystems
from .attempt import Attempt, try_recipe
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
