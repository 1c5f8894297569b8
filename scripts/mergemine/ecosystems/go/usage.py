"""What Go test files mention. One missing name breaks a whole package, so all of a file counts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from ...task.evidence import FileVersions
from . import syntax
from .modules import folder_of, package_name

_SEARCHING = re.compile(r"(?i)contain|prefix|suffix|match|regexp|equalerror|output")
_EXAMPLE_OUTPUT = re.compile(r"//\s*(?:unordered )?output:(.*(?:\n\s*//.*)*)", re.IGNORECASE)
_LARGEST_DATA = 200_000


@dataclass
class Usage:
    # Unqualified names, by the folder whose package they are looked up in.
    bare: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # Qualified names, by import path.
    imported: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # Selected, given as keys, or declared as methods: anywhere, and on the lines that the PR adds.
    members: set[str] = field(default_factory=set)
    fresh_members: set[str] = field(default_factory=set)
    # Fields of the tests' own structs, and the members that are called or declared as methods.
    own_fields: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    # Types of which a value is written without the names of its fields.
    unkeyed: set[str] = field(default_factory=set)
    searched: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)

    def names(self, folder: str) -> set[str]:
        """Those that may be of this folder's package. Any import path may be the root's."""
        paths = [path for path in self.imported if folder == "." or _ends_alike(path, folder)]
        return self.bare[folder].union(*(self.imported[path] for path in paths))


def _ends_alike(import_path: str, folder: str) -> bool:
    # A nested module has a path of its own, often with a major version.
    return folder.rpartition("/")[2] in import_path.split("/")[-2:]


def usage(tests: Iterable[FileVersions]) -> Usage:
    used = Usage()
    for file in tests:
        if file.path.endswith(".go") and "testdata/" not in file.path:
            _add(used, file)
        elif b"\0" not in file.after and len(file.after) < _LARGEST_DATA:
            used.strings.update(line.decode(errors="replace") for line in file.added_lines())
    return used


def _add(used: Usage, file: FileVersions) -> None:
    root = syntax.parse(file.after)
    nodes, added = list(syntax.walk(root)), set(file.added_lines())
    lines = file.after.split(b"\n")
    imports = {
        syntax.field(node, "name") or package_name(path): path
        for node in nodes
        if node.type == "import_spec" and (path := syntax.field(node, "path")[1:-1])
    }
    bare = [used.bare[folder_of(file.path)], *([used.imported[imports["."]]] if "." in imports else [])]
    for top in (node for node in root.named_children if node.type != "import_declaration"):
        parts = list(syntax.walk(top))
        own = {syntax.text(node) for node in parts if _is_declared_here(node)}
        for node in parts:
            name, parent = syntax.text(node) if node.child_count == 0 else "", node.parent
            if not parent or not node.type.endswith("identifier"):
                continue
            qualifier = syntax.field(parent, "operand") or syntax.field(parent, "package")
            if qualifier in imports.keys() - own and parent.named_children[-1] == node:
                used.imported[imports[qualifier]].add(name)
                continue
            if parent.type == "field_declaration" and node.type == "field_identifier":
                used.own_fields.add(name)
            if _is_member(node, parent):
                if file.after[node.end_byte : node.end_byte + 1] == b"(":
                    used.called.add(name)
                used.members.add(name)
                if lines[node.start_point.row].strip() in added:
                    used.fresh_members.add(name)
            if node.type != "field_identifier" and name not in own:
                for names in bare:
                    names.add(name)
    for node in nodes:
        body = node.child_by_field_name("body") if node.type == "composite_literal" else None
        if body and (kind := node.child_by_field_name("type")):
            used.unkeyed.update(_unkeyed(kind, body))
    for node in syntax.strings(root):
        call = node.parent.parent if node.parent else None
        is_searched = call and _SEARCHING.search(syntax.field(call, "function"))
        (used.searched if is_searched else used.strings).add(syntax.string_value(node))
    for output in _EXAMPLE_OUTPUT.findall(file.after.decode(errors="replace")):
        used.strings.add(re.sub(r"(?m)^\s*//", "", output))


def _is_declared_here(node: Node) -> bool:
    parent = node.parent
    if not parent or node.type not in ("identifier", "type_identifier"):
        return False
    if parent.type == "expression_list" and parent.parent:
        declares = parent.parent.type in ("short_var_declaration", "range_clause")
        return declares and parent.parent.child_by_field_name("left") == parent
    kinds = ("parameter_declaration", "var_spec", "const_spec", "type_spec", "function_declaration")
    return parent.type in kinds and node in parent.children_by_field_name("name")


def _is_member(node: Node, parent: Node) -> bool:
    if node.type == "field_identifier":
        return parent.type != "field_declaration"
    pair = parent.parent
    return pair is not None and pair.type == "keyed_element" and pair.named_children[0] == parent


def _unkeyed(kind: Node, body: Node) -> Iterator[str]:
    """In a slice or a map, the elements are the values, and leave their type out."""
    if inner := kind.child_by_field_name("element") or kind.child_by_field_name("value"):
        for child in body.named_children:
            element = child.named_children[-1] if child.type == "keyed_element" else child
            for value in element.named_children:
                if value.type == "literal_value":
                    yield from _unkeyed(inner, value)
    elif kind.type != "struct_type" and any(child.type == "literal_element" for child in body.named_children):
        yield from re.findall(r"\w+", syntax.text(kind).partition("[")[0])[-1:]
