"""What a Java file declares and mentions, by tree-sitter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter_java
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_java.language()))
TYPES = {
    **{f"{kind}_declaration": kind for kind in ("class", "interface", "enum", "record")},
    "annotation_type_declaration": "annotation",
}
_MEMBERS = {
    **{f"{kind}_declaration": kind for kind in ("method", "constructor", "field", "constant")},
    "annotation_type_element_declaration": "element",
    "enum_constant": "constant",
}
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*+")|//.*|/\*[\s\S]*?\*/')
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "s": " ", "\n": ""}


@dataclass(frozen=True)
class Declaration:
    kind: str
    # The enclosing types, outermost first, and then its own name.
    names: tuple[str, ...]
    signature: str
    # The types of its parameters, if it takes any.
    parameters: tuple[str, ...]
    # What a caller can tell of it, apart from its name and parameters.
    shape: tuple[str, ...]
    private: bool
    overrides: bool
    node: Node

    @property
    def key(self) -> tuple[object, ...]:
        return self.names, self.kind == "method", self.parameters

    def takes(self, count: int) -> bool:
        variable = any(each.endswith("...") for each in self.parameters)
        return count in (-1, len(self.parameters)) or (variable and count >= len(self.parameters) - 1)


def parse(source: bytes) -> Node:
    return _PARSER.parse(source).root_node


def text(node: Node | None) -> str:
    """On one line, with no comments."""
    code = (node.text or b"").decode(errors="replace") if node else ""
    return " ".join(_STRING_OR_COMMENT.sub(lambda match: match[1] or " ", code).split())


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (each := stack.pop())
        stack += reversed(each.named_children)


def package(root: Node) -> str:
    return next(
        (text(n.named_children[-1]) for n in root.named_children if n.type == "package_declaration"), ""
    )


def declarations(holder: Node, outer: tuple[str, ...] = ()) -> Iterator[Declaration]:
    for node in holder.named_children:
        if node.type == "enum_body_declarations":
            yield from declarations(node, outer)
        elif kind := TYPES.get(node.type) or _MEMBERS.get(node.type):
            for named in node.children_by_field_name("declarator") or [node]:
                names = (*outer, text(named.child_by_field_name("name")))
                yield _declaration(kind, names, node)
                if node.type in TYPES and (body := node.child_by_field_name("body")):
                    yield from declarations(body, names)


def _declaration(kind: str, names: tuple[str, ...], node: Node) -> Declaration:
    modifiers = [each for child in node.children if child.type == "modifiers" for each in child.children]
    words = [text(each) for each in modifiers if "annotation" not in each.type and "comment" not in each.type]
    hidden = ("modifiers", "block", "constructor_body", ";", ",", "variable_declarator", "argument_list")
    parts = [c for c in node.children if c.type not in hidden and not c.type.endswith(("_body", "comment"))]
    head = " ".join(
        [*words, *map(text, parts), *names[-1:] * (node.child_by_field_name("declarator") is not None)]
    )
    listed = node.child_by_field_name("parameters")
    parameters = tuple(
        re.sub(r"@\w+|\bfinal\b|\w+$| ", "", text(each))
        for each in (listed.named_children if listed else [])
        if not each.is_extra
    )
    told = [
        text(part)
        for part in parts
        if part.type in ("throws", "superclass", "super_interfaces", "type_parameters")
    ]
    return Declaration(
        kind,
        names,
        re.sub(r"(?<=\w) \(|\( ", "(", head),
        parameters,
        (
            text(node.child_by_field_name("type")),
            *told,
            *(w for w in words if w in ("static", "private", "public")),
        ),
        private="private" in words,
        overrides="@Override" in map(text, modifiers),
        node=node,
    )


def calls(node: Node) -> Iterator[tuple[str, int]]:
    """Each called method or constructor, and its number of arguments: -1 for a method reference."""
    for each in walk(node):
        arguments = each.child_by_field_name("arguments")
        count = sum(not argument.is_extra for argument in arguments.named_children) if arguments else 0
        if each.type == "method_invocation":
            yield text(each.child_by_field_name("name")), count
        elif each.type == "object_creation_expression":
            yield text(each.child_by_field_name("type")).partition("<")[0].rpartition(".")[2], count
        elif each.type == "method_reference":
            named = each.children[0 if each.children[-1].type == "new" else -1]
            yield text(named).partition("<")[0].rpartition(".")[2], -1
        elif each.type == "superclass":
            yield text(each.named_children[0]).partition("<")[0].rpartition(".")[2], -1


def strings(node: Node) -> Iterator[tuple[str, Node]]:
    """Each literal, or chain of them joined by `+`, with `{}` for the values between."""
    stack = [node]
    while stack:
        terms = _terms(each := stack.pop())
        if any(term.type == "string_literal" for term in terms):
            yield (
                "".join(
                    _value(term) if term.type in ("string_literal", "character_literal") else "{}"
                    for term in terms
                ),
                each,
            )
            stack += [term for term in terms if term.type != "string_literal"]
        else:
            stack += terms if len(terms) > 1 else each.named_children


def _terms(node: Node) -> list[Node]:
    terms = []
    while node.type == "binary_expression" and text(node.child_by_field_name("operator")) == "+":
        terms.append(node.children[-1])
        node = node.children[0]
    return [node, *reversed(terms)]


def _value(literal: Node) -> str:
    raw = (literal.text or b"").decode(errors="replace").replace("\r\n", "\n")
    body = raw[3:-3] if raw.startswith('"""') else raw[1:-1]
    return re.sub(
        r"(?s)\\u+([0-9a-fA-F]{4})|\\(.)|%n",
        lambda m: chr(int(m[1], 16)) if m[1] else _ESCAPES.get(m[2], m[2]) if m[2] else "\n",
        body,
    )
