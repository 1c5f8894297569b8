"""Which Go files are tests, which packages to run, and which tests a PR changes."""

from __future__ import annotations

import os
import re
from itertools import pairwise
from typing import TYPE_CHECKING

from ...history.change import OTHER, Edit
from ...history.git import Tree
from ...verifier.globs import Globs, literal
from ...verifier.results import Run
from ..data_files import named_by_tests_alone
from .modules import Modules, folder_of, is_test, is_under, modules, upwards

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

_ALWAYS = [
    *("**/*_test.go", "**/*.golden"),
    *(f"**/{name}/**" for name in ("testdata", "test-fixtures", "_testdata", "__snapshots__", ".snapshots")),
]
_IS_ALWAYS = Globs(_ALWAYS)
_NO_DATA = Globs([*_ALWAYS, *OTHER, "**/*.go", "**/go.*", "**/vendor/**"])
# Folders of helpers and data, unless shipped code imports them.
_HELPER = re.compile(
    r"(?:.*/)?(?:_?tests?|testing|e2e|_?fixtures?|mocks?|test[-_]?(?:util|help|lib|support|case|fixture)\w*)"
    r"|(?:.*/)?internal/(?:assert|require|test\w+|\w+test)"
)
# Any other may be a library for its users' tests.
_NEVER_SHIPPED = re.compile(r"tests?|e2e|(?:.*/)?(?:internal/.*|_?fixtures?)")
# Outside comments and strings, gofmt starts each declaration, and nothing else, in the first column.
_TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`]*`"""
    r"|\n(?P<declaration>func|type|var|const|import)\b"
)
_TEST_FUNCTION = re.compile(r"func +(?!TestMain\b)((?:Test|Fuzz|Example)(?![a-z])\w*)\(")
# A method of a suite, which a test function in any file may run.
_SUITE = re.compile(r"^func \([^()]*\) Test", re.MULTILINE)
_DECLARED = re.compile(r"\A(?:func(?: \([^()]*\))?|type|var|const) (\w+)")
_MEMBER = re.compile(r"^\t(\w+)[^\n=]*=", re.MULTILINE)
_LONGEST_PATTERN = 30_000


def test_paths(edits: list[Edit], merged: Tree) -> list[str]:
    paths = [edit.path for edit in edits if edit.path not in _IS_ALWAYS]
    helpers = helper_folders(paths, Modules(merged))
    in_helper = Globs(f"{literal(folder)}/**" for folder in helpers)
    if all(path in in_helper for path in paths if path.endswith(".go")):
        helpers, data = [folder for folder in helpers if _NEVER_SHIPPED.fullmatch(folder)], []
    else:
        data = _data_elsewhere(edits, merged)
    folders = (f"{literal(folder)}/**" for folder in helpers)
    return [*_ALWAYS, *folders, *map(literal, data), "!**/vendor/**/*_test.go"]


def _data_elsewhere(edits: list[Edit], merged: Tree) -> list[str]:
    def strings(path: str) -> tuple[str, str]:
        tokens = (token[0] for token in _TOKEN.finditer(merged.text(path)))
        found = " ".join(token for token in tokens if token.startswith(('"', "`", "//go:embed")))
        return (found, "") if is_test(path) else ("", found)

    data = [edit for edit in edits if edit.path not in _NO_DATA]
    return named_by_tests_alone(data, [e.path for e in edits if is_test(e.path)], merged, ".go", strings)


def helper_folders(paths: list[str], tree: Modules) -> list[str]:
    """The folders above these paths that only tests use."""
    above = {folder for parent in set(map(folder_of, paths)) for folder in upwards(parent)}
    named = sorted(f for f in above if _HELPER.fullmatch(f) and "vendor" not in f.split("/"))
    if not named:
        return []
    shipped = {
        name
        for path, names in tree.imports.items()
        if not is_test(path) and not any(map(_HELPER.fullmatch, upwards(folder_of(path))))
        for name in names
    }

    return [f for f in named if not any(is_under(name, tree.import_path(f)) for name in shipped)]


def targets(subject: Subject) -> list[str]:
    """The packages whose test files change; or, when only helpers and data do, the packages that use them."""
    tree = modules(subject.merged)
    test_files = [path for path in tree.go_files if is_test(path)]
    tested = set(map(folder_of, test_files))
    changed = [edit.path for edit in subject.change.tests]
    chosen = {folder_of(path) for path in set(changed).intersection(test_files)}
    for path in (path for path in changed if path not in test_files):
        is_beside = "testdata/" in path or path.endswith(".golden")
        if is_beside or not chosen:
            chosen.update([folder for folder in upwards(folder_of(path)) if folder in tested][:1])
    if not chosen:
        helpers = {tree.import_path(folder_of(path)) for path in changed}
        chosen = {folder_of(path) for path in test_files if helpers.intersection(tree.imports.get(path, ()))}
    # Any package may read data that lies above it.
    if not chosen or not any(map(is_test, changed)):
        chosen |= tested.intersection(folder_of(edit.path) for edit in subject.change.source)
    if subject.whole_suite:
        roots = set(map(tree.root, chosen))
        chosen |= {folder for folder in tested if tree.root(folder) in roots}
    return sorted(chosen)


def selection(subject: Subject, folder: str) -> str:
    """For `-run`: the tests of a package's touched files. Empty if the change may bear on others."""
    changed = [edit.path for edit in subject.change.tests]
    touched = [path for path in changed if _is_test_in(folder, path)]
    own = {path for path in touched if path in subject.merged}
    if subject.whole_suite or not own:
        return ""
    for data in (path for path in changed if path in subject.merged and not is_test(path)):
        if not (readers := _naming(subject, data, folder)):
            return ""
        own.update(path for path in readers if _is_test_in(folder, path))
    own.update(_sharing(subject, touched, folder))
    sources = [subject.merged.text(path) for path in own]
    names = [test_functions(source) for source in sources]
    is_plain = all(names) and not any(map(_SUITE.search, sources))
    # The bare base runs the old names, which shows what was renamed.
    names += [test_functions(subject.base.text(path)) for path in touched]
    pattern = f"^({'|'.join(sorted({name for found in names for name in found}))})$"
    return pattern if is_plain and len(pattern) < _LONGEST_PATTERN else ""


