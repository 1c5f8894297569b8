"""What hidden tests need from a fix that the base tree does not tell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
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
    """A stretch of fixed text in one line of a literal, in lower case."""

    text: str
    line: str
    start: int


_Span = tuple[int, int]


def new_messages(
    evidence: Evidence, source: list[Literals], searched: set[str], others: set[str]
) -> list[Need]:
    """The text that the fix introduces and the tests spell out.

    `searched` holds the literals that the listed tests look for inside some output. `others` holds the rest
    of theirs, which may be mere input and so must match more closely. Any may be a pattern or a template.
    """
    old = {_shape(line) for file in source for literal in file.before for line in _lines(literal)}
    paths = {
        line: file.path
        for file in source
        for literal in file.after
        for line in _lines(literal)
        if line and _shape(line) not in old
    }
    if not paths:
        return []
    old_text = "\n".join(sorted(old))
    old_tests = b"\n".join(file.before for file in evidence.tests)
    # What the tests already said, the agent can read.
    is_fresh = cache(lambda line: not _is_in(line, old_tests))
    sought = {line for literal in searched for line in _lines(literal)}
    test_lines = {line for literal in searched | others for line in _lines(literal)}
    spans: dict[str, set[_Span]] = defaultdict(set)
    lead_ins: dict[str, set[str]] = defaultdict(set)
    for (line, test_line), runs in _overlaps(paths, test_lines):
        if _is_meant(line, test_line, runs, test_line in sought) and is_fresh(test_line):
            spans[line] |= runs
            # A new word that fills a field of an old message means little without that message.
            lead_in, found_whole, _ = test_line.partition(line)
            if found_whole and _has_words(lead_in) and f"{lead_in}{{" in old_text:
                lead_ins[line].add(lead_in)
    found = {
        text: Need("message", min(lead_ins[text], default="") + text, path)
        for line, path in paths.items()
        for text in _excerpts(line, spans[line])
        if not _is_given(text, line, old_text, evidence.base)
    }
    return [need for text, need in found.items() if not _is_within_another(text, found)]


def _is_meant(line: str, test_line: str, runs: set[_Span], sought: bool) -> bool:
    """Whether an overlap is more than chance."""
    texts = [line[start:end] for start, end in runs]
    if sum(len(_WORD.findall(text)) for text in set(texts)) >= 2:
        return True
    if not all(text in test_line.replace("\\", "") for text in texts):
        return False
    if all((part.start, part.start + len(part.text)) in runs for part in _parts(line)):
        bracketed = len(texts) > 1 and line[0] == test_line[0] and line[-1] == test_line[-1]
        return bracketed or sum(map(len, texts)) >= 3 or line == test_line
    # One word counts only when it is all that the test looks for.
    return sought and len(_WORD.findall(test_line)) == 1 and any(map(_WORD.search, texts))


def _is_given(text: str, line: str, old_text: str, base: bytes) -> bool:
    words = len(_WORD.findall(_shape(text)))
    if text == line and words <= 1:
        return len(text) < 2 or _is_in(text, base)
    # A short phrase is somewhere in any large tree, which tells nobody to use it here.
    return _shape(text) in old_text or (words > 3 and _is_in(text, base))


def _is_in(text: str, code: bytes) -> bool:
    """A lone word such as "off" counts only where it stands as a string of its own."""
    quotes = [""] if " " in text or text.startswith("__") else ['"', "'"]
    return any(f"{quote}{text}{quote}".encode(errors="replace") in code for quote in quotes)


def _is_within_another(text: str, texts: Iterable[str]) -> bool:
    return " " in text and any(text in other and text != other for other in texts)


def _shape(line: str) -> str:
    """A line without the names of its fields, which no test can see."""
    return _FIELD.sub(lambda field: "{!r}" if field[0].endswith(("!r}", "%r")) else "{}", line)


def _lines(literal: str) -> list[str]:
    return [line.strip() for line in literal.splitlines()]


def _parts(line: str) -> Iterator[_Part]:
    start = 0
    for end, following in [*(field.span() for field in _FIELD.finditer(line)), (len(line), 0)]:
        if text := line[start:end].strip():
            yield _Part(text.lower(), line, line.index(text, start))
        start = following


def _overlaps(lines: Iterable[str], test_lines: set[str]) -> Iterable[tuple[tuple[str, str], set[_Span]]]:
    """Where a test's line can lie over a line of the fix: both ways, they agree up to a field or an end."""
    parts: dict[str, list[_Part]] = defaultdict(list)
    for part in (part for line in lines for part in _parts(line)):
        parts[part.text].append(part)
    fragments: dict[str, set[str]] = defaultdict(set)
    for test_line in test_lines:
        as_pattern = _PATTERN_SYNTAX.sub(lambda match: match[1] or "{}", test_line)
        for part in (*_parts(test_line), *_parts(as_pattern)):
            fragments[part.text].add(test_line)
    found = [(text, fragment, 0, size) for text, fragment, _, size in _starts_within(parts, fragments)]
    found += [(text, fragment, at, size) for fragment, text, at, size in _starts_within(fragments, parts)]
    runs: dict[tuple[str, str], set[_Span]] = defaultdict(set)
    for text, fragment, at, size in found:
        # Stray punctuation lies over anything.
        if size == len(text) or _WORD.search(text, at, at + size):
            for part, test_line in product(parts[text], fragments[fragment]):
                runs[part.line, test_line].add((part.start + at, part.start + at + size))
    return runs.items()


def _starts_within(needles: Iterable[str], texts: Iterable[str]) -> Iterator[tuple[str, str, int, int]]:
    index = defaultdict(list)
    for needle in needles:
        tokens = _TOKEN.findall(needle)
        index[tuple(tokens[:2])].append(needle)
        if len(tokens) > 1:
            index[tokens[0], ""].append(needle)
    for text in texts:
        matches = list(_TOKEN.finditer(text))
        following = [*(match[0] for match in matches[1:]), ""]
        for match, after in zip(matches, following, strict=False):
            for needle in (*index.get((match[0],), ()), *index.get((match[0], after), ())):
                shared = text[match.start() : match.start() + len(needle)]
                if needle.startswith(shared):
                    yield needle, text, match.start(), len(shared)


def _excerpts(line: str, runs: set[_Span]) -> list[str]:
    """The stretches of a line that the tests hold, with the fields that join or close them."""
    spans: list[_Span] = []
    for start, end in sorted(runs):
        if spans and not _has_words(line[spans[-1][1] : start]):
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    texts = []
    for start, end in spans:
        start = 0 if _is_filler(line[:start]) else start
        if _is_filler(line[end:]):
            end = len(line)
        elif field := _FIELD.match(line, end):
            end = field.end()
        texts.append(line[start:end])
    return [text for text in texts if text == line or _has_words(text)]


def _is_filler(template: str) -> bool:
    return bool(_FIELD.search(template)) and not _has_words(template)


def _has_words(template: str) -> bool:
    return bool(_WORD.search(_shape(template)))
