"""Which JavaScript and TypeScript files are tests, which of them to run, and which tests a PR changes."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ...history.change import Edit
from ...history.git import Tree
from ...verifier.globs import Globs, literal
from ...verifier.results import Run
from .manifests import upwards

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

CODE = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
# What makes a test file's path into that of its snapshots.
SNAPSHOT_PARTS = r"__snapshots__/|\.snap(?:shot)?$"
_KINDS = ("test", "spec", "tests", "test-d", "spec-d")
_PATHS = [
    *(f"**/*.{kind}.*" for kind in _KINDS),
    *(f"**/{stem}{ending}" for stem in ("test", "*_test", "*-test") for ending in CODE),
    *(f"**/__{name}__/**" for name in ("tests", "test", "mocks", "snapshots", "fixtures")),
    *(f"{top}{name}/**" for top in ("", "packages/*/") for name in ("test", "spec", "test-d", "fixtures")),
    *("**/tests/**", "**/*.snap", "**/*.snapshot", "**/setupTests.*", "**/test-utils.*", "**/test-helpers.*"),
    *(f"**/{runner}{name}.*" for runner in ("jest", "vitest", "mocha") for name in (".setup", "-setup")),
]
_KNOWN = Globs(_PATHS)
# Anywhere in the tree, unless shipped code imports them.
_HELPERS = ("fixtures", "testdata", "test-data", "test-fixtures", "testUtils", "testHelpers", "test-utils")
_NOT_RUN = Globs(["**/*.*-d.*", "**/*.d.ts", "**/node_modules/**", "**/fixtures/**", "**/__*fixtures__/**"])
_NAMED_AS_TEST = Globs([f"**/*.{kind}.*" for kind in _KINDS])
_CALL = rb"(?<![\w.$])(?:it|test|specify|describe|suite)(?:\.\w+)*\s*"
# ESLint's RuleTester makes the calls itself.
_HAS_TESTS = re.compile(_CALL + rb"[(`]|[tT]ester\.run\(")
_EXPORTS = re.compile(rb"(?m)^(?:module\.exports|exports\.|export )")
# A helper that more tests use is a general one, and a touched test shows what its change is for.
_MOST_USERS = 10
_TITLE = re.compile(_CALL + rb"""\(\s*(["'`])((?:\\.|[^\\\n])*?)\1""")


def test_paths(edits: list[Edit], merged: Tree) -> list[str]:
    found: dict[str, None] = {}
    for edit in edits:
        parts = edit.path.split("/")
        # Deeper down, these names are as often shipped code. Then they hold no tests.
        for depth in (n for n, part in enumerate(parts[:-1], 1) if part in ("test", "spec")):
            folder = "/".join(parts[:depth])
            if f"{folder}/-" not in _KNOWN:
                inside = [path for path in merged.entries if path.startswith(f"{folder}/")]
                inside = sorted(
                    (p for p in inside if p.endswith(CODE)), key=lambda p: p not in _NAMED_AS_TEST
                )
                if any(map(_HAS_TESTS.search, merged.read_all(inside[:50]))):
                    found[f"{literal(folder)}/**"] = None
        # A command or an action that happens to be called `test`.
        is_doubtful = re.search(r"/(?:[^/]*[-_])?test\.\w+$", edit.path) and f"{edit.path}-" not in _KNOWN
        if is_doubtful and edit.path in merged and not _HAS_TESTS.search(merged.read(edit.path)):
            found[f"!{literal(edit.path)}"] = None
    touched = {part.partition(".")[0] for e in edits if e.path not in _KNOWN for part in e.path.split("/")}
    helpers = [name for name in _HELPERS if name not in touched or not _is_shipped(name, merged)]
    return [*(f"**/{name}{end}" for name in helpers for end in (".*", "/**")), *_PATHS, *sorted(found)]


def _is_shipped(name: str, tree: Tree) -> bool:
    imports = f"(from|require|import)[ (]*[\"'][^\"']*/{name}[/.\"']"
    listed = tree.git.text("grep", "-lzE", imports, tree.commit, check=False).split("\0")[:-1]
    users = (entry.partition(":")[2] for entry in listed)
    return any(path.endswith(CODE) and not re.search("(?i)test|spec|fixture|stories", path) for path in users)


def targets(subject: Subject) -> list[str]:
    """The touched test files, and those that use touched helpers or data; or else the enclosing folder's."""
    tree, is_test = subject.merged, Globs(subject.change.test_paths)

    def runnable(paths: list[str]) -> set[str]:
        paths = [p for p in paths if p in tree and p.endswith(CODE) and p in is_test and p not in _NOT_RUN]
        found = zip(paths, tree.read_all(paths), strict=True)
        return {path for path, content in found if path in _NAMED_AS_TEST or _HAS_TESTS.search(content)}

    changed = [edit.path for edit in subject.change.tests if not re.search(r"test-d[./]|spec-d\.", edit.path)]
    chosen = runnable([re.sub(SNAPSHOT_PARTS, "", path) for path in changed])
    if subject.whole_suite:
        return sorted(runnable(list(tree.entries)))
    # Tests that a file exports run only where they are called.
    shared = {path for path in chosen if path not in _NAMED_AS_TEST and _EXPORTS.search(tree.read(path))}
    touched, parts = chosen - shared, [path for path in changed if path in shared or path not in chosen]
    parts = [path for path in parts if not touched or (path in tree and not re.search(SNAPSHOT_PARTS, path))]
    everything = runnable(list(tree.entries)) - shared if parts else set()
    users_of = _users(everything, tree)
    for path in parts:
        users = users_of(path)
        if not touched or path in shared or (len(users) <= _MOST_USERS and users.isdisjoint(touched)):
            chosen |= users
    for folder in () if touched else {posixpath.dirname(path) for path in parts}:
        nearby = (
            {p for p in everything if not above or p.startswith(f"{above}/")} for above in upwards(folder)
        )
        chosen |= next(filter(None, nearby), set())
    return sorted(chosen)


def _users(tests: set[str], tree: Tree) -> Callable[[str], set[str]]:
    """Finds the tests of a file's package that name it; or else name a folder of data above it."""
    with_tests = {above for test in tests for above in upwards(test)} | {""}

    @cache
    def naming(stem: str, package: str) -> set[str]:
        named = re.compile(rb"""[/"'`]%b[/."'`]""" % re.escape(os.fsencode(stem)))
        inside = (test for test in tests if test.startswith(posixpath.join(package, "")))
        return {test for test in inside if named.search(tree.read(test))}

    def users_of(path: str) -> set[str]:
        package = next((f for f in upwards(path) if f in with_tests and f"{f}/package.json" in tree), "")
        stems = (PurePosixPath(part).stem for part in upwards(path) if part not in with_tests)
        return next(filter(None, (naming(stem, package) for stem in stems)), set())

    return users_of


def adds_test_function(before: bytes, after: bytes) -> bool:
    old, new = ([title for title, _ in _tests(content)] for content in (before, after))
    return len(new) > len(old) or not set(new) <= set(old)


def changed_tests(subject: Subject, run: Run) -> set[str]:
    titles = {
        edit.path: {
            title
            for title, _ in {*_tests(subject.merged.read(edit.path))}
            - {*_tests(subject.base.read(edit.path))}
        }
        for edit in subject.change.tests
        if edit.path in run.units.values()
    }
    return {
        test
        for test, unit in run.units.items()
        if any(test.endswith((f"::{title}", f" > {title}")) for title in titles.get(unit, ()))
    }


def _tests(content: bytes) -> list[tuple[str, bytes]]:
    """Each title, with the letters and digits from there to the next. Any dialect's syntax will do."""
    found = list(_TITLE.finditer(content))
    ends = [*(match.start() for match in found[1:]), len(content)]
    return [
        (
            re.sub(r"\\(.)", r"\1", match[2].decode(errors="replace")),
            re.sub(rb"\W", b"", content[match.end() : end]),
        )
        for match, end in zip(found, ends, strict=False)
    ]
