"""What a Go file declares, with no bodies and no values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from .syntax import field, one_line, text, walk

_KINDS_OF_VALUE = {
    "interpreted_string_literal": "string",
    "raw_string_literal": "string",
    "int_literal": "int",
    "float_literal": "float64",
    "rune_literal": "rune",
    "true": "bool",
    "false": "bool",
}


@dataclass(frozen=True)
class Declaration:
    kind: str
    name: str
    signature: str
    # What a caller can tell of it: the signature without the names of parameters.
    shape: str
    # The type that has this field or method.
    owner: str = ""


def declarations(root: Node) -> Iterator[Declaration]:
    for node in root.named_children:
        if node.type == "function_declaration":
            yield Declaration("function", field(node, "name"), _header(node), _shape(node))
        elif node.type == "method_declaration" and (receiver := node.child_by_field_name("receiver")):
            owner = next((text(part) for part in walk(receiver) if part.type == "type_identifier"), "")
            yield Declaration("method", field(node, "name"), _header(node), _shape(node), owner)
        elif node.type == "type_declaration":
            for spec in node.named_children:
                yield from _type(spec)
        elif node.type in ("const_declaration", "var_declaration"):
            yield from _values(node)


def _header(node: Node) -> str:
    body = node.child_by_field_name("body")
    end = (body.start_byte if body else node.end_byte) - node.start_byte
    return one_line((node.text or b"")[:end].decode(errors="replace"))


def _shape(function: Node) -> str:
    def types(part: Node | None) -> list[str]:
        if part is None or part.type != "parameter_list":
            return [text(part)] if part else []
        return [
            "..." * each.type.startswith("variadic") + one_line(field(each, "type"))
            for each in part.named_children
            for _ in each.children_by_field_name("name") or [each]
            if each.type != "comment"
        ]

    return repr([types(function.child_by_field_name(name)) for name in ("parameters", "result")])


def _type(spec: Node) -> Iterator[Declaration]:
    name, body = field(spec, "name"), spec.child_by_field_name("type")
    if body is None:
        return
    head = f"type {name}{one_line(field(spec, 'type_parameters'))}{' =' * (spec.type == 'type_alias')}"
    if body.type == "struct_type":
        yield Declaration("struct", name, f"{head} struct", head)
        for member in body.named_children[-1].named_children:
            kind = one_line(field(member, "type"))
            tag = f" {field(member, 'tag')}".rstrip()
            for each in map(text, member.children_by_field_name("name")):
                yield Declaration("field", each, f"{each} {kind}{tag}", kind, name)
            if kind and not field(member, "name"):
                embedded = kind.partition("[")[0].rpartition(".")[2]
                yield Declaration("embedded field", embedded, one_line(text(member)), kind, name)
    elif body.type == "interface_type":
        members = [member for member in body.named_children if member.type != "comment"]
        signature = f"{head} interface {{ {'; '.join(one_line(text(member)) for member in members)} }}"
        shapes = [f"{field(m, 'name')}{_shape(m)}" if field(m, "name") else text(m) for m in members]
        yield Declaration("interface", name, signature, repr(sorted(shapes)))
        for member in (member for member in members if field(member, "name")):
            yield Declaration(
                "interface method", field(member, "name"), one_line(text(member)), _shape(member), name
            )
    else:
        signature = f"{head} {one_line(text(body))}"
        is_function = body.type == "function_type"
        yield Declaration("type", name, signature, f"func{_shape(body)}" if is_function else signature)


def _values(declaration: Node) -> Iterator[Declaration]:
    keyword = declaration.type.partition("_")[0]
    groups = [declaration, *(n for n in declaration.named_children if n.type == "var_spec_list")]
    kind = ""
    for spec in (node for group in groups for node in group.named_children if node.type == f"{keyword}_spec"):
        values = spec.child_by_field_name("value")
        names = [text(node) for node in spec.children_by_field_name("name") if node.is_named]
        for number, name in enumerate(names):
            # A constant with no value repeats the one above.
            if field(spec, "type") or values:
                value = values.named_children[number : number + 1] if values else []
                kind = one_line(field(spec, "type")) or "".join(map(_type_of, value))
            signature = f"{keyword} {name} {kind}".strip()
            yield Declaration("constant" if keyword == "const" else "variable", name, signature, kind)


def _type_of(value: Node) -> str:
    """Where it is plain to see. A test does not compile against another."""
    if value.type == "composite_literal":
        return one_line(field(value, "type"))
    if value.type == "func_literal":
        return _header(value)
    if value.type == "unary_expression" and field(value, "operator") == "&":
        target = _type_of(value.named_children[-1])
        return target and f"*{target}"
    if re.match(r"(?:errors\.New|fmt\.Errorf)\(", text(value)):
        return "error"
    if text(value).startswith("regexp.MustCompile("):
        return "*regexp.Regexp"
    if field(value, "function") == "make":
        return one_line(text(value.named_children[-1].named_child(0)))
    return _KINDS_OF_VALUE.get(value.type, "")
