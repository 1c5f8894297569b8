"""Locks a Rust recipe: the repository's `Cargo.lock`, or else one resolved as of the PR's date."""

from __future__ import annotations

import re
import shlex
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...files import under
from ...history.archive import MTIME
from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BUILD_TIMEOUT, BuildFailure, require_success
from ...sandbox.parts import PACKAGE_CACHE
from ...verifier.inside.cargo.manifests import Table, dump, feature_names, load, without
from ...verifier.launch import Launch
from ...verifier.layout import BUILD_CACHE, DEPENDENCIES, JOB, REPO, TOOLCHAIN, WORKSPACE
from . import versions
from .recipes import FEATURES, features_of
from .skeleton import has_third_parties, skeleton, skeleton_files, unused_by_tests
from .units import merged_workspace, units
from .workspace import Workspace, join, workspace

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject
    from ...bootstrap.workshop import Workshop

# In a recipe's `dependencies`: ignore Cargo.lock, and resolve from the releases before this day.
BEFORE = "before="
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
_ONLINE = f"""\
online() (
  export CARGO_NET_OFFLINE=false CARGO_HOME=/tmp/cargo CARGO_NET_GIT_FETCH_WITH_CLI=true
  if [ -d {PACKAGE_CACHE} ]; then CARGO_HOME={PACKAGE_CACHE}/cargo; fi
  cargo ${{CARGO_MIRROR:+--config 'source.crates-io.replace-with="mirror"'}} \\
    ${{CARGO_MIRROR:+--config "source.mirror.registry='$CARGO_MIRROR'"}} "$@"
)
"""


def lock(subject: Subject, recipe: Recipe) -> Lock:
    toolchain = _toolchain(subject.workshop, [*recipe.toolchain, *recipe.tools], subject.date)
    if (minor := versions.minor_of(toolchain)) < versions.OLDEST:
        raise BuildFailure("resolve", f"The toolchain needs rust=1.{versions.OLDEST} or later.")
    merged = merged_workspace(subject)
    # The base has to build too, and a fix may leave its dependencies as they are.
    sides = {"merged": merged, "base": workspace(subject.base, merged.folder)}
    found: dict[str, dict[str, str]] = {}
    builds = []
    for side, space in sides.items():
        tables = skeleton(space, minor)
        if not has_third_parties(tables):
            continue
        own = skeleton_files(space, tables)
        own[join(space.folder, "Cargo.lock")] = _resolve(subject, recipe, toolchain, space, own)
        if own not in found.values():
            found[side] = own
            builds.append(_build(subject, recipe, side, space, tables))
    files = {f"{side}/{name}": text for side, own in found.items() for name, text in own.items()}
    files |= {name: text for _, lean in builds for name, text in lean.items()}
    manifests = [shlex.quote(f"{JOB}/{side}/{merged.root}") for side in found]
    setup = f"mkdir -p {_CARGO_HOME} {BUILD_CACHE}/target\nprintf '{_CONFIG}' >{_CARGO_HOME}/config.toml\n"
    if manifests:
        setup += f"""\
{_ONLINE}online vendor --versioned-dirs --respect-source-config \\
  --manifest-path {" --sync ".join(manifests)} {DEPENDENCIES}/vendor >>{_CARGO_HOME}/config.toml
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
    outcome = workshop.run(_resolver(workshop), Launch(script, 300), network=False, runs_code=False)
    require_success("resolve", outcome, network=False)
    text = outcome.stdout.decode()
    return text + "".join(f" //{name} //static.{name}" for name in re.findall(r"//index\.([a-z.]+)", text))


def _toolchain(workshop: Workshop, specs: list[str], day: str = "") -> Packages:
    # From version 14, gcc refuses what much older C code does.
    compiler = [] if any(re.match(r"gcc\b", spec) for spec in specs) else ["gcc=12"]
    return workshop.conda([*specs, *compiler, "binutils", f"sysroot_{workshop.platform}=2.28"], day)


def _resolver(workshop: Workshop) -> Packages:
    return _toolchain(workshop, [versions.shared(versions.RESOLVER)])


def _build(
    subject: Subject, recipe: Recipe, side: str, space: Workspace, tables: dict[str, Table]
) -> tuple[str, dict[str, str]]:
    """Compiles what the tested packages depend on. What fails here fails again in the run, with its log."""
    tested = sorted({unit.crate.manifest for unit in units(subject)}.intersection(tables))
    lean = {path: without(tables[path], names) for path in tested if (names := unused_by_tests(space, path))}
    members = " ".join(f"-p {shlex.quote(t['package']['name'])}" for t in tables.values() if "package" in t)
    script = f"""\
cd / && rm -rf {REPO} && cp -r {JOB}/{side} {REPO}
{f"cp -r {JOB}/{side}-lean/. {REPO}" if lean else ""}
cd {shlex.quote(join(REPO, space.folder))}
{"".join(f"cargo test --no-run --lib {build_options(recipe, p, tables[p])} || true; " for p in tested)}
cargo clean {members}
"""
    return script, {f"{side}-lean/{path}": dump(table) for path, table in lean.items()}


def _resolve(
    subject: Subject, recipe: Recipe, toolchain: Packages, space: Workspace, files: dict[str, str]
) -> str:
    def run(tools: Packages, command: str, given: dict[str, str]) -> str:
        script = f"""{_ONLINE}cd {shlex.quote(join(JOB, "tree", space.folder))}
CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback RUSTC_BOOTSTRAP=1 online {command} >&2
cat Cargo.lock"""
        tree = under("tree", {name: text.encode() for name, text in given.items()})
        # cargo runs no package's code to resolve, and the skeleton has no setting that names a program.
        outcome = subject.workshop.run(
            tools, Launch(script, BUILD_TIMEOUT, tree), network=True, runs_code=False
        )
        require_success("resolve", outcome, network=True)
        return outcome.stdout.decode()

    def remembered(tools: Packages, command: str, given: dict[str, str]) -> str:
        return subject.workshop.remembered(
            ["cargo", tools, command, given], lambda: run(tools, command, given)
        )

    def as_of(day: str) -> str:
        command = f"generate-lockfile -Zunstable-options --publish-time {shlex.quote(day)}T00:00:00Z"
        return remembered(_resolver(subject.workshop), command, manifests)

    manifests = {name: text for name, text in files.items() if ".cargo/" not in name}
    own = join(space.folder, "Cargo.lock")
    if days := [line.removeprefix(BEFORE) for line in recipe.dependencies if line.startswith(BEFORE)]:
        return _without_own_release(subject, space, as_of(days[0]))
    if own in space.tree:
        return remembered(toolchain, "update --workspace", {**manifests, own: space.tree.text(own)})
    try:
        # The month keeps locks shared, where the day itself would give each PR its own.
        return as_of(f"{subject.date[:7]}-01")
    except BuildFailure:
        return as_of(subject.date)


def _without_own_release(subject: Subject, space: Workspace, text: str) -> str:
    """A dependency may depend on the project, and a release that came after the base may hold the fix."""

    def numbers(version: object) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", str(version))[:3]]

    base = (
        manifest.get("package", {}) for manifest in workspace(subject.base, space.folder).manifests.values()
    )
    own = {package.get("name"): numbers(package.get("version")) for package in base}
    for package in load(text.encode()).get("package", []):
        if (
            "source" in package
            and package["name"] in own
            and numbers(package["version"]) > own[package["name"]]
        ):
            raise BuildFailure(
                "resolve", f"It would install {package['name']} {package['version']}, a later release."
            )
    return text
