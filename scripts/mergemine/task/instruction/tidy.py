"""Drop what templates and tools add to a text, and reflow its prose. Code stays as it was written."""

import re

from mergemine.task.instruction.blocks import ITEM, Block, blocks, closed

_HEADING = re.compile(r"(#{1,6}) +(\S.*)|\*\*([^*]{1,80})\*\*:?$")
# Headings about the contribution. Reporters often write on under them, so what follows stays.
_FORM = re.compile(
    r"(?:[\w ]{1,20} )?check ?list|initial checks|types? of changes?|code of conduct"
    r"|(?:are you )?willing to .*|(?:related|linked) (?:issues?|prs?)(?: number)?",
    re.I,
)
# Sections about the answer, which go whole.
_ANSWER = re.compile(r"testing|test plan|how (?:has|was) this (?:been )?tested|summary by \w+", re.I)
_CHECKBOX = re.compile(r"[ \t]*+(?:[-*+]|\d{1,3}\.) +\[[ xX]?\]")
_BOILERPLATE = re.compile(
    r"(?:[a-z-]{2,20}(?:ed|-off)-by|change-id|reviewed-on|cc|differential revision|pr-url"
    r"|git-svn-id|piperorigin-revid|fbshipit-source-id):|/?cc @|\(cherry picked from |see merge request "
    r"|this reverts commit |<\S{1,200}@\S{1,200}>$|_no response_$|(?:[-*_] ?){3,80}$"
    r"|(?:\W )?generated with \[|a clear and concise description of |(?:pr |pull request )?check ?list:?$",
    re.I,
)
# A picture cannot be fetched from inside a task.
_MARKUP = re.compile(r"!\[[^\[\]\n]{0,200}+\]\([^()\s]{0,500}+\)|<img [^<>]{0,800}+>|</?(?:details|summary)>")
_COMMENT_OR_SPAN = re.compile(r"`[^`\n]{1,200}+`|<!--")
_CODE_LIKE = re.compile(r"[ \t]|.*(?:[{};]$| = )|(?:def|class|import|from \S+ import|func|fn) |[@|>#<+-]|===")
# A line whose next word would have passed this column was broken by an editor, not by its author.
_WRAPPED = 66


def tidy(text: str) -> str:
    text = _without_comments(text.replace("\r\n", "\n").replace("\0", ""))
    parts: list[str] = []
    skipping = 0
    for block in blocks(text):
        if block.kind == "code" and not skipping:
            parts.append(closed(block.text))
        for part in _paragraphs(block.text) if block.kind == "prose" else ():
            if heading := _HEADING.match(part):
                level = len(heading[1] or "#######")
                name = (heading[2] or heading[3]).strip("*:?# ")
                if not skipping or level <= skipping:
                    skipping = level if _ANSWER.fullmatch(name) else 0
                if _FORM.fullmatch(name):
                    continue
                # The first two levels are the instruction's own.
                part = "#" * (3 - level) + part
            if not skipping:
                parts.append(part)
    return "\n\n".join(parts)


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
    code = bytearray()
    for block in blocks(text):
        code += bytes([block.kind == "code"]) * len(block.text)
    parts, start, position = [], 0, 0
    while match := _COMMENT_OR_SPAN.search(text, position):
        position = match.end()
        if match[0] == "<!--" and not code[match.start()]:
            end = text.find("-->", position)
            if end < 0:
                break
            parts.append(text[start : match.start()])
            start = position = end + 3
    return "".join(parts) + text[start:]


def _paragraphs(prose: str) -> list[str]:
    """One block's headings and paragraphs, with each wrapped sentence or list item on one line."""
    paragraphs: list[list[list[str]]] = [[]]
    in_checkbox = False
    for line in _MARKUP.sub("", prose).split("\n"):
        line = line.rstrip()
        in_checkbox = bool(_CHECKBOX.match(line)) or (in_checkbox and line.startswith((" ", "\t")))
        if not line or in_checkbox or _BOILERPLATE.match(line.lstrip()):
            continue
        lines = paragraphs[-1]
        if _HEADING.match(line):
            paragraphs += [[[line]], []]
        elif lines and _continues(lines[-1], line):
            lines[-1].append(line.lstrip())
        else:
            lines.append([line])
    return ["\n".join(map(" ".join, lines)) for lines in paragraphs if lines]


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
