"""Lay out an instruction in Markdown, for any language."""

from itertools import groupby

from mergemine.ecosystems.needs import Need
from mergemine.task.instruction.blocks import fenced, longest_backticks
from mergemine.task.instruction.sources import Statement

_TASK = (
    "## Your task\n\n"
    "The repository is at `/workspace/repo`. Edit its source code to {goal}, and keep everything else "
    "working. Hidden tests will check the result, and they replace any test files of the same name."
)
_RESOLVE = "resolve the issue above"
_MAKE = "make the change described above"
_NAMES = "The hidden tests rely on these names, which are new or changed. Provide them exactly as written."
_DEPRECATED = "A deprecated name still works, but looking it up gives a deprecation warning that names it."
_MESSAGES = (
    "The hidden tests rely on this exact text, which may be part of a longer string. "
    "Braces and `%` fields stand for values."
)


def render(statement: Statement, needs: list[Need]) -> str:
    parts = []
    for section in statement.sections:
        parts += [section.title and f"# {section.title}", section.body]
    parts.append(_TASK.format(goal=_RESOLVE if statement.source == "issue" else _MAKE))
    if needs:
        parts.append("## Interface")
    if names := [need for need in needs if need.kind != "message"]:
        parts += [_NAMES, _DEPRECATED * any(need.kind == "deprecated name" for need in names)]
        for path, group in groupby(sorted(names, key=lambda need: need.path), lambda need: need.path):
            parts += [f"In {_code(path)}:", "\n".join(map(_name, group))]
    if messages := [need.name for need in needs if need.kind == "message"]:
        parts += [_MESSAGES, fenced("\n".join(map(_visible, messages)), "text")]
    return "\n\n".join(filter(None, parts)) + "\n"


def _name(need: Need) -> str:
    return f"- {need.kind} {_code(need.name)}" + (f": {_code(need.signature)}" if need.signature else "")


def _code(text: str) -> str:
    ticks = "`" * (longest_backticks(text) + 1)
    padding = " " * (len(ticks) > 1)
    return f"{ticks}{padding}{_visible(text)}{padding}{ticks}"


def _visible(text: str) -> str:
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
