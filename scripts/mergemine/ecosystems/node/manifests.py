"""Reads package.json files, and finds the workspace that a package belongs to."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...history.git import Tree
from ...verifier.globs import Globs

Json = dict[str, Any]

SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
LOCK_FILES = {
    "pnpm": ["pnpm-lock.yaml"],
    "npm": ["npm-shrinkwrap.json", "package-lock.json"],
    "yarn": ["yarn.lock"],
}


def table(data: Any, *keys: str) -> Json:
    """A nested object; empty when it is absent or something else."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def read_json(tree: Tree, path: str) -> Json:
    try:
        return table(json.loads(tree.text(path)))
    except (ValueError, RecursionError):
        return {}


def read_yaml(tree: Tree, path: str) -> Json:
    """The last document: pnpm may put a lock of its own tools first."""
    if path not in tree:
        return {}
    import yaml

    try:
        return table([None, *yaml.load_all(tree.text(path), yaml.CSafeLoader)][-1])
    except (yaml.YAMLError, ValueError):
        return {}


def manifest(tree: Tree, folder: str) -> Json:
    return read_json(tree, posixpath.join(folder, "package.json"))


def upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder:
        yield (folder := posixpath.dirname(folder))


def numbers(version: str) -> tuple[int, ...]:
    """The first version in a text, for comparing."""
    match = re.search(r"\d{1,9}(?:\.\d{1,9}){0,2}", version)
    return tuple(map(int, match[0].split("."))) if match else ()


@dataclass(frozen=True)
class Workspace:
    """The packages that are installed together. Most often there is one."""

    tree: Tree
    root: str

    @classmethod
    def around(cls, tree: Tree, folder: str) -> "Workspace":
        found = (cls(tree, above) for above in reversed([*upwards(folder)]))
        return next(w for w in found if w.root == folder or posixpath.relpath(folder, w.root) in w.members)

    def path(self, *names: str) -> str:
        return posixpath.normpath(posixpath.join(self.root, *names))

    @cached_property
    def pnpm_settings(self) -> Json:
        return read_yaml(self.tree, self.path("pnpm-workspace.yaml"))

    @cached_property
    def members(self) -> dict[str, Json]:
        """Each package's manifest, by its folder from the root, which is `.`."""
        own = manifest(self.tree, self.root)
        listed = self.pnpm_settings.get("packages") or table(own, "workspaces").get("packages")
        listed = listed or own.get("workspaces")
        patterns = [re.sub(r"^(!?)\./|/$", r"\1", str(p)) for p in listed] if isinstance(listed, list) else []
        wanted = Globs([*patterns, "!**/node_modules/**"])
        prefix = f"{self.root}/" if self.root else ""
        paths = [p for p in self.tree.entries if p.startswith(prefix) and p.endswith("/package.json")]
        folders = [
            posixpath.dirname(path).removeprefix(prefix) for path in paths if path != f"{prefix}package.json"
        ]
        folders = [folder for folder in folders if folder in wanted]
        self.tree.read_all([self.path(folder, "package.json") for folder in folders])
        return {".": own, **{folder: manifest(self.tree, self.path(folder)) for folder in folders}}

    def declared(self, *sections: str) -> set[str]:
        return {name for found in self.members.values() for key in sections for name in table(found, key)}

    def lock_file(self, manager: str) -> str | None:
        return next((path for name in LOCK_FILES[manager] if (path := self.path(name)) in self.tree), None)
