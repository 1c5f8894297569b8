"""The items of a Rust file, and which of them are tests.

The verifier has no parser library, and must cope with whatever an agent wrote. Items need only comments,
literals and brackets to be told apart. Mining splits files with this same code, so the two always agree.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

_OPAQUE = re.compile(
    r"""//[^\n]*|/\*|r(?<!\wr)(#*)".*?"\1|[bc]r(#*)".*?"\2|"[^"\\]*(?:\\.[^"\\]*)*"|'(?:[^'\\]|\\.[^'\n]*)'""",
    re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_BRACKET = re.compile(r"[][(){}]")
_STOP = re.compile(r"[\[({;]")
_TOKEN = re.compile(r"\S")
_ATTRIBUTE = re.compile(r"#\s*(!?)\s*\[")
_HEAD = re.compile(
    r"""(pub\b\s*(?:\([^()]*\)\s*)?)?(?:(?:default|async|unsafe|auto|const(?=\s+(?:fn|unsafe|async|extern)\b)"""
    r"""|extern(?!\s+crate\b)(?:\s*"[^"]*")?)\s+)*"""
    r"""(?:(macro_rules\b\s*!|extern\s+crate\b|(?:fn|mod|struct|enum|union|trait|type|const|static|use|impl)\b)"""
    r"""\s*(?:mut\s+)?(?:r#)?(\w*)|(?:\w*\s*::\s*)*(\w+)\s*!)?"""
)
_OUTER_DOC = re.compile(r"///(?!/)|/\*\*(?![*/])")
_TEST_ATTRIBUTE = re.compile(r"(?:\w*::)*(?:(?:\w+_|rs|prop)?test(?:_case|_matrix)?|bench|quickcheck)\b(?!:)")
_TEST_MACROS = ("proptest", "quickcheck")
_NESTING_LIMIT = 64


