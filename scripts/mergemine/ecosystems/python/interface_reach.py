"""Which code of the test files runs for the listed tests."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from mergemine.ecosystems.python import interface_syntax as syntax
from mergemine.ecosystems.python.interface_syntax import children, field, text
from mergemine.task.evidence import Evidence, FileVersions

# The runner calls these, though no test names them.
_IMPLICIT = re.compile(r"(?:async)?(?:set_?up|tear_?down)|pytest_|__", re.I)


@dataclass(frozen=True)
class Reached:
    node: Node
    file: FileVersions
    # False for code that only has to survive the import, such as the decorators of an unlisted test.
    runs: bool
    # A class body's own names may override the product's.
    overrides: str = ""


def reached(evidence: Evidence, roots: dict[str, Node]) -> Iterator[Reached]:
    """Code that may depend on the fix: all that runs at import, and what the listed tests call.

    A test that passed before the fix and has not changed since is left out.
    """
    failing, passing = _listed(evidence.fail_to_pass), _listed(evidence.pass_to_pass)
    helpers: dict[str, list[Reached]] = defaultdict(list)
    pending: list[Reached] = []
    for file in evidence.tests:
        if file.path not in roots:
            continue
        scope = list(_definitions(roots[file.path].named_children, None))
        defined = {field(syntax.undecorated(node)[0], "name") for node, _ in scope}
        # A doctest or a generated test has no function to start from, so everything counts.
        everything = bool(failing[file.path] - defined)
        for statement, owner in scope:
            node, decorators = syntax.undecorated(statement)
            name = field(node, "name") if node.type in syntax.DEFINITIONS else ""
            helper_class = owner is not None and not _is_test_class(owner)
            if node.type == "function_definition":
                whole = Reached(statement, file, True, name if helper_class else "")
                changed = name in passing["*"] and (statement.text or b"") not in file.before
                automatic = _IMPLICIT.match(name) or any("autouse" in text(each) for each in decorators)
                if (
                    everything
                    or changed
                    or _fails(name, owner, file, failing)
                    or (automatic and not helper_class)
                ):
                    pending.append(whole)
                    continue
                if helper_class and owner:
                    helpers[field(owner, "name")].append(whole)
                elif not name.startswith("test") or any("fixture" in text(each) for each in decorators):
                    for alias in [name, *re.findall(r"name *= *.(\w+)", " ".join(map(text, decorators)))]:
                        helpers[alias].append(whole)
                yield from (
                    Reached(part, file, False) for part in [*decorators, *children(node, "parameters")]
                )
            elif node.type == "class_definition":
                header = [*decorators, *children(node, "superclasses")]
                pending += [Reached(part, file, True) for part in header if _is_test_class(node)]
                yield from (Reached(part, file, False) for part in header)
            elif node.type == "assignment" and not everything and field(node, "left") != "pytestmark":
                left = field(node, "left")
                key = field(owner, "name") if owner and helper_class else left
                helpers[key].append(Reached(node, file, True, left if helper_class else ""))
                yield Reached(node, file, False)
            elif node.type in syntax.IMPORTS:
                yield Reached(node, file, False)
            elif node.type not in (*syntax.STRINGS, "comment"):
                pending.append(Reached(node, file, True))
    while pending:
        yield (item := pending.pop())
        for word in dict.fromkeys(re.findall(r"\w+", text(item.node))):
            if word in helpers:
                # A file's own helper hides one of the same name elsewhere.
                own = [each for each in helpers[word] if each.file is item.file]
                pending += own or helpers[word]
                helpers[word] = [each for each in helpers[word] if own and each.file is not item.file]


def _listed(ids: list[str]) -> dict[str, set[str]]:
    """Function names by file, and under "*" for all files."""
    names: dict[str, set[str]] = defaultdict(set)
    for test in ids:
        path, _, rest = test.partition("::")
        name = rest.partition("[")[0].rpartition("::")[2]
        names[path].add(name)
        names["*"].add(name)
    return names


def _fails(name: str, owner: Node | None, file: FileVersions, failing: dict[str, set[str]]) -> bool:
    # A method may be inherited by a class in another file.
    return name in failing["*" if owner else file.path]


def _definitions(body: list[Node], owner: Node | None) -> Iterator[tuple[Node, Node | None]]:
    for statement in syntax.statements(body):
        yield statement, owner
        node = syntax.undecorated(statement)[0]
        if node.type == "class_definition":
            yield from _definitions(children(node, "body"), node)


def _is_test_class(node: Node) -> bool:
    return "Test" in field(node, "name") + field(node, "superclasses")
