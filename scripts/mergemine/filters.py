"""The checks that need no test run."""

import re
from typing import Any

from . import ecosystems
from .errors import Rejection
from .history.change import Change, versions
from .history.git import ABSENT, Git
from .history.text import PullText

_LITE_REFERENCES = re.compile(r"https?://|!\[|<img\b|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|#\d+")
_CHECKS_MESSAGE = re.compile(
    rb"^\+.*(?:match=|assertRaisesRegex|assertRaisesMessage|str\(\w+\.value\))", re.M
)


def check(change: Change, text: PullText, git: Git, settings: dict[str, Any]) -> None:
    files = len({*change.source, *change.tests, *change.other})
    if (most := settings["max_files_per_pr"]) and files > most:
        raise Rejection("too_many_files", f"It changes {files} files, and max_files_per_pr is {most}.")
    if settings["require_new_test_funcs"] and not _adds_test_function(change, git):
        raise Rejection("no_new_test_function", "It adds no test function, as require_new_test_funcs asks.")
    if settings["min_problem_statement_words"] or settings["lite_filter"]:
        from .task.instruction import raw_statement

        # Stripping only shortens it, so this spares the test runs; `assemble` counts what remains.
        statement = raw_statement(text)
        check_words(len(statement.split()), settings["min_problem_statement_words"])
        if settings["lite_filter"] and (problem := _not_lite(change, statement, git)):
            raise Rejection("lite_filter", f"It fails SWE-bench Lite's criteria: {problem}.")


def check_words(words: int, least: int) -> None:
    if words < least:
        raise Rejection(
            "short_statement", f"Its problem statement has {words} words, and a task needs at least {least}."
        )


def _adds_test_function(change: Change, git: Git) -> bool:
    ecosystem = ecosystems.load(change.language)
    return any(ecosystem.adds_test_function(old, new) for _, old, new in versions(git, change.tests))


def _not_lite(change: Change, statement: str, git: Git) -> str | None:
    def diff(paths: list[str], after: str) -> bytes:
        return git("diff-tree", "-p", "--no-renames", change.base, after, "--", *paths[:500])

    if len(change.source) > 1:
        return "the fix edits more than one file"
    if ABSENT in change.source[0][1:3]:
        return "the fix creates or removes a file"
    if diff([change.source[0].path], change.fixed(git)).count(b"\n@@ ") > 3:
        return "the fix has more than three hunks"
    if len(statement.split()) < 40:
        return "the statement has fewer than 40 words"
    # A landing commit names its own PR on its first lines.
    if _LITE_REFERENCES.search(re.sub(r"Merge pull request #\d+|\(#\d+\)", "", statement)):
        return "the statement has an image, a link, or a reference to a commit, PR or issue"
    if _CHECKS_MESSAGE.search(diff([edit.path for edit in change.tests], change.merged)):
        return "its tests check an error message"
    return None
