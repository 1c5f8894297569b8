"""The pull request that an environment is being made for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..history.archive import Release, archive, last_release
from ..history.change import Change
from ..history.git import Git, Tree
from .workshop import Workshop


@dataclass(eq=False)
class Subject:
    git: Git
    change: Change
    workshop: Workshop
    # The fields of the user's recipe for this repository.
    given: dict[str, Any]
    whole_suite: bool
    timeout: float

    @property
    def date(self) -> str:
        return self.change.merged_at[:10]

    @cached_property
    def base(self) -> Tree:
        return Tree(self.git, self.change.base)

    @cached_property
    def merged(self) -> Tree:
        return Tree(self.git, self.change.merged)

    @cached_property
    def base_archive(self) -> bytes:
        return archive(self.base)

    @cached_property
    def release(self) -> Release:
        return last_release(self.base)

    @cached_property
    def gold(self) -> bytes:
        return self.change.gold_patch(self.git)
