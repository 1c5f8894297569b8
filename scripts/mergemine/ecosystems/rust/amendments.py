"""What to try next, going by how an attempt failed."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from . import versions
from .dev_dependencies import ALL_DEV
from .recipes import FEATURES, feature_option, features_of, usable_features
from .resolving import BEFORE, day_given
from .skeleton import has_third_parties
from .units import merged_workspace
from .workspace import join

if TYPE_CHECKING:
    from ...bootstrap.attempt import Attempt
    from ...bootstrap.subject import Subject

# What build scripts say when they lack something, and the conda-forge packages that have it.
_TOOLS = {
    r"build command for `openssl-sys": ["openssl", "pkg-config", "perl"],
    r"build command for `libz-sys|cannot find -lz\b": ["zlib", "pkg-config"],
    r"build command for `libsqlite3-sys|cannot find -lsqlite3": ["libsqlite", "pkg-config"],
    r"build command for `pq-sys|cannot find -lpq": ["libpq"],
    r"is `cmake` not installed|Missing dependency: cmake": ["cmake", "gxx=12"],
    r"Is `c\+\+` installed|failed to find tool \"c\+\+\"": ["gxx=12"],
    r"Unable to find libclang": ["libclang", "clang"],
    r"Could not find `protoc`": ["libprotobuf"],
    r"pkg-config command could not be found|Could not run `.*pkg-config": ["pkg-config"],
    r"no Python 3\.x interpreter found": ["python=3.11"],
}
_NEEDS_NEWER = re.compile(r"requires rustc 1\.|E0658|feature `edition\d+` is required|lock file version")
_UNKNOWN_NAME = re.compile(r"E04(?:05|12|25|32|33)|E0599|configured out|cannot find macro")
_IN_DEPENDENCY = re.compile(
    r"/vendor/|failed to run custom build command|requires rustc 1\.|failed to select"
)


def amend(subject: Subject, attempt: Attempt) -> list[Recipe]:
    recipe, log = attempt.recipe, attempt.log
    minor = versions.asked_for(recipe.toolchain)
    newer = replace(recipe, toolchain=[versions.shared(minor + 1)])
    # Old releases may no longer compile. Their successors keep the interface.
    kept = [line for line in recipe.dependencies if not line.startswith(BEFORE)]
    later = replace(recipe, dependencies=[*kept, BEFORE + max(subject.date, versions.last_day(minor))])
    if attempt.stage != "tests":
        return [newer] if "conda-forge cannot provide" in log or _NEEDS_NEWER.search(log) else [later]
    found = []
    if not attempt.run.broken:
        # A changed test that never ran is behind a feature, or else a feature hides the fix.
        if not attempt.run.error and not attempt.lists.f2p and not _ran_what_changed(attempt):
            found.append(_with_features(recipe, usable_features(subject)))
        return found
    errors = "\n".join(re.findall(r"(?m)^error.*(?:\n.+){0,5}", log))
    tools = {tool for pattern, names in _TOOLS.items() if re.search(pattern, log) for tool in names}
    if not tools.issubset(recipe.tools):
        found.append(replace(recipe, tools=sorted(tools.union(recipe.tools))))
    if "E0554" in errors:
        found.append(replace(recipe, env={**recipe.env, "RUSTC_BOOTSTRAP": "1"}))
    if _NEEDS_NEWER.search(errors) and minor < versions.RECENT:
        found.append(newer)
    if "E0463" in errors or re.search(r"E043[23].*(?:\n.*){0,5}crate", errors):
        found.append(replace(recipe, dependencies=sorted({*recipe.dependencies, ALL_DEV})))
    if _IN_DEPENDENCY.search(errors):
        found.append(later)
    elif _UNKNOWN_NAME.search(errors):
        found.append(_with_features(recipe, usable_features(subject)))
        found.append(_with_features(recipe, usable_features(subject, less=frozenset())))
    if _UNKNOWN_NAME.search(errors) and _is_resolved_by_month(subject, attempt):
        # The PR may use a release of its own month.
        found.append(replace(recipe, dependencies=[*kept, BEFORE + subject.date]))
    return [*found, _with_features(recipe, set())] if features_of(recipe) else found


def _is_resolved_by_month(subject: Subject, attempt: Attempt) -> bool:
    space = merged_workspace(subject)
    is_dated = join(space.folder, "Cargo.lock") not in space.tree and not day_given(attempt.recipe)
    return is_dated and has_third_parties(space.manifests)


def _ran_what_changed(attempt: Attempt) -> bool:
    """With no changed test among those that ran, all of them count as changed."""
    return bool(attempt.run.units) and attempt.changed != set(attempt.run.units)


def _with_features(recipe: Recipe, features: set[str]) -> Recipe:
    kept = [option for option in recipe.test_args if not option.startswith(FEATURES)]
    return replace(recipe, test_args=[*kept, *feature_option(features)])
