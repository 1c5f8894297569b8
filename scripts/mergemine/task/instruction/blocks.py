"""Markdown as a run of prose, code and blank blocks, which join back into the same text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_FENCE = re.compile(r"[ \t>]*+(?:[-*+] +)?(`{3,}+(?!.*`)|~{3,}+)")
# Output that reporters paste with no fence around it.
_PASTED = re.compile(
    r" {0,3}(?:Traceback \(most recent|>>> |\$ \S|diff --git |--- a/|@@ -\d|panic: |File \")"
)
ITEM = re.compile(r"[ \t]*+(?:[-*+]|\d{1,3}[.)])[ \t]++")


class Block(NamedTuple):
    kind: Literal["prose", "code", "blank"]
    # Whole lines, with their line ends.
    text: str


def blocks(text: str) -> Iterator[Block]:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    start, in_list = 0, False
    while start < len(lines):
        line, end = lines[start], start + 1
        kind: Literal["prose", "code", "blank"] = "code"
        if not line.strip():
            kind = "blank"
        elif fence := _FENCE.match(line):
            while end < len(lines) and not _closes(lines[end], fence[1]):
                end += 1
            end += 1
        elif _PASTED.match(line):
            while end < len(lines) and lines[end].strip() and not _FENCE.match(lines[end]):
                end += 1
        elif _indented(line) and not (in_list and ITEM.match(line)):
            for index in range(end, len(lines)):
                if lines[index].strip():
                    if not _indented(lines[index]):
                        break
                    end = index + 1
        else:
            kind, in_list = "prose", bool(ITEM.match(line))
            while end < len(lines) and not _ends_prose(lines[end]):
                end += 1
        yield Block(kind, "".join(lines[start:end]))
        start = end


def closed(code: str) -> str:
    """A code block that cannot swallow what follows it."""
    first, *rest = code.rstrip().split("\n")
    if fence := _FENCE.match(first):
        return code.rstrip() + ("" if rest and _closes(rest[-1], fence[1]) else f"\n{fence[1]}")
    return code.rstrip() if _indented(first) else fenced(code.rstrip())


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, longest_backticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def longest_backticks(text: str) -> int:
    return max(map(len, re.findall(r"`+", text)), default=0)


def _closes(line: str, fence: str) -> bool:
    bare = line.lstrip(" \t>").rstrip()
    return len(bare) >= len(fence) and not bare.strip(fence[0])


def _indented(line: str) -> bool:
    return line.startswith(("    ", "\t"))


def _ends_prose(line: str) -> bool:
    return not line.strip() or bool(_FENCE.match(line) or _PASTED.match(line))
