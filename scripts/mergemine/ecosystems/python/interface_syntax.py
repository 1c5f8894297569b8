"""Read Python of any version with tree-sitter; the host's `ast` knows only its own."""

import codecs
import re
from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_python.language())
_COMPOUND = frozenset(
    {"if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause"}
    | {"with_statement", "for_statement", "block", "ERROR"}
)
DEFINITIONS = ("function_definition", "class_definition")
STRINGS = ("string", "concatenated_string")
IMPORTS = ("import_statement", "import_from_statement")
_ESCAPE = re.compile(
    r"\\(?:[\\'\"abfnrtv\n]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}"
    r"|U(?!0000[dD][89a-fA-F])[0-9a-fA-F]{8}|N\{[A-Za-z0-9 -]+\})"
)


def parse(source: bytes) -> Node:
    return Parser(_LANGUAGE).parse(source).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def children(node: Node, name: str) -> list[Node]:
    """What a field such as `body` or `arguments` holds, less comments."""
    holder = node.child_by_field_name(name)
    return [child for child in holder.named_children if child.type != "comment"] if holder else []


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def statements(nodes: list[Node]) -> Iterator[Node]:
    """One scope's statements, those under `if`, `try` and the like included, and their conditions."""
    stack = nodes[::-1]
    while stack:
        node = stack.pop()
        if node.type in _COMPOUND:
            stack += reversed(node.named_children)
        else:
            yield (
                node.named_children[0]
                if node.type == "expression_statement" and node.named_child_count == 1
                else node
            )


def undecorated(node: Node) -> tuple[Node, list[Node]]:
    definition = node.child_by_field_name("definition") if node.type == "decorated_definition" else None
    return (
        (definition, [child for child in node.children if child.type == "decorator"])
        if definition
        else (node, [])
    )


def imports(node: Node) -> Iterator[tuple[str, str, str]]:
    """For each name of an import statement: the name it binds, what that stands for, and what it loads."""
    module = field(node, "module_name")
    prefix = module if not module or module.endswith(".") else f"{module}."
    for name in node.children_by_field_name("name"):
        loaded = prefix + (field(name, "name") or text(name))
        if alias := field(name, "alias"):
            yield alias, loaded, loaded
        elif module:
            yield text(name), loaded, loaded
        else:
            yield loaded.partition(".")[0], loaded.partition(".")[0], loaded


def string_value(node: Node) -> str:
    """A literal's text, with each interpolation as a field that shows no code."""
    pieces = []
    for string in node.named_children if node.type == "concatenated_string" else [node]:
        prefix = text(string.child(0)).lower() if string.child_count else ""
        for child in string.named_children:
            if child.type == "interpolation":
                name = re.fullmatch(r"(?:\w+\.)*(\w+)", field(child, "expression"))
                pieces.append(f"{{{name[1] if name else 'value'}{field(child, 'type_conversion')}}}")
            elif child.type == "string_content":
                piece = text(child).replace("\r\n", "\n")
                piece = piece.replace("{{", "{").replace("}}", "}") if "f" in prefix else piece
                pieces.append(piece if "r" in prefix else _ESCAPE.sub(_unescape, piece))
    return "".join(pieces)


def is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and all(child.type in STRINGS for child in node.named_children)


def literals(root: Node) -> list[str]:
    """The strings that a module can show at run time: no docstrings, and no lists of its own names."""
    found, stack = [], [root]
    while stack:
        node = stack.pop()
        if node.type in STRINGS:
            found.append(string_value(node))
        elif node.type == "assignment" and field(node, "left") in ("__all__", "__slots__"):
            continue
        elif not is_docstring(node):
            stack += reversed(node.named_children)
    return found


def _unescape(escape: re.Match[str]) -> str:
    try:
        return codecs.decode(escape[0], "unicode_escape")
    except UnicodeDecodeError:
        # No character has this name or number.
        return escape[0]
