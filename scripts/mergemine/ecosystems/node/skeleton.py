"""The files that a package manager needs to install a workspace's dependencies, and no others."""

import json
import posixpath
import re
from urllib.parse import unquote

from .manifests import SECTIONS, Json, Workspace, manifest, table

_DECIDING = (
    *("name", *SECTIONS, "peerDependencies", "peerDependenciesMeta", "dependenciesMeta"),
    *("workspaces", "overrides", "resolutions"),
)
_NPMRC = re.compile(
    r"(?m)^(?:shamefully-hoist|node-linker|(?:public-)?hoist(?:-pattern\[\])?|auto-install-peers|legacy-peer-deps"
    r"|link-workspace-packages|exclude-links-from-lockfile|dedupe-peer-dependents|install-links) *=[^\r\n]*"
)
# The settings of pnpm that decide what is installed. Others could run the repository's code.
_PNPM = re.compile(
    r"packages|catalogs?|overrides|packageExtensions|patchedDependencies|peerDependencyRules|autoInstallPeers"
    r"|(?:only|never|ignored)BuiltDependencies|allowBuilds|ignoredOptionalDependencies|allow\w+Patches"
    r"|\w*[hH]oist\w*|(?:link|prefer|inject)WorkspacePackages|excludeLinksFromLockfile|dedupe\w+|nodeLinker"
)


def manifests(workspace: Workspace, left_out: set[str], added: dict[str, str]) -> dict[str, Json]:
    """By folder. Versions stay only where one member may ask for another's."""
    found = dict(workspace.members)
    for folder, package in workspace.members.items():
        for wanted in (str(spec) for key in SECTIONS for spec in table(package, key).values()):
            local = posixpath.normpath(posixpath.join(folder, wanted.partition(":")[2]))
            if wanted.startswith(("file:", "link:", "portal:")) and not local.startswith(("..", "/")):
                found.setdefault(local, manifest(workspace.tree, workspace.path(local)))
    cut = {}
    for folder, package in found.items():
        keys = [*_DECIDING, *(["version"] if len(found) > 1 else [])]
        cut[folder] = {key: package[key] for key in keys if key in package}
        if settings := _pnpm_settings(table(package, "pnpm")):
            cut[folder]["pnpm"] = settings
        for_tests = {k: v for k, v in table(package, "devDependencies").items() if k not in left_out}
        cut[folder]["devDependencies"] = for_tests | (added if folder == "." else {})
    return cut


def files(workspace: Workspace, packages: dict[str, Json], manager: str) -> dict[str, str]:
    tree = workspace.tree
    found = {posixpath.normpath(f"{folder}/package.json"): _json(data) for folder, data in packages.items()}
    if settings := _NPMRC.findall(tree.text(workspace.path(".npmrc"))):
        found[".npmrc"] = "\n".join([*settings, ""])
    if manager == "pnpm" and workspace.pnpm_settings:
        # JSON is YAML.
        found["pnpm-workspace.yaml"] = _json(_pnpm_settings(workspace.pnpm_settings))
    for path in re.findall(r"[\w@+.-][\w@+./-]*\.patch\b", "".join(found.values())):
        if workspace.path(path) in tree and ".." not in path:
            found[posixpath.normpath(path)] = tree.text(workspace.path(path))
    return found


def for_npm(packages: dict[str, Json], workspace: Workspace) -> dict[str, Json]:
    """The same manifests in npm's terms, for when npm resolves what another manager was meant to."""
    catalogs = {
        "default": table(workspace.pnpm_settings, "catalog"),
        **table(workspace.pnpm_settings, "catalogs"),
    }

    def translate(name: str, wanted: str) -> str:
        wanted = _unpatched(wanted)
        kind, _, rest = wanted.partition(":")
        # To yarn this is a range, and to npm another package's name.
        if kind == "npm" and re.match(r"[\^~<>=*]|\d+(?:\.|$)", rest):
            return rest
        if kind == "catalog":
            return str(table(catalogs, rest or "default").get(name, "*"))
        return "*" if kind == "workspace" else f"file:{rest}" if kind in ("link", "portal") else wanted

    found = {
        folder: package
        | {
            key: {n: translate(n, str(w)) for n, w in table(package, key).items()}
            for key in (*SECTIONS, "peerDependencies")
            if key in package
        }
        for folder, package in packages.items()
    }
    if members := [folder for folder in workspace.members if folder != "."]:
        found["."]["workspaces"] = members
    return found


def has_foreign_sources(packages: dict[str, Json]) -> bool:
    """Whether a dependency comes from git or a URL. Installing one may run its code, come what may."""
    keys = (*SECTIONS, "peerDependencies", "resolutions", "overrides")
    return any(_is_foreign(table(package, key)) for package in packages.values() for key in keys)


def _is_foreign(wanted: object) -> bool:
    # Overrides nest, and `$name` in one stands for a dependency's own range.
    if isinstance(wanted, dict):
        return any(map(_is_foreign, wanted.values()))
    spec, local = _unpatched(str(wanted)), ("npm:", "file:", "link:", "portal:", "workspace:", "$")
    return spec.startswith("gist:") or ("/" in spec and not spec.startswith(local))


def _unpatched(wanted: str) -> str:
    """The source in yarn's `patch:name@source#file`."""
    match = re.match(r"patch:@?[^@#]+@([^#]+)#", wanted)
    return _unpatched(unquote(match[1])) if match else wanted


def _pnpm_settings(settings: Json) -> Json:
    return {key: value for key, value in settings.items() if _PNPM.fullmatch(str(key))}


def _json(data: Json) -> str:
    return json.dumps(data, indent=1, default=str) + "\n"
