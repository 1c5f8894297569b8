"""Which JavaScript and TypeScript files are tests, which of them to run, and which tests a PR changes."""

from __future__ import annotations

import posixpath
import re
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
_HAS_TESTS = re.compile(_CALL + rb"[(`]")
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
    """The touched test files and those of touched snapshots; or else the tests of the enclosing folder."""
    tree, is_test = subject.merged, Globs(subject.change.test_paths)

    def runnable(paths: list[str]) -> set[str]:
        paths = [p for p in paths if p in tree and p.endswith(CODE) and p in is_test and p not in _NOT_RUN]
        found = zip(paths, tree.read_all(paths), strict=True)
        return {path for path, content in found if path in _NAMED_AS_TEST or _HAS_TESTS.search(content)}

    changed = [edit.path for edit in subject.change.tests if not re.search(r"test-d[./]|spec-d\.", edit.path)]
    chosen = runnable([re.sub(SNAPSHOT_PARTS, "", path) for path in changed])
    if subject.whole_suite:
        return sorted(runnable(list(tree.entries)))
    if not chosen and changed:
        everything = runnable(list(tree.entries))
        for folder in {posixpath.dirname(path) for path in changed}:
            nearby = (
                {p for p in everything if not above or p.startswith(f"{above}/")} for above in upwards(folder)
            )
            chosen |= next(filter(None, nearby), set())
    return sorted(chosen)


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
