"""What people wrote about a pull request: the raw material of its instruction."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    # True when the text may have been edited after work on the fix began.
    edited_later: bool = False


@dataclass(frozen=True)
class PullText:
    # The landing commit's whole message, then those of the PR's own commits, oldest first.
    messages: list[str]
    # These come from a forge, and stay empty with git alone.
    title: str = ""
    body: str = ""
    issues: list[Issue] = field(default_factory=list)
    # The lines of these texts that are also in the repository's issue and PR templates.
    template: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "PullText":
        return cls(**{**data, "issues": [Issue(**issue) for issue in data["issues"]]})
