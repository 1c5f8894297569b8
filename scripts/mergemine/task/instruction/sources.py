"""The texts that a problem statement can come from, best first."""

from collections.abc import Iterator
from dataclasses import dataclass

from mergemine.history.text import PullText
from mergemine.task.instruction.commits import read_commits


@dataclass(frozen=True)
class Section:
    title: str
    body: str


@dataclass(frozen=True)
class Statement:
    source: str
    sections: list[Section]
    edited_later: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(
            part for section in self.sections for part in (section.title, section.body) if part
        )


def statements(text: PullText) -> Iterator[Statement]:
    if text.issues:
        sections = [Section(issue.title, issue.body) for issue in text.issues]
        yield Statement("issue", sections, any(issue.edited_later for issue in text.issues))
    if text.title or text.body:
        yield Statement("pull_request", [Section(text.title, text.body)])
    yield Statement("commits", [Section(*read_commits(text.messages))])


def raw_statement(text: PullText) -> str:
    """The preferred source's text, with its links and references still in it."""
    return next(statements(text)).text
