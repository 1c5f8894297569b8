"""Which Rust files are tests from top to bottom, and what travels with them."""

import posixpath
import re

from ...history.change import OTHER, Edit
from ...history.git import Tree
from ...verifier.globs import Globs, literal
from ...verifier.inside.cargo import manifests
from ...verifier.inside.cargo.graft import graft, tests_of
from ...verifier.inside.cargo.manifests import DEV, KINDS
from ...verifier.inside.cargo.modules import Module, declared
from ...verifier.inside.cargo.syntax import decode, only_in_tests, parse
from ..data_files import named_by_tests_alone
from .workspace import manifests_above

_FOLDERS = [
    *("**/fixtures/**", "!**/src/**/fixtures/**/*.rs", "test/**", "**/*.snap"),
    *(f"**/{name}/**" for name in ("tests", "testdata", "test_data", "test-data", "proptest-regressions")),
]
_BY_FOLDER = Globs(_FOLDERS)
_SAMPLES = ["**/examples/**", "**/benches/**"]
_IS_SAMPLE = Globs(_SAMPLES)
_NO_DATA = Globs([*OTHER, *(f"!{glob}" for glob in _SAMPLES), *_FOLDERS, "**/*.rs", "**/Cargo.*"])
HELPER_PACKAGE = re.compile(r"(?:^|[-_])test")
_ROOTS = ("lib.rs", "main.rs", "mod.rs")
_GAP = rb"(?:\s|//.*|/\*[\s\S]*?\*/)*+"


def test_paths(edits: list[Edit], merged: Tree) -> list[str]:
    """A name proves nothing: `src/test.rs` may ship, and `src/checks.rs` may not. Its `mod` line tells."""
    paths = [edit.path for edit in edits if edit.path.endswith(".rs") and edit.path not in _BY_FOLDER]
    paths = [path for path in paths if path in merged]
    merged.read_all([*paths, *(parent for path in paths for parent in _parents(path, merged))])
    files = [path for path in paths if _is_test(path, merged, set())]
    code = [path for path in paths if path not in files]
    helpers = [f"{literal(folder)}/**" for folder in _helper_packages(code, merged)]
    # With no other code changed, the library or the data is the fix.
    if all(map(Globs([*helpers, *_SAMPLES]).__contains__, code)):
        return [*_FOLDERS, *map(literal, files)]
    return [*_FOLDERS, *helpers, *map(literal, files + _data_elsewhere(edits, merged))]


def _helper_packages(paths: list[str], tree: Tree) -> list[str]:
    """The folders of the test libraries that hold these files, and that are only dev-dependencies."""
    homes = {next((m for m in manifests_above(path)[:-1] if m in tree), "") for path in paths}
    names = {home: _package_name(tree.read(home)) for home in homes}
    if not (names := {home: name for home, name in names.items() if HELPER_PACKAGE.search(name)}):
        return []
    users = tree.read_all([path for path in tree.entries if posixpath.basename(path) == "Cargo.toml"])
    holders = [holder for user in users for _, holder in manifests.platforms(manifests.load(user))]
    return sorted(
        posixpath.dirname(home)
        for home, name in names.items()
        if {kind for holder in holders for kind in KINDS if name in holder.get(kind, {})} == {DEV}
    )


def _package_name(manifest: bytes) -> str:
    return str(manifests.load(manifest).get("package", {}).get("name", ""))


def _data_elsewhere(edits: list[Edit], merged: Tree) -> list[str]:
    def strings(path: str) -> tuple[str, str]:
        text = decode(merged.read(path))
        if path in _BY_FOLDER or _is_test(path, merged, set()):
            return _literals(text), ""
        return _literals(tests_of(text)), "" if path in _IS_SAMPLE else _literals(graft(text, ""))

    data = [edit for edit in edits if edit.path not in _NO_DATA]
    touched = [edit.path for edit in edits if edit.path.endswith(".rs")]
    return named_by_tests_alone(data, touched, merged, ".rs", strings)


def _literals(text: str) -> str:
    return " ".join(text[start:end] for start, end in parse(text).literals)


def _is_test(path: str, tree: Tree, seen: set[str]) -> bool:
    seen.add(path)
    text = decode(tree.read(path))
    if "#![cfg(" in text and only_in_tests(parse(text).root.attributes):
        return True
    name = posixpath.basename(path.removesuffix("/mod.rs").removesuffix(".rs")).encode(errors="replace")
    mention = re.compile(rb"mod%s(?:r#)?%s%s;|%s\.rs" % (_GAP, re.escape(name), _GAP, re.escape(name)))
    for parent in _parents(path, tree):
        if parent in seen or not mention.search(content := tree.read(parent)):
            continue
        if parent.endswith(".toml"):
            folder, targets = posixpath.dirname(parent), manifests.load(content).get("test", [])
            if any(posixpath.join(folder, str(target.get("path"))) == path for target in targets):
                return True
            continue
        folder = posixpath.dirname(parent) if posixpath.basename(parent) in _ROOTS else parent[:-3]
        # Most files are plain modules, and need not be parsed.
        if b"test" in content:
            for module in declared(Module(parent, folder), decode(content)):
                if module.path == path and module.is_test:
                    return True
        if not parent.endswith(("lib.rs", "main.rs")) and _is_test(parent, tree, seen):
            return True
    return False


def _parents(path: str, tree: Tree) -> list[str]:
    """The files that may name this one."""
    parts = path.removesuffix("/mod.rs").split("/")[:-1]
    folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
    found = [f"{folder}.rs" for folder in folders[:2]]
    found += [posixpath.join(folder, name) for folder in folders[:2] for name in _ROOTS]
    if "test" in path:
        found += [posixpath.join(folder, "Cargo.toml") for folder in folders]
        # `#[path = "parser_test.rs"]` stands in parser.rs.
        found.append(re.sub(r"[_.]tests?(?=\.rs$)|(?<=/)tests?_(?=[^/]*$)", "", path))
    return [name for name in found if name in tree and name != path]
