"""What hidden tests need from a fix that the base tree does not tell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from mergemine.task.evidence import Evidence

_WORD = re.compile(r"[^\W\d_]\w+")
_TOKEN = re.compile(r"\w+|\S")
# A place for a value: {name}, ${name}, %s or %(name)s.
_FIELD = re.compile(r"\$?\{[\w.!:<>^,#?\[\]]{0,80}\}|%(?:\(\w{1,80}\))?[-+#\d.]{0,8}[sdrifvqw]")
_PATTERN_SYNTAX = re.compile(r"\\(\W)|\\\w|\[[^\[\]]{0,80}\]|\(\?[a-z:]{1,6}|[.*+?^$|()]")


@dataclass(frozen=True)
class Need:
    # Such as module, class, function, method, parameter, attribute, constant or message.
    kind: str
    # A qualified name, or the text of a message.
    name: str
    # The source file that provides it.
    path: str
    # Its declaration with no body, where it has one.
    signature: str = ""
    private: bool = False


@dataclass(frozen=True)
class Literals:
    """The string literals of one source file, with interpolations written as `{name}`."""

    path: str
    before: list[str]
    after: list[str]


class _Part(NamedTuple):
    """A stretch of fixed text in one line of a literal."""

    text: str
    line: str
    start: int
    path: str


def new_messages(
    evidence: Evidence, source: list[Literals], checked: set[str], others: set[str]
) -> list[Need]:
    """The text that the fix introduces and the tests spell out.

    `checked` holds the literals that the listed tests plainly assert, and `others` the rest of theirs, which
    may be inputs and so must match more closely. Either may be a regular expression or a template.
    """
    old = {line for file in source for literal in file.before for line in _lines(literal)}
    parts = [
        part
        for file in source
        for literal in dict.fromkeys(file.after)
        for line in _lines(literal)
        if line not in old
        for part in _parts(line, file.path)
    ]
    if not parts:
        return []
    asserted = _fragments(checked)
    nearby = "\n".join([*old, *(file.before.decode(errors="replace") for file in evidence.tests)])
    runs: dict[tuple[str, str], set[tuple[int, int]]] = defaultdict(set)
    wanted = set()
    is_new = cache(lambda text, whole: _is_new(text, whole, nearby, evidence))
    for part, fragment, start, end in _overlaps(parts, asserted | _fragments(others)):
        text = part.text[start:end]
        words = len(_WORD.findall(text))
        whole = text == part.line and text.lower() == fragment
        if words >= 2 or whole or (fragment in asserted and len(text) in (len(part.text), len(fragment))):
            runs[part.path, part.line].add((part.start + start, part.start + end))
            if words and is_new(text, whole):
                wanted.add((part.path, part.line))
    found = {
        text: Need("message", text, path)
        for path, line in dict.fromkeys((part.path, part.line) for part in parts)
        if (path, line) in wanted
        for text in _excerpts(line, runs[path, line])
    }
    return list(found.values())


def _is_new(text: str, whole: bool, nearby: str, evidence: Evidence) -> bool:
    words = len(_WORD.findall(text))
    if whole and words == 1:
        # A keyword such as "off" is given only where it stands as a string of its own.
        return not any(f"{quote}{text}{quote}".encode() in evidence.base for quote in "\"'")
    # A phrase of two or three words is somewhere in any large tree, which tells nobody to use it here.
    return text not in nearby if 2 <= words <= 3 else text.encode(errors="replace") not in evidence.base


def _lines(literal: str) -> list[str]:
    return [line.strip() for line in literal.splitlines()]


def _parts(line: str, path: str) -> Iterator[_Part]:
    start = 0
    for end, following in [*(field.span() for field in _FIELD.finditer(line)), (len(line), 0)]:
        if text := line[start:end].strip():
            yield _Part(text, line, line.index(text, start), path)
        start = following


def _fragments(literals: set[str]) -> set[str]:
    """The fixed stretches of literals, read both as plain text and as regular expressions."""
    found = set()
    for literal in literals:
        unescaped = _PATTERN_SYNTAX.sub(lambda match: match[1] or "\n", literal)
        for line in {*_lines(literal), *_lines(unescaped)}:
            found.update(part.text.lower() for part in _parts(line, ""))
    return found


def _overlaps(parts: list[_Part], fragments: set[str]) -> Iterator[tuple[_Part, str, int, int]]:
    """Where a test's fragment can lie over a part: they agree until one of them ends, on both sides."""
    by_text = defaultdict(list)
    for part in parts:
        by_text[part.text.lower()].append(part)
    for text, fragment, _, length in _starts_within(by_text, fragments):
        yield from ((part, fragment, 0, length) for part in by_text[text])
    for fragment, text, start, length in _starts_within(fragments, by_text):
        yield from ((part, fragment, start, start + length) for part in by_text[text])


def _starts_within(needles: Iterable[str], texts: Iterable[str]) -> Iterator[tuple[str, str, int, int]]:
    index = defaultdict(list)
    for needle in needles:
        index[tuple(_TOKEN.findall(needle)[:2])].append(needle)
    for text in texts:
        tokens = list(_TOKEN.finditer(text))
        for at, token in enumerate(tokens):
            for key in {(token[0],), tuple(each[0] for each in tokens[at : at + 2])}:
                for needle in index.get(key, ()):
                    shared = text[token.start() : token.start() + len(needle)]
                    if needle.startswith(shared):
                        yield needle, text, token.start(), len(shared)


def _excerpts(line: str, runs: set[tuple[int, int]]) -> list[str]:
    """The asserted stretches of a line, joined across the fields between them, and nothing else of it."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(runs):
        if spans and not _WORD.search(_FIELD.sub("", line[spans[-1][1] : start])):
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    if len(spans) == 1 and not _WORD.search(_FIELD.sub("", line[: spans[0][0]] + line[spans[0][1] :])):
        return [line]
    return [line[start:end] for start, end in spans if _WORD.search(line[start:end])]
