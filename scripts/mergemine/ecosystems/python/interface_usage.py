"""What the listed tests ask of the product: the names they reach, the calls they make, the text they hold."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from tree_sitter import Node

from mergemine.ecosystems.python import interface_syntax as syntax
from mergemine.ecosystems.python.interface_reach import Reached, reached
from mergemine.ecosystems.python.interface_syntax import children, text
from mergemine.task.evidence import Evidence

_BY_NAME = frozenset({"getattr", "hasattr", "setattr", "delattr", "object", "spy"})
_SEARCHES = re.compile(
    r"assert(?:In|\w*Regexp?|\w+Message|Contains)|\w*match(?:_lines)?|search|(?:starts|ends)with"
)
# What a test says about itself.
_LABELS = ("id", "ids", "reason")
_DOTTED = re.compile(r"\w+(?:[.:]\w+)+")


@dataclass(frozen=True)
class Call:
    positional: int
    keywords: frozenset[str]
    # With `*args` or `**kwargs`, more may be passed than can be seen.
    unpacks: bool


@dataclass
class Usage:
    # Names reached through an import, such as `click.utils.echo`.
    dotted: set[str] = field(default_factory=set)
    # Names read from, or overridden on, objects of unknown type.
    attributes: set[str] = field(default_factory=set)
    # Identifiers bound by no import in sight.
    bare: set[str] = field(default_factory=set)
    # By the callee's last name.
    calls: dict[str, set[Call]] = field(default_factory=lambda: defaultdict(set))
    # String literals: those looked for inside some output, and the others.
    searched: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    star_import: bool = False


def usage(evidence: Evidence) -> Usage:
    found = Usage()
    roots = {file.path: syntax.parse(file.after) for file in evidence.tests if file.path.endswith(".py")}
    aliases = {path: _aliases(root.named_children) for path, root in roots.items()}
    for item in reached(evidence, roots):
        _read(item, dict(aliases[item.file.path]), found)
    for file in evidence.tests:
        if file.path not in roots and b"\0" not in file.after:
            # Snapshots, doctests and other data.
            found.strings.update(line.decode(errors="replace") for line in file.added_lines())
    return found


def _aliases(body: list[Node]) -> dict[str, str]:
    nodes = (node for node in syntax.statements(body) if node.type in syntax.IMPORTS)
    return {bound: target for node in nodes for bound, target, _ in syntax.imports(node)}


def _read(item: Reached, aliases: dict[str, str], found: Usage) -> None:
    if item.overrides:
        found.attributes.add(item.overrides)
    stack = [(item.node, False)]
    while stack:
        node, searched = stack.pop()
        inner = node.named_children
        if node.type in syntax.IMPORTS:
            found.star_import |= inner[-1].type == "wildcard_import"
            for bound, target, loaded in syntax.imports(node):
                aliases[bound] = target
                found.dotted.add(loaded)
            continue
        if syntax.is_docstring(node) and ">>>" not in text(node):
            continue
        if node.type in ("identifier", "attribute"):
            if dotted := _resolve(node, aliases):
                found.dotted.add(dotted)
                continue
            (found.bare if node.type == "identifier" else found.attributes).add(_last_name(node))
            inner = inner[:1]
        elif node.type in syntax.STRINGS:
            if item.runs:
                _string(syntax.string_value(node), searched, found)
            inner = [each for each in syntax.walk(node) if each.type == "interpolation"]
        elif node.type == "call":
            name = _call(node, aliases, found)
            searched = bool(_SEARCHES.fullmatch(name)) or (
                searched and name in ("escape", "compile", "format")
            )
        elif node.type == "keyword_argument":
            keyword = text(inner[0])
            is_label = keyword in _LABELS and _resolve(_callee(node), aliases).startswith("pytest.")
            searched, inner = keyword == "match", [] if is_label else inner[1:]
        elif node.type == "comparison_operator":
            searched = syntax.field(node, "operators") == "in"
        elif node.type == "assert_statement":
            # What follows the comma is the test's own message.
            inner = inner[:1]
        elif node.type == "class_definition" and children(node, "superclasses"):
            for member in syntax.statements(children(node, "body")):
                member = syntax.undecorated(member)[0]
                found.attributes.add(syntax.field(member, "name") or syntax.field(member, "left"))
        stack += ((child, searched) for child in reversed(inner))


def _string(value: str, searched: bool, found: Usage) -> None:
    (found.searched if searched else found.strings).add(value)
    if _DOTTED.fullmatch(value):
        found.dotted.add(value.replace(":", "."))


def _call(node: Node, aliases: dict[str, str], found: Usage) -> str:
    callee = node.children[0]
    name = _resolve(callee, aliases).rpartition(".")[2] or _last_name(callee)
    arguments = children(node, "arguments")
    keywords = [syntax.field(each, "name") for each in arguments if each.type == "keyword_argument"]
    splats = sum(each.type.endswith("_splat") for each in arguments)
    found.calls[name].add(Call(len(arguments) - len(keywords) - splats, frozenset(keywords), bool(splats)))
    if name in _BY_NAME and len(arguments) > 1 and arguments[1].type == "string":
        attribute, holder = syntax.string_value(arguments[1]), _resolve(arguments[0], aliases)
        if holder:
            found.dotted.add(f"{holder}.{attribute}")
        else:
            found.attributes.add(attribute)
    return name


def _callee(argument: Node) -> Node:
    call = argument.parent and argument.parent.parent
    return call.children[0] if call else argument


def _resolve(node: Node, aliases: dict[str, str]) -> str:
    """The full name of `a.b.c` when `a` was imported."""
    names = []
    while node.type == "attribute":
        names.append(syntax.field(node, "attribute"))
        node = node.children[0]
    root = aliases.get(text(node)) if node.type == "identifier" else None
    return ".".join([root, *reversed(names)]) if root else ""


def _last_name(node: Node) -> str:
    return text(node) if node.type == "identifier" else syntax.field(node, "attribute")
