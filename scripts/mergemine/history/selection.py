"""Which pull requests the settings ask for, and what each of them changes."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from .. import ecosystems
from ..errors import Rejection
from ..verifier.globs import Globs
from .change import MOST_CHANGED_FILES, OTHER, Change, Edit, split
from .git import Git, Tree
from .pulls import Pull


def merged_at(pull: Pull) -> str:
    return datetime.fromtimestamp(pull.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day_of(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).date().isoformat()


def in_period(time: int, settings: dict[str, Any]) -> bool:
    return (settings["since"] or "") <= day_of(time) <= (settings["until"] or "9999")


def select(times: dict[int, int], numbers: list[int], settings: dict[str, Any]) -> list[int]:
    """`times` says when each PR was merged, newest first."""
    wanted = set(numbers) or times
    chosen = [number for number, time in times.items() if number in wanted and in_period(time, settings)]
    return chosen[: settings["limit"]]


def change_of(pull: Pull, edits: list[Edit], git: Git, recipe: dict[str, Any], usual: str | None) -> Change:
    """A PR's change, if it has both a fix and tests. `usual` is the language of most of the repository."""
    if pull.sync:
        raise Rejection("branch_sync", pull.sync)
    if len(edits) > MOST_CHANGED_FILES:
        raise Rejection("too_large", f"It changes more than {MOST_CHANGED_FILES:,} files.")
    language = recipe.get("language") or ecosystems.language_of([edit.path for edit in edits]) or usual
    if not language:
        raise Rejection("unsupported_language", f"It has no code in {', '.join(ecosystems.LANGUAGES)}.")
    ecosystem = ecosystems.load(language)
    shipped = [f"!{pattern}" for pattern in recipe.get("source_paths", [])]
    test_paths = [
        *ecosystem.test_paths(edits, Tree(git, pull.merged.oid)),
        *recipe.get("test_paths", []),
        *shipped,
    ]
    source, tests, other = split(edits, _globs(*test_paths), _globs(*OTHER, *ecosystem.other, *shipped))
    change = Change(pull.base, pull.merged.oid, merged_at(pull), language, test_paths, source, tests, other)
    change = change.with_inline_tests(git)
    if not change.tests:
        raise Rejection("no_test_change", "It changes no test.")
    if not change.source:
        raise Rejection("no_source_change", "It changes no source file.")
    return change


@cache
def _globs(*patterns: str) -> Globs:
    return Globs(patterns)
