"""Cuts lock files down to what decides the installed packages, with no registry's address left in them."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from .manifests import LOCK_FILES, SECTIONS, Json, Workspace, numbers, table

# Stands for the installing machine's registry, where a lock file must name one.
REGISTRY = "@REGISTRY@"
_TARBALL = re.compile(r"""https?://[^"\s]*?/((?:@[^/"]+(?:/|%2[fF]))?[^/"]+/-/[^"\s]+)""")
# The last release that writes each format.
_PNPM = {(5, 4): "7.33.7", (5,): "6.35.1", (6,): "8.15.9", (9,): "9.15.9"}
_BERRY = {4: "2.4.2", 5: "3.8.7", 6: "3.8.7"}
_NOISE = ("funding", "license", "deprecated")


def manager_of(workspace: Workspace) -> list[str]:
    """The package manager whose lock file is to be followed, as a package. Empty with no lock file."""
    named, _, version = str(workspace.members["."].get("packageManager", "")).partition("@")
    version = "".join(re.findall(r"^\d+\.\d+\.\d+(?=\+|$)", version))
    for manager in sorted(LOCK_FILES, key=lambda name: name != named):
        if not (path := workspace.lock_file(manager)):
            continue
        text, version = workspace.tree.text(path), version if manager == named else ""
        if manager == "pnpm":
            written = numbers(text.partition("lockfileVersion")[2])
            usual = "10.18.3" if set(workspace.pnpm_settings) - {"packages", "catalog", "catalogs"} else ""
            return [f"pnpm@{version or usual or _PNPM.get(written) or _PNPM.get(written[:1], '6.35.1')}"]
        if manager == "yarn" and "__metadata:" in text:
            written = numbers(text.partition("__metadata:")[2])
            usual = _BERRY.get(sum(written[:1]), "4.9.1")
            return [f"@yarnpkg/cli-dist@{version if numbers(version) >= (3, 2) else usual}"]
        return ["yarn@1.22.22" if manager == "yarn" else "npm"]
    return []


def npm_lock(lock: Json, manifests: dict[str, Json]) -> str:
    """Takes format 2 or 3."""
    packages = {path: dict(table(entry)) for path, entry in table(lock, "packages").items()}
    for folder, found in manifests.items():
        packages["" if folder == "." else folder] = found

    def needed_by(path: str) -> Iterable[str]:
        if packages[path].get("link"):
            yield packages[path].get("resolved", "")
        parts = path.split("/") if path else []
        for name in (name for key in (*SECTIONS, "peerDependencies") for name in table(packages[path], key)):
            places = ("/".join([*parts[:depth], "node_modules", name]) for depth in range(len(parts), -1, -1))
            is_optional_peer = table(packages[path], "peerDependenciesMeta", name).get("optional")
            if not is_optional_peer or any(name in table(packages[path], key) for key in SECTIONS):
                yield next((place for place in places if place in packages), "")

    links = [path for path, entry in packages.items() if entry.get("link")]
    kept = {}
    for path in _reachable(["", *links], packages, needed_by):
        kept[path] = {key: value for key, value in packages[path].items() if key not in _NOISE}
        if _TARBALL.fullmatch(str(kept[path].get("resolved"))):
            del kept[path]["resolved"]
    return json.dumps({"lockfileVersion": 3, "requires": True, "packages": kept}, indent=1) + "\n"


def pnpm_lock(lock: Json, left_out: set[str]) -> str:
    import yaml

    lock = {key: value for key, value in lock.items() if key not in ("pnpmfileChecksum", "time")}
    graph = table(lock, "snapshots") or table(lock, "packages")

    def needed_by(entry: Json) -> Iterable[str]:
        for name, found in (item for key in SECTIONS for item in table(entry, key).items()):
            version = found["version"] if isinstance(found, dict) else found
            # As formats 9, 6 and 5 name a package, and as all name an alias.
            yield from (f"{name}@{version}", f"/{name}@{version}", f"/{name}/{version}", str(version))

    importers = [*table(lock, "importers").values()] or [lock]
    for importer in importers:
        for name in left_out:
            table(importer, "specifiers").pop(name, None)
            table(importer, "devDependencies").pop(name, None)
    kept = _reachable(
        [key for i in importers for key in needed_by(i)], graph, lambda key: needed_by(graph[key])
    )
    names = {*kept, *(key.partition("(")[0] for key in kept)}
    for section in {"packages", "snapshots"}.intersection(lock):
        lock[section] = {key: entry for key, entry in table(lock, section).items() if key in names}
    for entry in map(table, table(lock, "packages").values()):
        entry.pop("deprecated", None)
        if _TARBALL.fullmatch(str(table(entry, "resolution").get("tarball"))):
            del entry["resolution"]["tarball"]
    return yaml.dump(lock, Dumper=yaml.CSafeDumper, sort_keys=False, width=1000)


def yarn_lock(text: str) -> str:
    return _TARBALL.sub(rf"{REGISTRY}/\1", text.replace("\r\n", "\n"))


def locked_versions(text: str, name: str) -> set[str]:
    """The releases of one package that a lock file of any of the formats holds."""
    own, version = re.escape(name), r"(\d+\.\d+\.\d+(?:-[\w.-]*?)?)"
    patterns = [
        rf'(?:node_modules/{own}": {{|"name": "{own}",)\s*"version": "{version}"',
        rf"""(?m)^  ['"]?/?{own}[@/]{version}['"(_:]""",
        rf'(?m)^"?(?:[^\s"]+@npm:)?{own}@(?!workspace:).*:\r?\n  version:? "?{version}"?\r?$',
    ]
    return {found for pattern in patterns for found in re.findall(pattern, text)}


def _reachable(
    roots: list[str], graph: dict[str, Any], needed_by: Callable[[str], Iterable[str]]
) -> list[str]:
    seen, queue = set(), list(roots)
    while queue:
        if (key := queue.pop()) in graph and key not in seen:
            seen.add(key)
            queue += needed_by(key)
    return sorted(seen)
