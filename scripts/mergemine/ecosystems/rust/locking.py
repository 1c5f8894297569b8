"""Locks a Rust recipe. The dependency layer vendors the locked crates and compiles them."""

from __future__ import annotations

import re
import shlex
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...history.archive import MTIME
from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BuildFailure, require_success
from ...verifier.inside.cargo.manifests import Table, dump, feature_names, without
from ...verifier.launch import Launch
from ...verifier.layout import BUILD_CACHE, DEPENDENCIES, JOB, REPO, TOOLCHAIN, WORKSPACE
from . import dev_dependencies, versions
from .recipes import FEATURES, features_of
from .resolving import MIRROR, ONLINE, resolve
from .skeleton import has_third_parties, skeleton, skeleton_files
from .units import base_workspace, merged_workspace, units
from .workspace import Workspace, join

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject
    from ...bootstrap.workshop import Workshop

TARGET = f"{WORKSPACE}/target"
# After the base's files and before any patch, whatever the clocks of the machines that build and grade.
BUILT_AT = MTIME + 86400
_CARGO_HOME = f"{BUILD_CACHE}/cargo"
_VARIABLES = {
    "CARGO_HOME": _CARGO_HOME,
    "CARGO_TARGET_DIR": TARGET,
    "CARGO_NET_OFFLINE": "true",
    "CARGO_PROFILE_DEV_DEBUG": "0",
    "CARGO_PROFILE_TEST_DEBUG": "0",
    # The test harness reports in JSON only when this is set. It names no crate, so code stays on stable.
    "RUSTC_BOOTSTRAP": "test_harness_only",
}
# Each compiler has new warnings, and `#![deny(warnings)]` would make errors of them.
_CONFIG = '[build]\nrustflags = ["--cap-lints=warn"]\nrustdocflags = ["--cap-lints=warn"]\n'


def lock(subject: Subject, recipe: Recipe) -> Lock:
    toolchain = _toolchain(subject.workshop, [*recipe.toolchain, *recipe.tools], subject.date)
    if (minor := versions.minor_of(toolchain)) < versions.OLDEST:
        raise BuildFailure("resolve", f"The toolchain needs rust=1.{versions.OLDEST} or later.")
    merged = merged_workspace(subject)
    # The base has to build too, and a fix may leave its dependencies as they are.
    sides = {"merged": merged, "base": base_workspace(subject)}
    found: dict[str, dict[str, str]] = {}
    builds = []
    for side, space in sides.items():
        tables = skeleton(space, minor)
        if not has_third_parties(tables):
            continue
        own = skeleton_files(space, tables)
        own[join(space.folder, "Cargo.lock")] = resolve(subject, recipe, toolchain, space, own)
        if own not in found.values():
            found[side] = own
            builds.append(_build(subject, recipe, side, space, tables))
    files = {f"{side}/{name}": text for side, own in found.items() for name, text in own.items()}
    files |= {name: text for _, lean in builds for name, text in lean.items()}
    manifests = [shlex.quote(f"{JOB}/{side}/{merged.root}") for side in found]
    setup = f"mkdir -p {_CARGO_HOME} {BUILD_CACHE}/target\nprintf '{_CONFIG}' >{_CARGO_HOME}/config.toml\n"
    if manifests:
        setup += f"""\
({ONLINE}
cargo {MIRROR} vendor --versioned-dirs --respect-source-config \\
  --manifest-path {" --sync ".join(manifests)} {DEPENDENCIES}/vendor) >>{_CARGO_HOME}/config.toml
find {DEPENDENCIES} -mindepth 1 -exec touch -hd @{MTIME} {{}} +
ln -s {BUILD_CACHE}/target {TARGET}
{"".join(script for script, _ in builds)}rm -rf {TARGET}/*/incremental
find {BUILD_CACHE}/target -exec touch -hd @{BUILT_AT} {{}} +
"""
    linker = "CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_LINKER".format(
        "AARCH64" if "aarch64" in subject.workshop.platform else "X86_64"
    )
    return Lock(toolchain, {**files, "setup.sh": setup}, {**_VARIABLES, linker: "cc"})


def lock_file(lock: Lock, side: str, folder: str) -> str:
    """The base has none of its own where its skeleton is the merged commit's."""
    own, merged = (lock.files.get(join(name, folder, "Cargo.lock")) for name in (side, "merged"))
    return own or merged or "version = 3\n"


def build_options(recipe: Recipe, manifest: str, data: Table) -> str:
    features = ",".join(sorted(features_of(recipe) & feature_names(data)))
    others = [option for option in recipe.test_args if not option.startswith(FEATURES)]
    return shlex.join([f"--manifest-path={REPO}/{manifest}", FEATURES + features, *others])


def default_indexes(workshop: Workshop) -> str:
    """As cargo's own program has them. Downloads come from a sibling of the index, and docs show source."""
    script = (
        rf"grep -aoE 'sparse\+https://[a-z.]+/|https://docs\.[a-z]{{2}}/' {TOOLCHAIN}/bin/cargo | sort -u"
    )
    toolchain = _toolchain(workshop, [versions.shared(versions.RECENT)])
    outcome = workshop.run(toolchain, Launch(script, 300), network=False, runs_code=False)
    require_success("resolve", outcome, network=False)
    text = outcome.stdout.decode()
    return text + "".join(f" //{name} //static.{name}" for name in re.findall(r"//index\.([a-z.]+)", text))


def _toolchain(workshop: Workshop, specs: list[str], day: str = "") -> Packages:
    # From version 14, gcc refuses what much older C code does.
    compiler = [] if any(re.match(r"gcc\b", spec) for spec in specs) else ["gcc=12"]
    return workshop.conda([*specs, *compiler, "binutils", f"sysroot_{workshop.platform}=2.28"], day)


def _build(
    subject: Subject, recipe: Recipe, side: str, space: Workspace, tables: dict[str, Table]
) -> tuple[str, dict[str, str]]:
    """Compiles what the tested packages depend on. What fails here fails again in the run, with its log."""
    tested = sorted({unit.crate.manifest for unit in units(subject)}.intersection(tables))
    unused = {path: dev_dependencies.unused(subject, recipe, path) for path in tested}
    lean = {path: without(tables[path], names) for path, names in unused.items() if names}
    members = " ".join(f"-p {shlex.quote(t['package']['name'])}" for t in tables.values() if "package" in t)
    script = f"""\
cd / && rm -rf {REPO} && cp -r {JOB}/{side} {REPO}
{f"cp -r {JOB}/{side}-lean/. {REPO}" if lean else ""}
cd {shlex.quote(join(REPO, space.folder))}
{"".join(f"cargo test --no-run --lib {build_options(recipe, p, tables[p])} || true; " for p in tested)}
cargo clean {members}
"""
    return script, {f"{side}-lean/{path}": dump(table) for path, table in lean.items()}
