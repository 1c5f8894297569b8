"""Choose a task's problem statement, clean it, and add what its tests need."""

import re
from dataclasses import dataclass, replace

from mergemine.ecosystems.needs import Need
from mergemine.history.text import PullText
from mergemine.task.evidence import Evidence
from mergemine.task.instruction.render import render
from mergemine.task.instruction.secrets import Secrets, squeeze
from mergemine.task.instruction.sources import Section, Statement, statements
from mergemine.task.instruction.strip import strip_leaks
from mergemine.task.instruction.tidy import tidy, without_empty_sections


@dataclass(frozen=True)
class Instruction:
    markdown: str
    # "issue", "pull_request" or "commits".
    source: str
    # Of the problem statement alone, after the strip.
    words: int
    # What "Interface" states.
    names: list[str]
    edited_later: bool


def write_instruction(text: PullText, evidence: Evidence, needs: list[Need]) -> Instruction:
    statement = _choose(text, Secrets(evidence))
    said = squeeze(statement.text)
    stated = [need for need in dict.fromkeys(needs) if need.kind != "message" or not _says(said, need.name)]
    return Instruction(
        markdown=render(statement, stated),
        source=statement.source,
        words=_words(statement),
        names=list(dict.fromkeys(need.name for need in stated)),
        edited_later=statement.edited_later,
    )


def _choose(text: PullText, secrets: Secrets) -> Statement:
    """The first source with something left to say."""
    cleaned = (_clean(statement, secrets, set(text.template)) for statement in statements(text))
    for statement in cleaned:
        if _words(statement):
            break
    # Where there is only a title, the explanation is often in the next source.
    for other in cleaned:
        if any(section.body for section in statement.sections):
            break
        if _words(other) > 2 * _words(statement):
            statement = other
    return statement


def _clean(statement: Statement, secrets: Secrets, template: set[str]) -> Statement:
    is_issue = statement.source == "issue"
    sections = [
        Section(
            squeeze(strip_leaks(squeeze(section.title), secrets)),
            without_empty_sections(strip_leaks(tidy(section.body, template, is_issue=is_issue), secrets)),
        )
        for section in statement.sections
    ]
    return replace(statement, sections=sections)


def _says(statement: str, message: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(message)}(?!\w)", statement))


def _words(statement: Statement) -> int:
    return sum(any(map(str.isalnum, word)) for word in statement.text.split() if not word.startswith("```"))