def _is_test_in(folder: str, path: str) -> bool:
    return is_test(path) and folder_of(path) == folder


def _sharing(subject: Subject, touched: list[str], folder: str) -> list[str]:
    """The package's test files that name a table or helper which the PR changes."""
    old, new = (_helpers(tree, touched) for tree in (subject.base, subject.merged))
    names = {name for name, _ in old - new} & {name for name, _ in new - old}
    files = [path for path in modules(subject.merged).go_files if names and _is_test_in(folder, path)]
    subject.merged.read_all(files)
    return [path for path in files if not names.isdisjoint(re.findall(r"\w+", subject.merged.text(path)))]


def _helpers(tree: Tree, paths: list[str]) -> set[tuple[str, str]]:
    """What these files declare besides tests: each name, with its code less spaces and comments."""
    sources = (_TOKEN.sub(lambda m: "" if m[0][0] == "/" else m[0], tree.text(path)) for path in paths)
    return {
        (name, "".join(text.split()))
        for source in sources
        for text in _declarations(source)
        if not _TEST_FUNCTION.match(text)
        # Of a group in brackets, each member.
        for name in _DECLARED.findall(text) or _MEMBER.findall(text)
    }


def _naming(subject: Subject, path: str, folder: str) -> list[str]:
    """The Go files that name a data file. With none, any test may find it by listing its folder."""
    if path.endswith(".go"):
        return []
    *_, parent, name = (
        re.compile(rb"""["`/]%b["`/]""" % re.escape(os.fsencode(part))) for part in f"/{path}".split("/")
    )
    files = modules(subject.merged).go_files
    return [
        file
        for file, text in zip(files, subject.merged.read_all(files), strict=True)
        # Outside the package's tests, a name such as config.yaml may mean another file.
        if name.search(text) and (parent.search(text) or _is_test_in(folder, file))
    ]


def changed_tests(subject: Subject, run: Run) -> set[str]:
    found, absent = set(), set()
    tree = modules(subject.merged)
    for path in (edit.path for edit in subject.change.tests if is_test(edit.path)):
        old, new = test_functions(subject.base.text(path)), test_functions(subject.merged.text(path))
        names = {name for name, text in new.items() if old.get(name) != text}
        found |= {
            test
            for test, unit in run.units.items()
            if unit == folder_of(path) and test.partition("::")[2].partition("/")[0] in names
        }
        absent |= {f"{tree.import_path(folder_of(path))}::{name}" for name in names if name[0] != "E"}
    # Tests that a build constraint leaves out have not passed. An example with no output never runs.
    return found or absent


def test_functions(source: str) -> dict[str, str]:
    return {found[1]: text for text in _declarations(source) if (found := _TEST_FUNCTION.match(text))}


def _declarations(source: str) -> list[str]:
    starts = [token.start("declaration") for token in _TOKEN.finditer(source) if token["declaration"]]
    # A comment in the first column is about the next declaration.
    return [re.sub(r"\n//.*", "", source[a:b]).strip() for a, b in pairwise([*starts, len(source)])]
