"""What is kept of a forge's replies, in one shape for all forges. Times are seconds since the epoch."""

from datetime import datetime
from typing import NamedTuple, Protocol, TypedDict


class Merged(TypedDict):
    number: int
    title: str
    body: str
    draft: bool
    branch: str
    created: int
    # 0 where the forge has lost it.
    merged: int
    updated: int
    # The commit that the branch moved to; empty where the forge has lost it.
    landing: str
    # The PR's last commit, as its author pushed it.
    head: str
    # The squash commit, where the forge names one.
    squash: str


class OwnCommit(TypedDict):
    oid: str
    authored: int
    subject: str
    # True for merges and empty commits, which a rebase leaves out.
    droppable: bool


class Details(TypedDict):
    # Oldest first, and only the last of them unless `complete`.
    commits: list[OwnCommit]
    complete: bool
    # The repository's own issues that the forge says it closes.
    closes: list[int]


class IssueHistory(TypedDict):
    """The versions that the forge still has, oldest first, each with the time from which it stood."""

    titles: list[tuple[int, str]]
    bodies: list[tuple[int, str]]


class Page(NamedTuple):
    pulls: list[Merged]
    # Empty on the last page.
    next: str


class Reader(Protocol):
    """Each method that takes numbers answers for as many of the first as suit one batch."""

    def page(self, cursor: str) -> Page:
        """Merged PRs, the most recently updated first."""

    def pulls(self, numbers: list[int]) -> dict[int, Merged | None]: ...

    def details(self, numbers: list[int]) -> dict[int, Details | None]: ...

    def issues(self, numbers: list[int]) -> dict[int, IssueHistory | None]: ...


def seconds(timestamp: str | None) -> int:
    return int(datetime.fromisoformat(timestamp).timestamp()) if timestamp else 0


def subject_of(message: str | None) -> str:
    return (message or "").strip().partition("\n")[0].strip()
