"""How a Rust project is built ahead from its base, and how its tests are started."""

from __future__ import annotations

import posixpath
import re
import shlex
from typing import TYPE_CHECKING, Any

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...history.archive import MTIME
from ...verifier.globs import literal
from ...verifier.inside.cargo.manifests import DEV, Table, dump, feature_names, load, platforms, without
from ...verifier.inside.cargo.syntax import encode
from ...verifier.inside.cargo.work_tree import INLINE
from ...verifier.layout import BUILD_CACHE, REPO
from ...verifier.spec import Hidden, Spec
from . import dev_dependencies
from .locking import BUILT_AT, TARGET, build_options, lock_file
from .recipes import FEATURES, features_of
from .resolving import day_given
from .skeleton import config_paths
from .test_files import HELPER_PACKAGE
from .units import Unit, base_workspace, merged_workspace, test_code, units
from .workspace import Workspace, join

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# Never honest work: what steers cargo, and its output.
_DISCARDED = ["**/.cargo/**", "**/Cargo.lock", f"{INLINE}/**", "target/**"]
# insta, expect-test and trybuild must never rewrite what they compare with.
_VARIABLES = {"CI": "true", "INSTA_UPDATE": "no", "RUST_BACKTRACE": "0"}


def spec(subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
    space, chosen = merged_workspace(subject), units(subject)
    tested = sorted({unit.crate.manifest for unit in chosen})
    crates = [crate for manifest in tested for crate in space.crates(manifest)]
    modules = [(crate, module) for crate in crates for module in space.modules(crate.root).values()]
    shipped = {module.path for crate, module in modules if crate.kind != "test" and not module.is_test}
    # A test may include a file of the product, or one that the fix changes.
    shipped.update(edit.path for edit in subject.change.source + subject.change.other)
    test_files = sorted({module.path for _, module in modules} - shipped)
    hidden = {
        **{f"{INLINE}/{path}": encode(test_code(subject, path)) for path in subject.change.inline},
        **{path: space.tree.read(path) for path in config_paths(space)},
        join(space.folder, "Cargo.lock"): lock_file(lock, "merged", space.folder).encode(),
    }
    settings = {
        "directory": space.folder,
        "arguments": [option for option in recipe.test_args if not option.startswith(FEATURES)],
        "manifests": {path: _test_setup(subject, recipe, path) for path in sorted({space.root, *tested})},
        "units": {unit.name: _unit(subject, recipe, unit) for unit in chosen},
    }
    return Spec(
        runner=recipe.runner,
        targets=[unit.name for unit in chosen],
        settings=settings,
        variables=_VARIABLES,
        hidden=[Hidden(path, "100644", content) for path, content in hidden.items()],
        protected=[*_DISCARDED, *map(literal, test_files), *_helper_packages(subject, tested)],
        install=_install(subject, recipe, lock, base_workspace(subject)),
    )


def _helper_packages(subject: Subject, tested: list[str]) -> list[str]:
    """Globs for the workspace's own test libraries, unless the fix is there."""
    space = merged_workspace(subject)
    folders = {
        join(posixpath.dirname(path), details["path"])
        for path in tested
        for _, holder in platforms(space.manifests[path])
        for name, details in holder.get(DEV, {}).items()
        if isinstance(details, dict) and "path" in details and HELPER_PACKAGE.search(name)
    }
    folders -= {posixpath.dirname(path) for path in tested}
    fixed = [edit.path for edit in subject.change.source + subject.change.other]
    return [
        f"{literal(name)}/**"
        for name in sorted(folders)
        if name and not any(p.startswith(f"{name}/") for p in fixed)
    ]


def _unit(subject: Subject, recipe: Recipe, unit: Unit) -> dict[str, Any]:
    space, crate = merged_workspace(subject), unit.crate
    return {
        "kind": "doc" if unit.examples else crate.kind,
        "name": crate.name,
        "root": crate.root,
        "manifest": crate.manifest,
        "features": sorted(features_of(recipe) & feature_names(space.manifests[crate.manifest])),
        "inline": [path for path in subject.change.inline if path in space.modules(crate.root)],
        "examples": [
            {"id": name, "info": example.info, "code": example.code, "gates": list(example.gates)}
            for name, example in unit.examples.items()
        ],
    }


def _test_setup(subject: Subject, recipe: Recipe, path: str) -> Table:
    """The parts of a merged manifest that belong with the tests."""
    space = merged_workspace(subject)
    manifest, own = space.manifests.get(path, {}), [u for u in units(subject) if u.crate.manifest == path]
    code = "\n".join(
        test_code(subject, edit.path) for edit in subject.change.tests if edit.path.endswith(".rs")
    )
    code += "\n".join(example.code for unit in own for example in unit.examples.values())
    named = set(re.findall(r"(\w+)(?:::|;| as )", code))
    setup: Table = {key: manifest[key] for key in ("profile", "patch", "replace") if key in manifest}
    for platform, holder in platforms(manifest):
        used = {n: d for n, d in holder.get("dependencies", {}).items() if n.replace("-", "_") in named}
        place = setup.setdefault("target", {}).setdefault(platform, {}) if platform else setup
        place |= {"dependencies": used, DEV: holder.get(DEV, {})}
    setup["test"] = [
        {"name": crate.name, "path": posixpath.relpath(f"/{crate.root}", f"/{posixpath.dirname(path)}")}
        | ({"edition": crate.edition} if crate.edition else {})
        for crate in (unit.crate for unit in own)
        if crate.kind == "test"
    ]
    return setup | {"unused": dev_dependencies.unused(subject, recipe, path)}


def _install(subject: Subject, recipe: Recipe, lock: Lock, base: Workspace) -> str:
    """Builds the base, so that each run compiles only what changed. A failure here is the run's to report."""
    lock_path = join(base.folder, "Cargo.lock")
    steps = []
    for path in sorted({unit.crate.manifest for unit in units(subject)}.intersection(base.manifests)):
        old = {crate.root: crate for crate in base.crates(path)}
        built = {
            f"--{crate.kind}" + f"={crate.name}" * (crate.kind != "lib")
            for unit in units(subject)
            if not unit.examples and (crate := old.get(unit.crate.root))
        }
        command = f"test --no-run {shlex.join(sorted(built))}" if built else "build"
        step = f"cargo {command} {build_options(recipe, path, base.manifests[path])} || true\n"
        if unused := dev_dependencies.unused(subject, recipe, path):
            lean, file = dump(without(load(subject.base.read(path)), unused)), shlex.quote(f"{REPO}/{path}")
            step = f"printf %s {shlex.quote(lean)} >{file}\n{step}git checkout --quiet -- {file}\n"
        steps.append(step)
    write_lock = f"printf %s {shlex.quote(lock_file(lock, 'base', base.folder))} >{shlex.quote(lock_path)}\n"
    keeps_lock = lock_path in subject.base and not day_given(recipe)
    return f"""\
cd {REPO}
[ -f {shlex.quote(base.root)} ] || exit 0
{"" if keeps_lock else write_lock}\
# Compiled dependencies are large, so they are linked. Cargo rewrites its own records, so those are copied.
mkdir -p {TARGET}
cp -rsn {BUILD_CACHE}/target/. {TARGET}
cd {BUILD_CACHE}/target
find . -type f ! -path './*/deps/*' -exec cp --parents --remove-destination -t {TARGET} {{}} +
cd {shlex.quote(join(REPO, base.folder))}
{recipe.install}
{"".join(steps)}\
cd {REPO}
{f"git checkout --quiet -- {shlex.quote(lock_path)}" if keeps_lock else write_lock}
find . -path ./.git -prune -o -exec touch -hd @{MTIME} {{}} +
find {TARGET} ! -type l -exec touch -d @{BUILT_AT} {{}} +
"""
