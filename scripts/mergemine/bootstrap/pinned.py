"""What the search decided for a pull request, written down so that a later run can decide the same."""

from dataclasses import replace
from typing import Any

from ..errors import BadInput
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
        "answers": dict(subject.workshop.answers),
        "lock": vars(lock),
        "common_packages": subject.workshop.common_packages,
    }


def restore(subject: Subject, pinned: dict[str, Any]) -> tuple[Recipe, Lock, list[str]]:
    """Sets the subject back to how it was. Gives its recipe, its lock and the tests that were left out."""
    platforms = {package["file"].partition("/")[0] for package in pinned["common_packages"]["tools"]}
    if other := platforms - {"noarch", subject.workshop.platform}:
        raise BadInput(
            f"It is locked for {min(other)}, and this sandbox is {subject.workshop.platform}. "
            "Reproduce it on a machine of that kind."
        )
    subject.workshop.pinned_answers = pinned["answers"]
    subject.given = pinned["given"]
    subject.release = Release(*pinned["release"])
    subject.workshop.common_packages = pinned["common_packages"]
    # Its script may be a stranger's, so it is not lent the shared download cache.
    lock = replace(Lock(**pinned["lock"]), runs_code=True)
    return Recipe(**pinned["recipe"]), lock, pinned["left_out"]
