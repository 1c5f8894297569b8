"""What a Rust file declares, and the names and strings that a piece of code uses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_rust.language()))
_KINDS = {
    **{f"{kind}_item": kind for kind in ("struct", "enum", "union", "trait", "static", "type", "function")},
    "function_signature_item": "function",
    "associated_type": "type",
    "const_item": "constant",
    "mod_item": "module",
    "macro_definition": "macro",
    "field_declaration": "field",
    "enum_variant": "variant",
}
_DERIVE = re.compile(r"\bderive\(([^()]*)\)")
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+")|//.*|/\*[\s\S]*?\*/')
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "0": "\0"}


@dataclass(frozen=True)
class Symbol:
    kind: str
    # What a test would write. For an implementation, its trait.
    name: str
    # The type or trait that it belongs to, if any.
    owner: str
    # The modules around it, inside its file.
    scope: tuple[str, ...]
    signature: str
    public: bool
    # The signature less what callers cannot see, such as the names of parameters.
    shape: str
    # The methods of an implementation.
    members: tuple[str, ...] = ()


def symbols(code: bytes) -> list[Symbol]:
    return list(_declared(_PARSER.parse(code).root_node, (), "", inherited=False))


def words(code: bytes) -> set[str]:
    """Identifiers, those among a macro's arguments too. A method or a field is there with its dot as well."""
    found = set()
    for node in _descendants(_PARSER.parse(code).root_node):
        if node.type.endswith("identifier"):
            found.add(name := _text(node).removeprefix("r#"))
            before, after = code[: node.start_byte][-40:].rstrip(), code[node.end_byte :][:2]
            if before.endswith((b".", b"::")) or (after != b"::" and after[:1] in b":,} "):
                found.add(f".{name}")
    return found


def literals(code: bytes) -> list[str]:
    found = []
    for node in _descendants(_PARSER.parse(code).root_node):
        if node.type.endswith("string_literal"):
            raw = (node.text or b"").decode(errors="replace").replace("\r\n", "\n")
            inner = raw[raw.find('"') + 1 : raw.rfind('"')]
            found.append(inner if node.type.startswith("raw") else re.sub(r"\\(\n\s*|.)", _unescape, inner))
    return found


def _unescape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[1], match[1].strip() if match[1] not in "ux" else match[0])


def _declared(parent: Node, scope: tuple[str, ...], owner: str, *, inherited: bool) -> Iterator[Symbol]:
    attributes = ""
    for node in parent.named_children:
        if node.type == "attribute_item" or node.type.endswith("comment"):
            attributes += _text(node) * (node.type == "attribute_item")
            continue
        public = inherited or _text(node).startswith("pub ") or "macro_export" in attributes
        body = node.child_by_field_name("body")
        if node.type == "impl_item" and body:
            yield from _implemented(node, body, scope)
        elif node.type == "use_declaration":
            for name, path in _imported(node.child_by_field_name("argument"), ""):
                line = f"{'pub ' * public}use {path};"
                yield Symbol("re-export" if public else "import", name, "", scope, line, public, str(public))
        elif kind := _KINDS.get(node.type):
            name = _text(node.child_by_field_name("name")).removeprefix("r#")
            kind = "method" if kind == "function" and owner else kind
            signature = _signature(node, body, attributes)
            shape = re.sub(r"(?<=[(,])\s*(?:mut )?\w+:(?!:)|#\[.*?\]|,(?=\s*\))|\s", "", signature)
            yield Symbol(kind, name, owner, scope, signature, public, shape)
            for derived in re.findall(r"(\w+)\s*(?:,|$)", ",".join(_DERIVE.findall(attributes))):
                yield Symbol("implementation", derived, name, scope, f"impl {derived} for {name}", True, "")
            if body and kind == "module":
                yield from _declared(body, (*scope, name), "", inherited=False)
            elif body and kind in ("struct", "union", "enum", "trait"):
                yield from _declared(body, scope, name, inherited=kind in ("enum", "trait"))
        attributes = ""


def _implemented(node: Node, body: Node, scope: tuple[str, ...]) -> Iterator[Symbol]:
    owner, trait = (_text(node.child_by_field_name(field)) for field in ("type", "trait"))
    members = list(_declared(body, scope, _last_name(owner), inherited=False))
    if not trait:
        yield from members
        return
    types = "".join(f" {member.signature};" for member in members if member.kind == "type")
    signature = _signature(node, body, "") + (f" {{{types} }}" if types else "")
    arguments = "".join(trait.partition("<")[2].split()) + "&" * owner.startswith("&")
    names = tuple(member.name for member in members)
    yield Symbol(
        "implementation", _last_name(trait), _last_name(owner), scope, signature, True, arguments, names
    )


def _imported(node: Node | None, prefix: str) -> Iterator[tuple[str, str]]:
    if node and node.type in ("scoped_use_list", "use_list"):
        path = _text(node.child_by_field_name("path"))
        for inner in (node.child_by_field_name("list") or node).named_children:
            yield from _imported(inner, f"{prefix}{path}::" if path else prefix)
    elif node and not node.type.endswith("comment"):
        path = (prefix + _text(node)).removesuffix("::self")
        yield re.split(r"::| as ", path.removesuffix(" as _"))[-1], path


def _signature(node: Node, body: Node | None, attributes: str) -> str:
    """With no body and no value: those are the fix."""
    text = node.text or b""
    if node.type == "macro_definition":
        rules = (
            _text(rule.child_by_field_name("left"))
            for rule in node.named_children
            if rule.type == "macro_rule"
        )
        return " or ".join(f"{_text(node.child_by_field_name('name'))}!{rule}" for rule in rules)
    positional = body and (body.type == "ordered_field_declaration_list" or node.type == "enum_variant")
    if cut := (None if positional else body) or node.child_by_field_name("value"):
        text = text[: cut.start_byte - node.start_byte]
    gates = "".join(f"{gate} " for gate in re.findall(r"#\[cfg\(.*?\)\]", attributes))
    return gates + re.sub(r"(?<=\() |,? (?=\))", "", _one_line(text)).rstrip(" ;=,")


def _last_name(type_: str) -> str:
    return str(["", *re.findall(r"\w+", type_.partition("<")[0])][-1])


def _descendants(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.children)


def _text(node: Node | None) -> str:
    return _one_line(node.text or b"") if node else ""


def _one_line(code: bytes) -> str:
    plain = _STRING_OR_COMMENT.sub(lambda match: match[1] or " ", code.decode(errors="replace"))
    return " ".join(plain.split())
