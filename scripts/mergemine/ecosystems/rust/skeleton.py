"""A workspace with its dependencies and none of its code. PRs with one skeleton share one environment."""

import copy
import posixpath

from ...verifier.inside.cargo.manifests import KINDS, Table, dump, load, platforms
from .workspace import Workspace, dependency_tables, join

CONFIGS = (".cargo/config", ".cargo/config.toml")
_KEPT = (*KINDS, "target", "features", "patch", "replace", "profile", "cargo-features")


def skeleton(space: Workspace, minor: int) -> dict[str, Table]:
    """Each manifest, with all that decides how dependencies are resolved and compiled."""
    # A patch applies only where the version fits. Otherwise a release would make a new environment.
    patched = any(key in space.manifests.get(space.root, {}) for key in ("patch", "replace"))
    found = {}
    for path, manifest in space.manifests.items():
        kept = copy.deepcopy(_only(manifest, *_KEPT))
        if "workspace" in manifest:
            kept["workspace"] = _only(manifest["workspace"], "members", "exclude", "resolver")
        if package := manifest.get("package"):
            kept["package"] = _only(package, "name", "edition", "resolver", "workspace")
            kept["package"] |= {"version": package.get("version", "0.0.0") if patched else "0.0.0"}
            kept["package"] |= {"rust-version": f"1.{minor}", "build": "stub.rs"}
            kept["lib"] = {"path": "stub.rs", **_only(manifest.get("lib", {}), "proc-macro", "proc_macro")}
            if not any(holder.get(KINDS[2]) for _, holder in platforms(kept)):
                kept["package"]["build"] = False
        for details in (details for table in dependency_tables(kept) for details in table.values()):
            if isinstance(details, dict) and "path" in details:
                details.pop("version", None)
        found[path] = kept
    return found


def skeleton_files(space: Workspace, tables: dict[str, Table]) -> dict[str, str]:
    files = {path: dump(manifest) for path, manifest in tables.items()}
    files |= {
        join(posixpath.dirname(p), "stub.rs"): "fn main() {}\n" for p in tables if "package" in tables[p]
    }
    for path in config_paths(space):
        config = load(space.tree.read(path))
        flags = {name: _only(table, "rustflags") for name, table in config.get("target", {}).items()}
        kept = {"build": _only(config.get("build", {}), "rustflags"), "target": flags}
        files[path] = dump(kept | _only(config, "env", "profile"))
    return files


def config_paths(space: Workspace) -> list[str]:
    parts = space.folder.split("/")
    paths = (join("/".join(parts[:depth]), name) for depth in range(len(parts) + 1) for name in CONFIGS)
    return sorted({path for path in paths if path in space.tree})


def has_third_parties(tables: dict[str, Table]) -> bool:
    lists = (table for manifest in tables.values() for table in dependency_tables(manifest))
    return any(
        isinstance(details, str) or "path" not in details for table in lists for details in table.values()
    )


def _only(table: Table, *keys: str) -> Table:
    return {key: table[key] for key in keys if key in table}
