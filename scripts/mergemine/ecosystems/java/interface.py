"""The names and messages that a Java fix introduces and its tests use.

A test class compiles whole, so every name in it counts, and not only those in the listed tests. Types are not
inferred: a new method is stated when a test calls one of its name with as many arguments.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...task.evidence import Evidence, FileVersions
from ..needs import Literals, Need, new_messages
from .interface_syntax import TYPES, Declaration, calls, declarations, package, parse, strings, text, walk
from .test_files import method_of

_SEARCHING = re.compile(r"(?i).*(?:contain|startsWith|endsWith|match|message|indexOf).*")
_PROPERTY = re.compile(r"(?m)^[ \t]*(?:\\.|[^\s=:\\])+[ \t]*[=:]?[ \t]*(.*)")
_COMMENT_OR_BREAK = re.compile(r"(?m)^[ \t]*[#!].*|\\\r?\n[ \t]*|(\\.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def needs(evidence: Evidence) -> list[Need]:
    tests = [parse(file.after) for file in evidence.tests if file.path.endswith(".java")]
    usage = _Usage(tests, evidence)
    names = [need for file in evidence.source if file.path.endswith(".java") for need in usage.needs_in(file)]
    stated = {word for need in names for word in re.findall(r"\w+", need.signature)}
    messages = new_messages(evidence, list(map(_literals, evidence.source)), usage.searched, usage.strings)
    return names + [message for message in messages if message.name not in stated]


class _Usage:
    def __init__(self, tests: list[Node], evidence: Evidence) -> None:
        self.evidence = evidence
        nodes = [node for root in tests for node in walk(root)]
        self.words = {text(node) for node in nodes if node.type.endswith("identifier")}
        # Where a word may be a field or a constant, and not a variable of the test's own.
        local = {
            text(n.child_by_field_name("name"))
            for n in nodes
            if n.type in ("variable_declarator", "formal_parameter")
        }
        self.fields = self.words - local | {text(n.children[-1]) for n in nodes if n.type == "field_access"}
        self.calls = {call for root in tests for call in calls(root)}
        # A test's own class may implement a method that the fix declares.
        self.implemented = {
            text(node.child_by_field_name("name"))
            for node in nodes
            if node.type == "method_declaration" and text(node.children[0]).startswith("@Override")
        }
        self.searched, self.strings = set[str](), set[str]()
        listed = {method_of(test) for test in evidence.fail_to_pass + evidence.pass_to_pass}
        for value, node in (found for root in tests for found in strings(root)):
            if _is_run(node, listed):
                call = node.parent and node.parent.parent
                searching = call and _SEARCHING.fullmatch(text(call.child_by_field_name("name")))
                (self.searched if searching else self.strings).add(value)

    def needs_in(self, file: FileVersions) -> Iterator[Need]:
        root = parse(file.after)
        old = {each.key: each for each in declarations(parse(file.before))}
        old_names = {each.names for each in old.values()}
        now = list(declarations(root))
        changed = [each for each in now if each.key not in old or old[each.key].shape != each.shape]
        used = [each for each in changed if self._is_used(each, each.names in old_names)]
        # A type that the tests never spell is still needed to hold a member, or to be what one returns.
        spelled = {word for each in used for word in [*each.names, *re.findall(r"\w+", each.signature)]}
        for each in changed:
            if each in used or (
                each.node.type in TYPES and each.key not in old and each.names[-1] in spelled
            ):
                name = ".".join(filter(None, [package(root), *each.names]))
                yield Need(each.kind, name, file.path, each.signature, each.private)

    def _is_used(self, declared: Declaration, name_is_old: bool) -> bool:
        name = declared.names[-1]
        # By reflection, which reaches private names too.
        if name in self.strings and not self.evidence.base_has_word(name):
            return True
        if declared.private:
            return False
        if declared.node.type in TYPES:
            return name in self.words
        if declared.kind in ("field", "constant"):
            return name in self.fields
        if declared.kind == "element":
            return declared.names[-2] in self.words
        # An override is how the fix works, unless it is the only place where the name is declared.
        if declared.overrides and not name_is_old and self.evidence.base_has_word(name):
            return False
        return name in self.implemented or any(
            called == name and declared.takes(n) for called, n in self.calls
        )


def _is_run(node: Node, listed: set[str]) -> bool:
    """Anything but the inside of a test that is in neither list."""
    holder: Node | None = node
    while holder:
        if holder.type == "method_declaration" and re.search(r"@\w*Test\b", text(holder.children[0])):
            return text(holder.child_by_field_name("name")) in listed
        holder = holder.parent
    return True


def _literals(file: FileVersions) -> Literals:
    def read(content: bytes) -> list[str]:
        if file.path.endswith(".properties"):
            return _property_values(content.decode("utf-8-sig", errors="replace"))
        return [value for value, _ in strings(parse(content))] if file.path.endswith(".java") else []

    return Literals(file.path, read(file.before), read(file.after))


def _property_values(content: str) -> list[str]:
    def unescaped(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    values = _PROPERTY.findall(_COMMENT_OR_BREAK.sub(r"\1", content))
    texts = (re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", unescaped, value) for value in values)
    # Two escapes may be the halves of one character.
    return [each.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for each in texts]
