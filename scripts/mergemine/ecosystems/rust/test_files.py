"""Which Rust files are tests from top to bottom, and what travels with them."""

import posixpath
import re

from ...history.change import Edit
from ...history.git import Tree
from ...verifier.globs import Globs, literal
from ...verifier.inside.cargo import manifests
from ...verifier.inside.cargo.modules import Module, declared
from ...verifier.inside.cargo.syntax import decode, only_in_tests, parse

_FOLDERS = [
    *("**/fixtures/**", "!**/src/**/fixtures/**/*.rs", "test/**", "**/*.snap"),
    *(f"**/{name}/**" for name in ("tests", "testdata", "test_data", "test-data", "proptest-regressions")),
]
_BY_FOLDER = Globs(_FOLDERS)
_ROOTS = ("lib.rs", "main.rs", "mod.rs")
_GAP = rb"(?:\s|//.*|/\*[\s\S]*?\*/)*+"


def test_paths(edits: list[Edit], merged: Tree) -> list[str]:
    """A name proves nothing: `src/test.rs` may ship, and `src/checks.rs` may not. Its `mod` line tells."""
    paths = [edit.path for edit in edits if edit.path.endswith(".rs") and edit.path not in _BY_FOLDER]
    paths = [path for path in paths if path in merged]
    merged.read_all([*paths, *(parent for path in paths for parent in _parents(path, merged))])
    return [*_FOLDERS, *(literal(path) for path in paths if _is_test(path, merged, set()))]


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
