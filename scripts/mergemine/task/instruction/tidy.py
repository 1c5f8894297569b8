"""Drop what templates and tools add to a text, and reflow its prose. Code stays as it was written."""

import re
from collections.abc import Container, Iterator
from itertools import groupby

from mergemine.task.instruction import boilerplate
from mergemine.task.instruction.blocks import ITEM, Block, blocks, closed

_HEADING = re.compile(r"(#{1,6}) +(\S.*)|\*\*([^*]{1,80})\*\*:?$")
_CHECKBOX = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,3}\.) +\[ ?[xX]? ?\]|\[[ xX]\] )")
_COMMENT_OR_SPAN = re.compile(r"`[^`\n]{1,200}+`|<!--")
_CODE_LIKE = re.compile(r"[ \t]|.*(?:[{};]$| = )|(?:def|class|import|from \S+ import|func|fn) |[@|>#<+-]|===")
# A line whose next word would have passed this column was broken by an editor, not by its author.
_WRAPPED = 66


def tidy(text: str, template: Container[str] = ()) -> str:
    """`template` holds the lines of the repository's own templates."""
    text = _without_comments(text.replace("\r\n", "\n").replace("\0", ""))
    parts: list[str] = []
    skipping, name = 0, ""
    for block in _headings_apart(text):
        if heading := block.kind == "prose" and _HEADING.fullmatch(
            boilerplate.without_markup(block.text).rstrip()
        ):
            level = len(heading[1] or "#######")
            name = _name(heading)
            if not skipping or level <= skipping:
                skipping = level if boilerplate.ANSWER.fullmatch(name) else 0
            if not skipping and not boilerplate.FORM.fullmatch(name) and not boilerplate.LINE.match(name):
                # The first two levels are the instruction's own.
                parts.append("#" * (3 - level) + heading[0])
        elif skipping or block.kind == "blank":
            continue
        elif block.kind == "prose":
            parts.append(_paragraph(block.text, template, bool(boilerplate.DEMANDS.fullmatch(name))))
        elif not _is_unfilled(block.text):
            parts.append(closed(block.text))
    return "\n\n".join(filter(None, parts))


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


def _without_comments(text: str) -> str:
    """Two comments that mark a tool's insertion go with all between them."""
    code = bytearray()
    for block in blocks(text):
        code += bytes([block.kind == "code"]) * len(block.text)
    parts, start, position = [], 0, 0
    opened: dict[str, int] = {}
    while match := _COMMENT_OR_SPAN.search(text, position):
        position = match.end()
        if match[0] == "<!--" and not code[match.start()]:
            end = text.find("-->", position)
            if end < 0:
                break
            parts.append(text[start : match.start()])
            if tool := boilerplate.TOOL.search(text, position, min(end, position + 100)):
                if (first := opened.pop(tool[0].lower(), None)) is None:
                    opened[tool[0].lower()] = len(parts)
                else:
                    del parts[first:]
            start = position = end + 3
    return "".join(parts) + text[start:]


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


def _paragraph(prose: str, template: Container[str], keep_checklist: bool) -> str:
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
    return "\n".join(map(" ".join, lines))


def _is_prompt(line: str, template: Container[str]) -> bool:
    """A template's short labels and its questions stay, since the answers lean on them."""
    return line.strip() in template and not (
        line.rstrip("*_ ").endswith((":", "?")) and len(line.split()) <= 12
    )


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
