"""The modules and packages of one commit. Folders are relative, and the root is "."."""

import posixpath
import re
from collections import Counter
from functools import cache, cached_property

from ...history.git import Tree
from .manifests import Manifest

# The imports come before any other declaration.
_FIRST_DECLARATION = re.compile(r"^(?:func|type|var|const)\b", re.MULTILINE)
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_IMPORT = re.compile(r'^[ \t]*(?:import[ \t]*\(?[ \t]*)?(?:[\w.]+ +)?"(\w[\w./~+-]*)"', re.MULTILINE)
# Generators and lists of tools, which no test builds.
_NEVER_BUILT = re.compile(r"^//\s*(?:go:|\+)build +(?:ignore|tools?|generate|mage)\s*$", re.MULTILINE)
_IGNORED = re.compile(r"(?:^|/)(?:testdata/|vendor/|[._][^/])")
# Every PR of a history is looked at, and most files are the same from one to the next.
_IMPORTS_BY_BLOB: dict[str, list[str]] = {}


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def inside(folder: str, name: str) -> str:
    return posixpath.normpath(f"{folder}/{name}")


def upwards(folder: str) -> list[str]:
    return [folder] if folder == "." else [folder, *upwards(folder_of(folder))]


def is_standard(import_path: str) -> bool:
    return "." not in import_path.partition("/")[0]


def is_under(import_path: str, module: str) -> bool:
    return f"{import_path}/".startswith(f"{module}/")


def package_name(import_path: str) -> str:
    """By convention: `go-yaml.v3` and `yaml/v3` are both `yaml`."""
    last = re.sub(r"[/.]v\d+$", "", import_path).rpartition("/")[2]
    return re.sub(r"^go-|[-.]go$|\W", "", last)


def _imports(content: bytes) -> list[str]:
    source = content[:100_000].decode("utf-8-sig", errors="replace")
    if _NEVER_BUILT.search(source.partition("\npackage ")[0]):
        return []
    return _IMPORT.findall(_FIRST_DECLARATION.split(_COMMENT.sub("", source), maxsplit=1)[0])


class Modules:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def go_files(self) -> list[str]:
        """Those that the go command sees."""
        return [path for path in self.tree.entries if path.endswith(".go") and not _IGNORED.search(path)]

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        return self.read_imports(self.go_files)

    def read_imports(self, paths: list[str]) -> dict[str, list[str]]:
        oids = {path: self.tree.entries[path].oid for path in paths}
        new = [path for path, oid in oids.items() if oid not in _IMPORTS_BY_BLOB]
        _IMPORTS_BY_BLOB.update(
            zip(map(oids.__getitem__, new), map(_imports, self.tree.read_all(new)), strict=True)
        )
        return {path: _IMPORTS_BY_BLOB[oid] for path, oid in oids.items()}

    def manifest(self, folder: str, name: str = "go.mod") -> Manifest:
        path = inside(folder, name)
        if path == "go.mod" and path not in self.tree:
            return Manifest(f"module {self._own_path}\n\ngo 1.16\n")
        return Manifest(self.tree.text(path))

    @cached_property
    def _own_path(self) -> str:
        """Of a project from before modules: the one by which it imports itself."""
        folders = set(map(folder_of, self.go_files))
        top = b"\n".join(self.tree.read_all([path for path in self.go_files if "/" not in path]))
        clause = re.search(rb"(?m)^package (?!main\b)(\w+?)(?:_test)?\b", top)
        if stated := re.search(rb'(?m)^package \w+ *// import "([\w./-]+)"', top):
            return stated[1].decode()
        name = clause[1].decode() if clause else None
        votes: Counter[str] = Counter()
        for imported in (each for names in self.imports.values() for each in names if not is_standard(each)):
            parts = imported.split("/")
            votes.update("/".join(parts[:at]) for at in range(2, 4) if "/".join(parts[at:]) in folders)
            votes.update([imported] if package_name(imported) == name and len(parts) < 4 else [])
        return max(sorted(votes), key=votes.__getitem__, default=f"local.test/{name or 'main'}")

    def nearest(self, folder: str, name: str = "go.mod") -> str | None:
        return next((above for above in upwards(folder) if inside(above, name) in self.tree), None)

    def root(self, folder: str) -> str:
        """The folder of the module that holds a package."""
        return self.nearest(folder) or "."

    def import_path(self, folder: str) -> str:
        root = self.root(folder)
        return inside(self.manifest(root).module, posixpath.relpath(folder, root))

    def workspace(self, root: str) -> str | None:
        """The folder of the go.work that uses this module."""
        folder = self.nearest(root, "go.work")
        return folder if folder and root in self.manifest(folder, "go.work").local_folders(folder) else None

    def is_vendored(self, root: str) -> bool:
        listing = inside(self.workspace(root) or root, "vendor/modules.txt")
        return listing in self.tree and inside(root, "go.mod") in self.tree

    def family(self, root: str) -> list[str]:
        """This module's folder, and those of the others that it is built with."""
        found = [root]
        if workspace := self.workspace(root):
            found += self.manifest(workspace, "go.work").local_folders(workspace)
        found += [other for folder in found for other in self.manifest(folder).local_folders(folder)]
        return [folder for folder in dict.fromkeys(found) if inside(folder, "go.mod") in self.tree]

    def manifests(self, root: str) -> dict[str, str]:
        """The files that decide what a module depends on."""
        paths = [inside(folder, name) for folder in self.family(root) for name in ("go.mod", "go.sum")]
        if workspace := self.workspace(root):
            paths += [inside(workspace, "go.work"), inside(workspace, "go.work.sum")]
        return {path: self.tree.text(path) for path in paths if path in self.tree}

    def outside_imports(self, root: str) -> set[str]:
        """What a module and its tests import from beyond the repository."""
        family = self.family(root) or [root]
        own = [self.manifest(folder).module for folder in family]
        required = [module for folder in family for module in self.manifest(folder).requirements]
        found = {
            name
            for path, names in self.imports.items()
            if (home := self.root(folder_of(path))) == root or (home in family and not is_test(path))
            for name in names
        }

        def provider(name: str) -> str:
            return max((module for module in own + required if is_under(name, module)), key=len, default="")

        return {name for name in found if provider(name) not in own or not provider(name)}


def is_test(path: str) -> bool:
    return path.endswith("_test.go")


@cache
def modules(tree: Tree) -> Modules:
    return Modules(tree)
