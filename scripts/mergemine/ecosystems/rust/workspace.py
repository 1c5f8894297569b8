"""A commit's cargo workspace: its packages, and the crates that each of them builds."""

import posixpath
import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from ...history.git import Tree
from ...verifier.globs import Globs
from ...verifier.inside.cargo import manifests
from ...verifier.inside.cargo.manifests import KINDS, Table, platforms
from ...verifier.inside.cargo.modules import Module, walk
from ...verifier.inside.cargo.syntax import decode


@dataclass(frozen=True)
class Crate:
    # As cargo's option: lib, bin or test.
    kind: str
    name: str
    root: str
    manifest: str
    required_features: tuple[str, ...] = ()
    # Those of its table that change how it is compiled.
    edition: str = ""
    has_doc_tests: bool = False


class Workspace:
    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree, self.folder = tree, folder
        self.root = join(folder, "Cargo.toml")

    @cached_property
    def manifests(self) -> dict[str, Table]:
        """By path: the root's, the members', and those that they reach by `path`. Nothing is inherited."""
        top = manifests.load(self.tree.read(self.root))
        shared = top.get("workspace", {})
        members = Globs(join(self.folder, pattern, "Cargo.toml") for pattern in shared.get("members", []))
        excluded = Globs(f"{join(self.folder, name)}/**" for name in shared.get("exclude", []))
        queue = [self.root, *(path for path in self.tree.entries if path in members and path not in excluded)]
        self.tree.read_all(queue)
        found: dict[str, Table] = {}
        for path in queue:
            if path not in found and (manifest := manifests.load(self.tree.read(path))):
                found[path] = manifest
                self._inherit(path, manifest, shared)
                for details in (d for table in dependency_tables(manifest) for d in table.values()):
                    if isinstance(details, dict) and "path" in details:
                        queue.append(join(posixpath.dirname(path), details["path"], "Cargo.toml"))
        return found

    def _inherit(self, path: str, manifest: Table, shared: Table) -> None:
        package = manifest.get("package", {})
        for key, value in package.items():
            if isinstance(value, dict) and key in shared.get("package", {}):
                package[key] = shared["package"][key]
        for table in dependency_tables(manifest):
            for name, own in table.items():
                if isinstance(own, dict) and own.get("workspace") and name in shared.get("dependencies", {}):
                    table[name] = self._inherited(shared["dependencies"][name], own, posixpath.dirname(path))

    def _inherited(self, shared: Any, own: Table, folder: str) -> Table:
        details = dict(shared) if isinstance(shared, dict) else {"version": shared}
        if "path" in details:
            details["path"] = posixpath.relpath(f"/{join(self.folder, details['path'])}", f"/{folder}")
        details["features"] = [*details.get("features", []), *own.get("features", [])]
        return details | {key: True for key in ("optional", "default-features") if own.get(key)}

    def package_of(self, path: str) -> str | None:
        """The manifest of the package that holds a file."""
        return next((m for m in manifests_above(path) if "package" in self.manifests.get(m, {})), None)

    def crates(self, manifest: str) -> list[Crate]:
        """Those that cargo's own harness tests."""
        data, folder = self.manifests[manifest], posixpath.dirname(manifest)
        name = data["package"].get("name", "")
        default = {("lib", "src/lib.rs"): name.replace("-", "_"), ("bin", "src/main.rs"): name}
        inside = [path[len(folder) :].lstrip("/") for path in self.tree.entries if path.startswith(folder)]
        for kind, place in (("bin", "src/bin"), ("test", "tests")):
            for match in filter(None, (re.fullmatch(rf"{place}/([^/]+)(?:/main)?\.rs", p) for p in inside)):
                default[kind, match[0]] = match[1]
        given = [("lib", data.get("lib", {})), *((k, t) for k in ("bin", "test") for t in data.get(k, []))]
        targets = {
            (kind, join(folder, path)): {"name": name}
            for (kind, path), name in default.items()
            if data["package"].get(f"auto{kind}s", True)
        }
        for kind, table in given:
            own = (p for (k, p), n in default.items() if k == kind and (k == "lib" or n == table.get("name")))
            key = (kind, join(folder, table.get("path") or next(own, "")))
            targets[key] = {"name": default.get((kind, "src/lib.rs"), ""), **table}
        return [
            _crate(kind, root, manifest, table)
            for (kind, root), table in targets.items()
            if root in self.tree and table.get("harness", True)
        ]

    @cache  # noqa: B019 - a job has one or two workspaces, for all its life.
    def modules(self, root: str) -> dict[str, Module]:
        near = posixpath.dirname(root)
        self.tree.read_all(
            [path for path in self.tree.entries if path.startswith(near) and path.endswith(".rs")]
        )
        return walk(
            root, lambda path: decode(self.tree.read(path)) if path in self.tree else None, self.tree.entries
        )


@cache
def workspace(tree: Tree, folder: str) -> Workspace:
    return Workspace(tree, folder)


def workspace_folder(tree: Tree, path: str) -> str | None:
    """The root of the workspace that builds a file."""
    above = {m: manifests.load(tree.read(m)) for m in manifests_above(path) if m in tree}
    package = next((manifest for manifest, data in above.items() if "package" in data), None)
    if package and isinstance(named := above[package]["package"].get("workspace"), str):
        return join(posixpath.dirname(package), named)
    for manifest in (manifest for manifest, data in above.items() if "workspace" in data):
        folder = posixpath.dirname(manifest)
        excluded = Globs(
            f"{join(folder, name)}/**" for name in above[manifest]["workspace"].get("exclude", [])
        )
        if not package or package not in excluded:
            return folder
    return package and posixpath.dirname(package)


def dependency_tables(manifest: Table) -> list[Table]:
    tables = [holder[kind] for _, holder in platforms(manifest) for kind in KINDS if kind in holder]
    return [*tables, *manifest.get("patch", {}).values(), manifest.get("replace", {})]


def manifests_above(path: str) -> list[str]:
    parts = path.split("/")[:-1]
    return ["/".join([*parts[:depth], "Cargo.toml"]) for depth in range(len(parts), -1, -1)]


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _crate(kind: str, root: str, manifest: str, table: Table) -> Crate:
    types = table.get("crate-type") or table.get("crate_type") or ["lib"]
    has_docs = (
        kind == "lib" and table.get("doctest", True) and not {"lib", "rlib", "proc-macro"}.isdisjoint(types)
    )
    features = tuple(table.get("required-features", []))
    return Crate(kind, table["name"], root, manifest, features, table.get("edition", ""), has_docs)
