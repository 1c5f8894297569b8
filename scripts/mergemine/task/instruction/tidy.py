"""Drop what templates and tools add to a text, and reflow its prose. Code stays as it was written."""

import re
from collections.abc import Container, Iterator
from itertools import groupby

from mergemine.task.instruction import boilerplate
from mergemine.task.instruction.blocks import ITEM, Block, blocks, closed
from mergemine.task.instruction.comments import without_comments

_HEADING = re.compile(r"(#{1,6}) +(\S.*)|\*\*([^*]{1,80})\*\*:?(?: \([^()]{1,40}\))?$")
_CHECKBOX = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,3}\.) +\[ ?[xX]? ?\]|\[[ xX]\] )")
_CODE_LIKE = re.compile(r"[ \t]|.*(?:[{};]$| = )|(?:def|class|import|from \S+ import|func|fn) |[@|>#<+-]|===")
# A line whose next word would have passed this column was broken by an editor, not by its author.
_WRAPPED = 66


def tidy(text: str, template: Container[str] = (), *, is_issue: bool = True) -> str:
    """`template` holds the lines of the repository's own templates."""
    text = without_comments(text.replace("\r\n", "\n").replace("\0", ""))
    sections: list[list[str]] = [[]]
    skipping, name = 0, ""
    for block in _headings_apart(text):
        line = boilerplate.without_markup(block.text).rstrip() if block.kind == "prose" else ""
        if heading := _HEADING.fullmatch(line):
            level, name = len(heading[1] or "#######"), _name(heading)
            if not skipping or level <= skipping:
                is_proof = not is_issue and boilerplate.PROOF.fullmatch(name)
                skipping = level if is_proof or boilerplate.ANSWER.fullmatch(name) else 0
            if not skipping and not boilerplate.FORM.fullmatch(name) and not boilerplate.LINE.match(name):
                # The first two levels are the instruction's own.
                sections += [["#" * (3 - level) + line], []]
        elif skipping or block.kind == "blank":
            continue
        elif block.kind == "prose":
            sections[-1] += _paragraph(block.text, template, bool(boilerplate.DEMANDS.fullmatch(name)))
            sections[-1].append("")
        elif not _is_unfilled(block.text):
            sections[-1] += [closed(block.text), ""]
    for lines in sections[::2]:
        # A template's label with nothing after it.
        while lines and (not lines[-1] or lines[-1].strip() in template):
            lines.pop()
    paragraphs = ("\n".join(group) for lines in sections for said, group in groupby(lines, bool) if said)
    return "\n\n".join(paragraphs)


def without_empty_sections(text: str) -> str:
    """Drop headings with nothing under them, and the blank lines that removals leave."""
    kept: list[Block] = []
    next_level = 0
    for block in reversed([block for block in blocks(text) if block.kind != "blank"]):
        heading = _HEADING.fullmatch(block.text.rstrip()) if block.kind == "prose" else None
        level = len(heading[1] or "#######") if heading else 8
        if level < next_level or not heading:
            kept.append(block)
            next_level = level
    return "\n\n".join(
        closed(block.text) if block.kind == "code" else block.text.rstrip() for block in reversed(kept)
    )


def _headings_apart(text: str) -> Iterator[Block]:
    for block in blocks(text):
        if block.kind != "prose":
            yield block
            continue
        for is_heading, lines in groupby(
            block.text.split("\n"), lambda line: bool(_HEADING.match(line.rstrip()))
        ):
            yield from (Block("prose", part) for part in (lines if is_heading else ["\n".join(lines)]))


def _name(heading: re.Match[str]) -> str:
    """Less its emoji, emphasis and any "(if applicable)"."""
    words = re.sub(r"\((?!s\))[^()]*+\)|:\w++:", "", (heading[2] or heading[3])[:200])
    return " ".join(re.findall(r"[^\W_][\w()/'-]*", words))


def _is_unfilled(code: str) -> bool:
    """A fenced block that is empty, a checklist, or a release note of "NONE"."""
    first, *rest = (line.strip() for line in code.split("\n"))
    said = [line for line in rest if line.strip("`~")]
    if first.startswith("```release-note"):
        return all(map(boilerplate.LINE.match, said)) or said == ["NONE"]
    is_form = len(said) > 1 and all(map(_CHECKBOX.match, said)) and boilerplate.CHOICE.search(said[0])
    return first.startswith(("```", "~~~")) and bool(is_form or not said)


def _paragraph(prose: str, template: Container[str], keep_checklist: bool) -> list[str]:
    """With each wrapped sentence or list item on one line."""
    lines: list[list[str]] = []
    in_checkbox = False
    for written in prose.split("\n"):
        line = boilerplate.without_markup(written).rstrip()
        box = _CHECKBOX.match(line)
        if box and keep_checklist and written.strip() not in template:
            line, box = f"- {line[box.end() :].strip()}", None
        in_checkbox = bool(box) or (in_checkbox and line.startswith((" ", "\t")))
        if not line or in_checkbox or boilerplate.LINE.match(line.lstrip()) or _is_prompt(written, template):
            continue
        if lines and _continues(lines[-1], line):
            lines[-1].append(line.lstrip())
        else:
            lines.append([line])
    return list(map(" ".join, lines))


def _is_prompt(line: str, template: Container[str]) -> bool:
    """A template's short labels and its questions stay, since the answers lean on them."""
    is_label = line.rstrip("*_ ").endswith((":", "?")) and len(line.split()) <= 12 and not ITEM.match(line)
    return line.strip() in template and not is_label


def _continues(previous: list[str], line: str) -> bool:
    if ITEM.match(line):
        return False
    wrapped = len(previous[-1]) + 1 + len(line.partition(" ")[0]) > _WRAPPED
    if ITEM.match(previous[0]):
        return line.startswith(" ") or (wrapped and line[0].islower())
    if not wrapped or _CODE_LIKE.match(previous[-1]) or _CODE_LIKE.match(line):
        return False
    # A capital after a line with no full stop starts another item of an unmarked list.
    return previous[-1][-1] in ".,;!?" or not re.match(r"[A-Z][a-z]+\b", line)
