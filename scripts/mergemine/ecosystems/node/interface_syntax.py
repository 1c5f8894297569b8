"""What a JavaScript or TypeScript file defines, and which names and strings it uses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

# The second reads JavaScript too, with JSX.
_TYPESCRIPT = Parser(Language(tree_sitter_typescript.language_typescript()))
_TSX = Parser(Language(tree_sitter_typescript.language_tsx()))
_KINDS = {
    **dict.fromkeys(
        ["function_declaration", "generator_function_declaration", "function_signature"], "function"
    ),
    **dict.fromkeys(["class_declaration", "abstract_class_declaration", "class"], "class"),
    **dict.fromkeys(["interface_declaration", "type_alias_declaration"], "type"),
    **dict.fromkeys(["method_definition", "method_signature"], "method"),
    "enum_declaration": "enum",
    "public_field_definition": "property",
    "variable_declarator": "constant",
}
_PROPERTIES = (
    "property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
)
_ASSIGNED = re.compile(r"(?:module\.)?exports\.([\w$]+)|([\w$]+)\.(?:prototype\.)?([\w$]+)")
_SEARCHES = re.compile(r"toThrow|toMatch|toContain|[mM]atch|throws?|rejects|include|contain|Containing")
# Half of a surrogate pair is no character, and stays as it was written.
_CODE_POINT = re.compile(r"(?i)\\[ux]\{?(?!0?d[89a-f]..\}?$)([0-9a-f]{2,5})\}?")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_STRING_OR_COMMENT = re.compile(r"""((["'`])(?:\\.|[^\\\n])*?\2)|//.*|/\*[\s\S]*?\*/""")


class Definition(NamedTuple):
    kind: str
    signature: str
    parameters: int
    is_exported: bool


class Source:
    """With `earlier`, uses count only on lines that the earlier version lacks."""

    def __init__(self, path: str, code: bytes, earlier: bytes = b"") -> None:
        self.definitions: dict[str, Definition] = {}
        self.names: set[str] = set()
        self.properties: set[str] = set()
        # The properties that it gives a value.
        self.keys: set[str] = set()
        # How many arguments each name is called with.
        self.calls: dict[str, set[int]] = defaultdict(set)
        self.imports: set[str] = set()
        self.strings: list[str] = []
        self.searched: set[str] = set()
        root = (_TYPESCRIPT if path.endswith(("ts", ".vue")) else _TSX).parse(code).root_node
        old = set(map(bytes.strip, earlier.splitlines()))
        fresh = {row for row, line in enumerate(code.split(b"\n")) if line.strip() not in old}
        for node in _walk(root):
            if node.start_point[0] in fresh or node.type == "template_string":
                self._use(node)
        exported = {name for statement in root.named_children for name in self._define(statement)}
        for name in sorted(exported):
            known = self.definitions.get(name, Definition("export", "", 0, True))
            self.definitions[name] = known._replace(is_exported=True)

    def _use(self, node: Node) -> None:
        parent = node.parent
        if node.type in (*_PROPERTIES, "identifier", "type_identifier") and parent:
            self.names.add(name := _text(node))
            if node.type in _PROPERTIES:
                self.properties.add(name)
                is_assigned = parent.parent and parent.parent.child_by_field_name("left") == parent
                if parent.type != "member_expression" or is_assigned:
                    self.keys.add(name)
        elif node.type in ("call_expression", "new_expression") and (given := _field(node, "arguments")):
            self.calls[_text(node.named_children[0]).rpartition(".")[2]].add(len(_items(given)))
        elif node.type in ("string", "template_string", "regex_pattern") and parent:
            call = next((n for n in _ancestors(node) if n.type == "call_expression"), None)
            callee = _text(_field(call, "function")).rpartition(".")[2] if call else ""
            if parent.type in ("import_statement", "export_statement") or callee in (
                "require",
                "import",
                "mock",
            ):
                self.imports.add(_literal(node))
            # A test's title is no output.
            elif not (parent.parent == call and callee in ("it", "test", "describe")):
                self.strings.append(_literal(node))
                if _SEARCHES.search(callee):
                    self.searched.add(_literal(node))

    def _define(self, node: Node) -> Iterator[str]:
        """Records what a top-level statement defines, and gives the names that it exports."""
        if node.type == "export_statement":
            is_default = any(child.type == "default" for child in node.children)
            if inner := _field(node, "declaration") or _field(node, "value"):
                known = set(self.definitions)
                yield from self._define(inner)
                if is_default:
                    self._add("default", "export", inner)
                yield from (
                    ["default"] if is_default else (n for n in set(self.definitions) - known if "." not in n)
                )
            for specifier in (n for n in _walk(node) if n.type == "export_specifier" and not inner):
                yield _text(specifier.named_children[-1])
        elif node.type in ("lexical_declaration", "variable_declaration", "expression_statement"):
            for child in node.named_children:
                yield from self._define(child)
        elif node.type == "assignment_expression" and (value := _field(node, "right")):
            target = _text(_field(node, "left"))
            if target in ("module.exports", "exports"):
                yield from self._define(value)
                for member in _items(value) if value.type == "object" else []:
                    yield (name := _text(_field(member, "key") or _field(member, "name") or member))
                    if member.type != "shorthand_property_identifier":
                        self._add(name, "export", _field(member, "value") or member)
            elif match := _ASSIGNED.fullmatch(target):
                if not (match[1] and match[1] in self.definitions):
                    self._add(
                        match[1] or f"{match[2]}.{match[3]}", "constant" if match[1] else "property", value
                    )
                yield from filter(None, [match[1]])
        elif (kind := _KINDS.get(node.type)) and (name := _text(_field(node, "name"))):
            self._add(name, kind, _field(node, "value") or node if kind == "constant" else node)

    def _add(self, name: str, kind: str, node: Node) -> None:
        parameters, body = _field(node, "parameters") or _field(node, "parameter"), _field(node, "body")
        signature, count = "", 0
        if parameters:
            kind = "method" if "." in name else "function"
            start = _field(node, "type_parameters") or parameters
            end = _field(node, "return_type") or parameters
            text = (node.text or b"")[start.start_byte - node.start_byte : end.end_byte - node.start_byte]
            words = " ".join(_STRING_OR_COMMENT.sub(r"\1", text.decode(errors="replace")).split())
            prefix = "".join(
                f"{c.type} " for c in node.children if c.type in ("static", "async", "get", "set")
            )
            signature = prefix + name.rpartition(".")[2] + (words if words[:1] in "(<" else f"({words})")
            count = len(_items(parameters)) if parameters.type == "formal_parameters" else 1
        self.definitions.setdefault(name, Definition(kind, signature, count, False))
        for member in body.named_children if body and body.type == "class_body" else []:
            if member.type in _KINDS:
                self._add(
                    f"{name}.{_text(_field(member, 'name'))}", "property", _field(member, "value") or member
                )


def _field(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def _items(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent and not node.type.endswith(("statement", "function")):
        yield (node := node.parent)


def _literal(node: Node) -> str:
    """The text that a string stands for, with `{name}` for each value in it."""
    parts = []
    for child in node.named_children:
        text = _text(child).replace("\r\n", "\n")
        if child.type == "template_substitution":
            text = "{" + [*re.findall(r"[A-Za-z_]\w*", text), "value"][0] + "}"
        elif child.type == "escape_sequence" and len(text) == 2:
            text = _ESCAPES.get(text[1], text[1])
        elif child.type == "escape_sequence" and (code := _CODE_POINT.fullmatch(text)):
            text = chr(int(code[1], 16))
        parts.append(text)
    return _text(node) if node.type == "regex_pattern" else "".join(parts)
