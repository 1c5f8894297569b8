"""What the search decided for a pull request, written down so that a later run can decide the same."""

from dataclasses import replace
from typing import Any

from ..history.archive import Release
from .lock import Lock
from .recipe import Recipe
from .subject import Subject


def record(subject: Subject, recipe: Recipe, lock: Lock) -> dict[str, Any]:
    """All that an attempt took from outside its two commits."""
    return {
        "given": subject.given,
        "recipe": vars(recipe),
        "release": list(subject.release),
        "lock": vars(lock),
        "common_packages": subject.workshop.common_packages,
    }


def restore(subject: Subject, pinned: dict[str, Any]) -> tuple[Recipe, Lock, list[str]]:
    """Sets the subject back to how it was. Gives its recipe, its lock and the tests that were left out."""
    subject.given = pinned["given"]
    subject.release = Release(*pinned["release"])
    subject.workshop.common_packages = pinned["common_packages"]
    # Its script may be a stranger's, so it is not lent the shared download cache.
    lock = replace(Lock(**pinned["lock"]), runs_code=True)
    return Recipe(**pinned["recipe"]), lock, pinned["left_out"]
