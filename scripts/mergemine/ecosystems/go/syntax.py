"""Go source as a tree-sitter tree, and the strings in it."""

import re
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_go.language()))
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
# Verbs that other languages lack, and numbered arguments.
_VERB = re.compile(r"%(?:\[\d+\][a-zA-Z]|[-+#\d.]{0,8}[TtxXcgU])")
STRINGS = ("interpreted_string_literal", "raw_string_literal")


def parse(source: bytes) -> Node:
    return _PARSER.parse(source).root_node


def walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def one_line(code: str) -> str:
    plain = " ".join(re.sub(r"(?:^|(?<=[\s(,]))//.*|/\*[\s\S]*?\*/", "", code).split())
    return plain.replace("( ", "(").replace(", )", ")")


def string_value(node: Node) -> str:
    def unescaped(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) == 1:
            return _LETTERS.get(code, code)
        return chr(int(code, 8) if code.isdigit() else int(code[1:], 16))

    body = text(node)[1:-1]
    return _VERB.sub("%v", body if node.type == "raw_string_literal" else _ESCAPE.sub(unescaped, body))


def strings(root: Node) -> Iterator[Node]:
    """Less import paths and the tags of fields."""
    for node in walk(root):
        if (
            node.type in STRINGS
            and node.parent
            and node.parent.type not in ("import_spec", "field_declaration")
        ):
            yield node
