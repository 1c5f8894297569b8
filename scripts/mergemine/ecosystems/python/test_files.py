"""Which Python files are tests, which of them to run, and which tests a PR changes."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from fnmatch import fnmatch
from typing import TYPE_CHECKING

from ...history.change import Edit
from ...history.git import ABSENT, Tree
from ...verifier.globs import Globs, literal
from ...verifier.results import Run

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

FILE_NAMES = ["test_*.py", "*_test.py", "tests.py", "*_tests.py", "tests_*.py"]
_FOLDERS = [
    *(f"**/{name}/**" for name in ("tests", "testdata", "test_data", "__snapshots__", "unittests")),
    *("**/_tests/**", "**/cassettes/**"),
    *(f"{name}/**" for name in ("test", "testing", "testsuite", "t", "Tests", "fixtures", "snapshots")),
    *("*_tests/**", "*-tests/**", "tests_*/**"),
]
# They steer the runner or the interpreter. Each is the merged commit's, and a submission's are discarded.
_HOOKS = ["**/conftest.py", "**/pytest.ini", "**/.pytest.ini", "**/pytest.toml", "**/.pytest.toml"]
_BY_FOLDER = Globs(_FOLDERS + _HOOKS)
_BY_NAME = Globs(["test.py", *(f"**/{name}" for name in FILE_NAMES)])
_HAS_TESTS = re.compile(rb"^(?:\xef\xbb\xbf)?(?:[ \t]*(?:async +)?def +test|class .*TestCase)", re.MULTILINE)
_MAY_HOLD_TESTS = re.compile(r"_?test|testing|\w+_tests")
_DEFINITION = re.compile(r"[ \t]*(?:async +)?def +(\w+)")
_START = re.compile(r"^[ \t]*(?:@|(?:async +)?def |(\w+) *[=:])", re.MULTILINE)
# With the whole of any string that starts in it.
_LINE = re.compile(r"""(?:#.*|("{3}|'{3})(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2|[^\r\n])+""")


def test_paths(edits: list[Edit], merged: Tree) -> list[str]:
    files = []
    folders: dict[str, None] = {}
    for edit in (edit for edit in edits if edit.path not in _BY_FOLDER):
        parts = edit.path.split("/")
        # Deeper down, such folders are as often shipped code. Then they hold no test files.
        for depth in (n for n, part in enumerate(parts[:-1], 1) if _MAY_HOLD_TESTS.fullmatch(part)):
            folder = "/".join(parts[:depth])
            names = merged.git.text("ls-tree", "-rz", "--name-only", f"{merged.commit}:{folder}", check=False)
            if any(name in _BY_NAME and name not in _BY_FOLDER for name in names.split("\0")):
                folders[f"{literal(folder)}/**"] = None
        if edit.path in _BY_NAME:
            (content,) = merged.git.blobs([edit.old_oid if edit.new_mode == ABSENT else edit.new_oid])
            files.append(("" if _is_test(edit.path, content, merged) else "!") + literal(edit.path))
    return ["**/test_*.py", *files, *_FOLDERS, *_HOOKS, *folders]


def beside_the_code(subject: Subject) -> list[str]:
    """Globs for the untouched test files that only their content tells from shipped code."""
    tree, is_listed = subject.merged, Globs(subject.change.test_paths)
    shipped = Globs(
        [*subject.given.get("source_paths", []), *(literal(e.path) for e in subject.change.source)]
    )
    paths = [p for p in tree.entries if p in _BY_NAME and p not in is_listed and p not in shipped]
    contents = zip(paths, tree.read_all(paths), strict=True)
    return [literal(path) for path, content in contents if _is_test(path, content, tree)]


def _is_test(path: str, content: bytes, tree: Tree) -> bool:
    """Shipped code has such names too: `tests.py`, `t_test.py`. Then the code beside it imports it."""
    folder, name = posixpath.split(path)
    if not _HAS_TESTS.search(content) or name.startswith("test_"):
        return bool(_HAS_TESTS.search(content))
    imports = re.compile(rb"(?m)^[ \t]*(?:from|import) [\w., ]*\b%b\b" % re.escape(os.fsencode(name[:-3])))
    beside = [p for p in tree.entries if p.rpartition("/")[0] == folder and p.endswith(".py")]
    code = tree.read_all([p for p in beside if p not in _BY_NAME and p not in _BY_FOLDER])
    return not any(map(imports.search, code))


def targets(subject: Subject, file_names: list[str], more_tests: list[str]) -> list[str]:
    """The touched test files; or, when only their helpers and data change, those of the enclosing folder."""
    is_test = Globs([*subject.change.test_paths, *more_tests])

    def runnable(path: str) -> bool:
        name = posixpath.basename(path)
        named = any(fnmatch(path, f"*{n}") if "/" in n else fnmatch(name, n) for n in file_names)
        return (
            path.endswith(".py") and named and name not in ("conftest.py", "__init__.py") and path in is_test
        )

    changed = [edit.path for edit in subject.change.tests]
    touched = [path for path in changed if path in subject.merged and path.endswith(".py")]
    contents = dict(zip(touched, subject.merged.read_all(touched), strict=True))
    with_tests = {path for path, text in contents.items() if b"def test" in text}
    named = set(filter(runnable, touched))
    chosen = named | {p for p in with_tests if b"TestCase" in contents[p] or p.split("/")[-1][:4] == "test"}
    # A file that is named like a test may hold only helpers, and another only a base class for other files.
    if any(b"test" in contents[path].lower() for path in named) and not subject.whole_suite:
        return sorted(chosen)
    everything = [path for path in subject.merged.entries if runnable(path)]
    if subject.whole_suite:
        return sorted(chosen.union(everything))
    for folder in {posixpath.dirname(path) for path in changed}:
        while not (inside := [p for p in everything if not folder or p.startswith(f"{folder}/")]) and folder:
            folder = posixpath.dirname(folder)
        chosen.update(inside)
    return sorted(chosen)


def changed_tests(subject: Subject, run: Run) -> set[str]:
    names = {}
    for edit in subject.change.tests:
        if edit.path in run.units.values():
            before = set(_functions(subject.base.text(edit.path)))
            names[edit.path] = {
                name
                for name, text in _functions(subject.merged.text(edit.path))
                if (name, text) not in before
            }
    return {
        test
        for test, unit in run.units.items()
        if re.split(r"::|\.", test.partition("[")[0])[-1] in names.get(unit, ())
    }


def _own_text(lines: list[str]) -> str:
    """Of what stands above a function, only its decorators and a table that it uses."""
    words = Counter(re.findall(r"\w+", text := "\n".join(lines)))
    starts = (found for found in _START.finditer(text) if not found[1] or words[found[1]] > 1)
    return text[next(starts).start() :].strip()


def _functions(source: str) -> list[tuple[str, str]]:
    """Each function's name and text, decorators included. By indentation, so any Python's syntax will do."""
    found: list[tuple[str, str]] = []
    name, lines, depth = "", [""], -1
    for line in [*(match[0] for match in _LINE.finditer(source)), "end"]:
        if line.lstrip().startswith("#"):
            continue
        indent = len(line) - len(line.lstrip())
        if (
            name
            and line.strip()
            and indent <= depth
            and (line.lstrip()[0].isalpha() or line.lstrip()[0] in "@_")
        ):
            found.append((name, _own_text(lines)))
            name, lines = "", []
        if not name and (match := _DEFINITION.match(line)):
            name, depth = match[1], indent
        lines.append(line)
    return found
