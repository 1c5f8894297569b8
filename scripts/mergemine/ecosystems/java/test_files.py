"""Which Java files are tests, which of them to run, and which tests a PR changes."""

from __future__ import annotations

import os
import posixpath
import re
from typing import TYPE_CHECKING

from ...history.change import Edit
from ...history.git import Tree
from ...verifier.globs import Globs
from ...verifier.results import Run
from .inside.building import HAS_TESTS
from .poms import folders_above

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# Maven decides by folder, never by name: `src/main/java/a/test/TestKit.java` is shipped code.
_FOLDERS = [
    *(f"**/src/{name}/**" for name in ("test", "tests", "test-*", "it", "*-test", "*Test", "testFixtures")),
    *("test/**", "tests/**", "src-test/**"),
]
_TEST_METHOD = re.compile(rb"@[\w.]*Test(?:Factory|Template)?\b[^{;]*?(\w+)\s*\([^{;]*\{|void\s+(test\w*)")
_WITH_ARGUMENTS = re.compile(rb'(@[\w.]+)\((?:"(?:\\.|[^"\\])*+"|[^"()])*+\)')
_METHOD = re.compile(r"\b(?:void|Dynamic\w+>?)\s+(\w+)\s*\(")
# A helper that more classes use is a general one, and a touched test shows what its change is for.
_MOST_USERS = 10


def test_paths(edits: list[Edit], merged: Tree) -> list[str]:
    return _FOLDERS


def adds_test_function(before: bytes, after: bytes) -> bool:
    old, new = (_TEST_METHOD.findall(_WITH_ARGUMENTS.sub(rb"\1", side)) for side in (before, after))
    return len(new) > len(old) or not set(new) <= set(old)


def targets(subject: Subject) -> list[str]:
    """The touched test classes; for a base class, helper or fixture, those that name it, or else lie near."""
    tree, is_test = subject.merged, Globs(subject.change.test_paths)
    sources = [p for p in tree.entries if p.endswith(".java") and p in is_test and "/resources/" not in p]
    tree.read_all(sources)

    def is_abstract(path: str) -> bool:
        return bool(re.search(rf"\b(?:abstract\s[\w\s]*class|interface)\s+{_stem(path)}\b", tree.text(path)))

    def runnable(path: str) -> bool:
        text = tree.text(path)
        inherits = re.search(
            rf"class\s+{_stem(path)}(?:(?<=Test)|(?<=Tests))\s+(?:extends|implements)\b", text
        )
        return bool(HAS_TESTS.search(text) or inherits) and not is_abstract(path)

    def naming(path: str, before: str = "") -> list[str]:
        name = re.compile(rf"{before}\b{_stem(path)}\b")
        word = os.fsencode(posixpath.splitext(posixpath.basename(path))[0])
        likely = (other for other in sources if other != path and word in tree.read(other))
        return [other for other in likely if name.search(tree.text(other))]

    if subject.whole_suite:
        return sorted(filter(runnable, sources))
    changed = [edit.path for edit in subject.change.tests]
    reached = [path for path in changed if path in sources]
    for path in reached:
        if is_abstract(path) and (path not in changed or HAS_TESTS.search(tree.text(path))):
            reached += [p for p in naming(path, r"\b(?:extends|implements)\s[^{;]*") if p not in reached]
    touched = {p for p in reached if runnable(p) or not (p in changed or is_abstract(p))}
    chosen = set(touched)
    for path in (path for path in changed if not touched or (path in tree and path not in touched)):
        users = list(filter(runnable, naming(path)))
        if not touched:
            chosen.update(users or _near(path, list(filter(runnable, sources)), tree))
        elif len(users) <= _MOST_USERS and touched.isdisjoint(users):
            chosen.update(users)
    return sorted(chosen)


def _stem(path: str) -> str:
    return re.escape(posixpath.splitext(posixpath.basename(path))[0])


def _near(path: str, classes: list[str], tree: Tree) -> list[str]:
    """Those of the nearest enclosing package, within the module."""
    module = ["", *folders_above(tree, path.partition("/resources/")[0])][-1]
    folder = posixpath.dirname(path.replace("/resources/", "/java/", 1))
    while not (inside := [p for p in classes if not folder or p.startswith(f"{folder}/")]) and len(
        folder
    ) > len(module):
        folder = posixpath.dirname(folder)
    return inside


def changed_tests(subject: Subject, run: Run) -> set[str]:
    names = {
        name
        for edit in subject.change.tests
        if edit.path.endswith(".java")
        for name, _ in _methods(subject.merged.text(edit.path)) - _methods(subject.base.text(edit.path))
    }
    touched = {edit.path for edit in subject.change.tests}.intersection(run.units.values())
    return {
        test
        for test, unit in run.units.items()
        if method_of(test) in names and (unit in touched or not touched)
    }


def method_of(test: str) -> str:
    return re.split(r"[^\w$]", test.split("::", 2)[-1])[0]


def _methods(source: str) -> set[tuple[str, str]]:
    """Each method's name and text, with the annotations above it. By indentation, which is enough here."""
    found, start = set(), 0
    for match in _METHOD.finditer(source):
        line = source[source.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0].rstrip()
        indent = line[: len(line) - len(line.lstrip())]
        if match.start() >= start:
            is_one_line = re.search(r"[};]\s*(?://.*)?$", line)
            end = source.find("\n" if is_one_line else f"\n{indent}}}", match.end())
            end = end if end > 0 else len(source)
            text = source[start : match.start()]
            found.add(
                (match[1], " ".join([*text[max(0, text.find("@")) :].split(), source[match.start() : end]]))
            )
            start = end
    return found
