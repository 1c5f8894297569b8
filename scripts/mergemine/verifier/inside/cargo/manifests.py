"""`Cargo.toml` is part fix and part test set-up. The submission keeps the first; the task sets the second."""

import copy
import json
import tomllib
from collections.abc import Iterator
from typing import Any

Table = dict[str, Any]

DEV = "dev-dependencies"
KINDS = ("dependencies", DEV, "build-dependencies")


def load(content: bytes) -> Table:
    """Empty when it is not TOML. Old spellings get their present names."""
    try:
        manifest = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return {}
    if "project" in manifest:
        manifest.setdefault("package", manifest.pop("project"))
    for _, holder in platforms(manifest):
        for kind in KINDS[1:]:
            if (old := kind.replace("-", "_")) in holder:
                holder.setdefault(kind, holder.pop(old))
    return manifest


def dump(manifest: Table) -> str:
    """The standard library writes no TOML. This is all inline tables, one line for each key at the top."""

    def value(data: Any) -> str:
        if isinstance(data, dict):
            return "{" + ", ".join(f"{value(key)} = {value(inner)}" for key, inner in data.items()) + "}"
        if isinstance(data, list):
            return "[" + ", ".join(map(value, data)) + "]"
        # JSON leaves one control character as it is, and TOML does not.
        return json.dumps(data, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")

    def table(name: str, data: Table) -> str:
        return f"[{value(name)}]\n" + "".join(f"{value(k)} = {value(v)}\n" for k, v in data.items())

    plain = [f"{value(k)} = {value(v)}\n" for k, v in manifest.items() if not isinstance(v, dict)]
    return "".join([*plain, *(table(k, v) for k, v in manifest.items() if isinstance(v, dict))])


def platforms(manifest: Table) -> Iterator[tuple[str, Table]]:
    """The tables that list dependencies: the manifest itself, and one for each `[target.X]`."""
    yield "", manifest
    targets = manifest.get("target")
    if isinstance(targets, dict):
        yield from ((name, table) for name, table in targets.items() if isinstance(table, dict))


def with_test_setup(submitted: Table, setup: Table) -> Table:
    """`setup` has the merged commit's dependencies, profiles and patches, and the test targets to build."""
    manifest = copy.deepcopy(submitted)
    for key in ("profile", "patch", "replace", "test"):
        manifest.pop(key, None)
        manifest |= {key: setup[key]} if setup.get(key) else {}
    if "package" not in manifest:
        return manifest
    manifest["package"]["autotests"] = False
    for target in [manifest.get("lib", {}), *manifest.get("bin", [])]:
        target.pop("harness", None)
    have = {name for _, holder in platforms(manifest) for name in holder.get("dependencies", {})}
    for _, holder in platforms(manifest):
        holder.pop(DEV, None)
    for platform, holder in platforms(setup):
        # Tests may use what the fix depends on. Another fix need not, and they must still compile.
        lacking = {
            name: _required(d) for name, d in holder.get("dependencies", {}).items() if name not in have
        }
        if wanted := lacking | holder.get(DEV, {}):
            own = manifest.setdefault("target", {}).setdefault(platform, {}) if platform else manifest
            own[DEV] = wanted
    return without(manifest, setup["unused"])


def without(manifest: Table, dev_dependencies: list[str]) -> Table:
    manifest = copy.deepcopy(manifest)
    for _, holder in platforms(manifest):
        for name in dev_dependencies:
            holder.get(DEV, {}).pop(name, None)
    return manifest


def feature_names(manifest: Table) -> set[str]:
    """An optional dependency is a feature too, unless one names it with `dep:`."""
    features = manifest.get("features", {})
    hidden = {entry for entries in features.values() for entry in entries}
    return set(features) | {
        name
        for _, holder in platforms(manifest)
        for name, details in holder.get("dependencies", {}).items()
        if isinstance(details, dict) and details.get("optional") and f"dep:{name}" not in hidden
    }


def _required(details: Any) -> Any:
    return {k: v for k, v in details.items() if k != "optional"} if isinstance(details, dict) else details