@dataclass
class Item:
    # With its attributes, and the comments that stand right above it.
    start: int
    end: int
    # As the keyword; "call" for a macro's invocation.
    kind: str
    name: str
    # Each without `#[`, `]` and spaces. Those inside a module count as the module's.
    attributes: list[str]
    # Where the attributes end.
    head: int = 0
    # What lies between its braces, if it has any.
    body: tuple[int, int] | None = None
    # Where the first item of a module may stand.
    top: int = 0
    children: list["Item"] = field(default_factory=list)
    is_test: bool = False

    @property
    def is_scope(self) -> bool:
        return self.kind == "mod" and self.body is not None

    @property
    def is_test_function(self) -> bool:
        if self.kind == "call":
            return self.name in _TEST_MACROS
        return self.kind == "fn" and any(map(_TEST_ATTRIBUTE.match, self.attributes))


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.comments: list[tuple[int, int]] = []
        self.literals: list[tuple[int, int]] = []
        # The same length, with comments and the insides of literals blanked.
        self.code = self._blank()
        self._closing = self._pair_brackets()
        self.root = Item(0, len(text), "mod", "", [], body=(int(text.startswith("\ufeff")), len(text)))
        self._read(self.root, 0)

    def tokens(self, start: int, end: int) -> str:
        """A stretch as the compiler sees it: no comments, and spaces only inside literals."""
        parts = []
        for first, last in self.literals[
            bisect_left(self.literals, (start,)) : bisect_left(self.literals, (end,))
        ]:
            parts += [*self.code[start:first].split(), self.text[first:last]]
            start = last
        return "".join([*parts, *self.code[start:end].split()])

    def _blank(self) -> str:
        parts, at = [], 0
        while match := _OPAQUE.search(self.text, at):
            start, end = match.span()
            if match[0] == "/*":
                end = self._end_of_comment(start)
            is_comment = match[0][0] == "/"
            (self.comments if is_comment else self.literals).append((start, end))
            parts += [
                self.text[at:start],
                " " * (end - start) if is_comment else f'"{" " * (end - start - 2)}"',
            ]
            at = end
        return "".join([*parts, self.text[at:]])

    def _end_of_comment(self, start: int) -> int:
        depth = 0
        for edge in _COMMENT_EDGE.finditer(self.text, start):
            depth += 1 if edge[0] == "/*" else -1
            if not depth:
                return edge.end()
        return len(self.text)

    def _pair_brackets(self) -> dict[int, int]:
        closing, opened = {}, []
        for match in _BRACKET.finditer(self.code):
            if match[0] in "([{":
                opened.append(match.start())
            elif opened:
                closing[opened.pop()] = match.start()
        return closing | dict.fromkeys(opened, len(self.code))

    def _read(self, parent: Item, depth: int) -> None:
        assert parent.body
        at, limit = parent.body
        parent.top = self._after_inner_docs(at, limit)
        attributes: list[str] = []
        start = None
        while token := _TOKEN.search(self.code, at, limit):
            start = self._lead(at, token.start()) if start is None else start
            if attribute := _ATTRIBUTE.match(self.code, token.start()):
                at = self._closing[attribute.end() - 1] + 1
                (parent.attributes if attribute[1] else attributes).append(
                    self.tokens(attribute.end(), at - 1)
                )
                if attribute[1]:
                    parent.top, start = self._after_inner_docs(at, limit), None
                continue
            item = self._item(start, token.start(), limit, attributes)
            if item.body and item.kind in ("mod", "impl", "trait") and depth < _NESTING_LIMIT:
                self._read(item, depth + 1)
            parent.children.append(item)
            at, start, attributes = item.end, None, []
        if parent.kind == "mod":
            self._mark_tests(parent.children)

    def _item(self, start: int, head: int, limit: int, attributes: list[str]) -> Item:
        match = _HEAD.match(self.code, head, limit)
        assert match
        kind = "call" if match[4] else (match[2] or "").split("!")[0].partition(" ")[0].strip()
        item = Item(start, limit, kind, match[3] or match[4] or "", attributes, head)
        at = head
        while stop := _STOP.search(self.code, at, limit):
            at = self._closing.get(stop.start(), stop.start()) + 1
            if stop[0] == "{" and kind not in ("const", "static", "type", "use"):
                following = _TOKEN.search(self.code, at, limit)
                if following and following[0] in ">,":
                    continue  # A constant among generic arguments.
                item.body = (stop.end(), at - 1)
                at = following.end() if following and following[0] == ";" else at
            if item.body or stop[0] == ";":
                item.end = min(at, limit)
                break
        return item

    def comments_in(self, start: int, end: int) -> list[tuple[int, int]]:
        return self.comments[bisect_left(self.comments, (start,)) : bisect_left(self.comments, (end,))]

    def _after_inner_docs(self, at: int, limit: int) -> int:
        token = _TOKEN.search(self.code, at, limit)
        comments = self.comments_in(at, token.start() if token else limit)
        return max([at, *(end for start, end in comments if self.text[start + 2 : start + 3] == "!")])

    def _lead(self, previous: int, start: int) -> int:
        for first, last in reversed(self.comments_in(previous, start)):
            own_line = not self.text[self.text.rfind("\n", 0, first) + 1 : first].strip()
            adjacent = self.text.count("\n", last, start) < 2 and self.text[first + 2 : first + 3] != "!"
            if _OUTER_DOC.match(self.text, first) or (own_line and adjacent):
                start = first
        return start

    def _mark_tests(self, items: list[Item]) -> None:
        # What has a twin for other builds is a part of the product, which would not compile without it.
        twins = {
            name
            for item in items
            if any("not(test)" in attribute for attribute in item.attributes)
            for name in self._names(item)
        }
        for item in items:
            # Before 1.0, test modules often went without the attribute.
            plain = item.is_scope and item.name in ("test", "tests") and self.code[item.head] == "m"
            if item.is_test_function or (plain and any(inner.is_test_function for inner in item.children)):
                item.is_test = True
            elif only_in_tests(item.attributes):
                item.is_test = twins.isdisjoint(self._names(item))

    def _names(self, item: Item) -> list[str]:
        if item.kind == "use":
            return re.findall(r"(\w+)\s*[,;}]", self.code[item.head : item.end])
        return [self.key(item)]

    def imports(self, item: Item) -> dict[str, str]:
        """The names that a `use` item binds, each with a path that would bind it alone. A glob's is `*`."""
        found, outer = {}, [""]
        tree = re.split(r"\buse\b", self.code[item.head : item.end])[-1] if item.kind == "use" else ""
        for text, mark in re.findall(r"([^{},;]*)([{},;])", tree):
            path = re.sub(r"::self\b", "", outer[-1] + " ".join(text.split()))
            if mark == "{":
                outer.append(path)
            elif text.strip():
                found[re.split(r"[: ]", path)[-1]] = path
            if mark == "}" and outer[1:]:
                outer.pop()
        return found

    def key(self, item: Item) -> str:
        """What stays the same between versions of an item."""
        if item.kind in ("use", "impl", "call", ""):
            end = item.body[0] if item.body and item.kind == "impl" else item.end
            return self.tokens(item.head, end)
        return f"{item.kind} {item.name}"


@lru_cache(256)
def parse(text: str) -> Source:
    return Source(text)


def only_in_tests(attributes: list[str]) -> bool:
    """`cfg(test)`, and `cfg(all(...))` with `test` among its own arguments."""
    for attribute in attributes:
        inner = re.fullmatch(r"cfg\((?:all\((.*)\)|(test))\)", attribute)
        arguments = (inner[1] or inner[2] or "") if inner else ""
        while (flatter := re.sub(r'"[^"]*"|\([^()]*\)', "", arguments)) != arguments:
            arguments = flatter
        if "test" in arguments.split(","):
            return True
    return False


def scopes(scope: Item, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Item]]:
    """A module and those written inside it, each with the names that lead to it."""
    yield path, scope
    for item in scope.children:
        if item.is_scope:
            yield from scopes(item, (*path, item.name))


def splice(text: str, edits: list[tuple[int, int, str]]) -> str:
    """Replaces stretches that do not overlap. Insertions at one place keep their order."""
    parts, at = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[at:start], new]
        at = max(at, end)
    return "".join([*parts, text[at:]])


def decode(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
