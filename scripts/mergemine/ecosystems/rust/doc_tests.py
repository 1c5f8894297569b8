"""The examples in a file's doc comments that rustdoc runs as tests."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ...verifier.inside.cargo.syntax import Item, Source, parse

_DOC_LINE = re.compile(r"//(?:!|/(?!/))")
_DOC_BLOCK = re.compile(r"/\*(?:!|\*(?![*/]))")
_FENCE = re.compile(r"( *)(`{3,}|~{3,})([^`]*)")
_OPTION = re.compile(r"rust|should_panic|no_run|compile_fail|standalone_crate|edition\d+|E\d{4}")
_GENERICS = re.compile(r"<[^<>]*>")


@dataclass(frozen=True)
class Example:
    # Its item's name, and its place among that item's examples. No line number: any fix would shift it.
    name: str
    # What follows the opening fence.
    info: str
    code: str
    # The `cfg` attributes around it.
    gates: tuple[str, ...]
    # Its whole lines.
    start: int
    end: int

    @property
    def content(self) -> str:
        return "".join((self.info + self.code).split())


@lru_cache(256)
def examples(text: str) -> list[Example]:
    if "```" not in text and "~~~" not in text:
        return []
    source, found = parse(text), []
    seen: Counter[str] = Counter()
    for comment in _comments(source):
        for info, code, start, end in _fenced(comment):
            owners = _owners(source.root, start + len(text[start:end]) - len(text[start:end].lstrip()))
            in_template = owners[-1].kind == "macro_rules" and start > owners[-1].head
            if _runs(info) and not in_template and not any(item.is_test for item in owners):
                name = "::".join(filter(None, (_name(source, item) for item in owners))) or "(module)"
                seen[name] += 1
                name += f" ({seen[name]})" * (seen[name] > 1)
                gates = tuple(a for item in owners for a in item.attributes if a.startswith("cfg("))
                found.append(Example(name, info, code, gates, start, end))
    return found


def new_examples(before: str, after: str) -> list[Example]:
    old = {example.content for example in examples(before)}
    return [example for example in examples(after) if example.content not in old]


def _comments(source: Source) -> Iterator[list[tuple[str, int, int]]]:
    """Each doc comment, as the text and the place of those lines that hold nothing else."""
    text, previous = source.text, 0
    lines: list[tuple[str, int, int]] = []
    for start, end in source.comments:
        if lines and source.code[previous:start].strip():
            yield lines
            lines = []
        previous = end
        line_start = text.rfind("\n", 0, start) + 1
        if _DOC_LINE.match(text, start) and not text[line_start:start].strip(" \t\ufeff"):
            lines.append((text[start + 3 : end].rstrip("\r"), line_start, end + 1))
        elif _DOC_BLOCK.match(text, start):
            inner = list(re.compile(r"(?<=\n)(.*?)\r?\n").finditer(text, start + 1, end))
            starred = all(line[1].lstrip().startswith("*") for line in inner)
            yield [(line[1].lstrip()[1:] if starred else line[1], *line.span()) for line in inner]
    yield lines


def _fenced(lines: list[tuple[str, int, int]]) -> Iterator[tuple[str, str, int, int]]:
    rest = iter(lines)
    for first, start, _ in rest:
        if fence := _FENCE.fullmatch(first):
            code: list[str] = []
            for line, _, end in rest:
                if line.strip().startswith(fence[2]) and not line.strip().strip(fence[2][0]):
                    yield fence[3].strip(), "".join(code), start, end
                    break
                code.append(line.removeprefix(fence[1]) + "\n")


def _runs(info: str) -> bool:
    options = re.findall(r"[\w-]+", info)
    known = "rust" in options or all(map(_OPTION.fullmatch, options))
    return known and not any(option.startswith(("ignore", "test_harness")) for option in options)


def _owners(scope: Item, at: int) -> list[Item]:
    inner = next((item for item in scope.children if item.start <= at < item.end), None)
    return [scope, *(_owners(inner, at) if inner else [])]


def _name(source: Source, item: Item) -> str:
    if item.kind != "impl" or not item.body:
        return item.name
    header = source.code[item.head : item.body[0] - 1].replace("->", "")
    while _GENERICS.search(header):
        header = _GENERICS.sub(" ", header)
    return str(re.findall(r"\w+", re.split(r"\bwhere\b", header)[0])[-1])
