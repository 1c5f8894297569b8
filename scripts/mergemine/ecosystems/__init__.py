"""One module per language: which files are tests, and how a recipe becomes a lock and a test run."""

from __future__ import annotations

import importlib
from abc import ABC, abstractmethod
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..bootstrap.attempt import Attempt
    from ..bootstrap.lock import Lock
    from ..bootstrap.recipe import Recipe
    from ..bootstrap.subject import Subject
    from ..bootstrap.workshop import Workshop
    from ..history.change import Edit, InlineTests
    from ..history.git import Tree
    from ..task.evidence import Evidence
    from ..verifier.results import Run
    from ..verifier.spec import Spec
    from .needs import Need

# Each language's module, whose `Language` serves it, and the endings of its code files.
LANGUAGES = {
    "python": (".py", ".pyx"),
    "go": (".go",),
    "java": (".java",),
    "node": (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"),
    # Only a recipe chooses it.
    "custom": (),
    "rust": (".rs",),
}


class Ecosystem(ABC):
    # Globs for this language's manifests and lock files: kept in the gold patch, and no part of the fix.
    other: tuple[str, ...] = ()
    # Where tests share files with the code.
    inline: InlineTests | None = None

    @abstractmethod
    def test_paths(self, edits: list[Edit], merged: Tree) -> list[str]:
        """Globs for tests and what travels with them. Called for every PR, so seldom read the tree."""

    @abstractmethod
    def adds_test_function(self, before: bytes, after: bytes) -> bool:
        """For `require_new_test_funcs`."""

    @abstractmethod
    def recipe(self, subject: Subject) -> Recipe:
        """What the merged commit's manifests ask for."""

    @abstractmethod
    def amend(self, subject: Subject, attempt: Attempt) -> list[Recipe]:
        """Recipes that may do better than an attempt that had a flaw, the likeliest first."""

    @abstractmethod
    def lock(self, subject: Subject, recipe: Recipe) -> Lock:
        """Resolves a recipe as of the PR's date, or raises BuildFailure."""

    @abstractmethod
    def spec(self, subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
        """How to install the project, and which tests to run. The PR's own test files are added to it."""

    @abstractmethod
    def changed_tests(self, subject: Subject, run: Run) -> set[str]:
        """The tests of a run that the PR adds or changes, as far as their text shows."""

    @abstractmethod
    def default_indexes(self, workshop: Workshop) -> str:
        """Text with the URLs that this language's own tool downloads from when nothing is configured."""

    @abstractmethod
    def needs(self, evidence: Evidence) -> list[Need]:
        """The new names and messages that the listed tests depend on."""


@cache
def load(language: str) -> Ecosystem:
    ecosystem: Ecosystem = importlib.import_module(f"{__name__}.{language}").Language()
    return ecosystem


def language_of(paths: list[str]) -> str | None:
    """The language of most of these files. Tests count first, since they decide what has to run."""

    def weight(language: str) -> tuple[int, int]:
        own = [path.lower() for path in paths if path.endswith(LANGUAGES[language])]
        return sum("test" in path or "spec" in path for path in own), len(own)

    best = max(LANGUAGES, key=weight)
    return best if weight(best)[1] else None
