"""Splits the change between two commits as mining does."""

from datetime import datetime
from typing import Any

from ..history.change import Change, list_edits
from ..history.git import Git
from ..history.graph import Commit
from ..history.pulls import Pull
from ..history.selection import change_of


def change_between(
    git: Git, base: str, merged: str, merged_at: datetime, recipe: dict[str, Any], usual: str | None
) -> Change:
    time = int(merged_at.timestamp())
    pull = Pull(0, base, Commit(merged, [base], time, time, "", "", 0), [], time)
    return change_of(pull, list_edits(git, [(base, merged)])[0], git, recipe, usual)
