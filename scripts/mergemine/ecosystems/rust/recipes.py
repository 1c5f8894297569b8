"""From a project's manifests and its changed code to a first recipe."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ...verifier.inside.cargo.manifests import feature_names
from ...verifier.inside.cargo.syntax import decode, parse, scopes
from . import versions
from .units import merged_workspace, test_code, units

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

FEATURES = "--features="
_FEATURE = re.compile(r'(?<!not\()feature\s*=\s*"([^"]+)"')
_CONDITION = re.compile(r"cfg!?\((?://.*|[^\]{;])*")
# For other compilers, other platforms or tools.
_NOT_FOR_TESTS = re.compile(
    r".*(?:nightly|unstable|bench|clippy|docs|dox|rustc-dep|wasm|no[-_]std|specialization).*|core"
)
# These may switch on slow or online tests, but also what a test needs of a dependency.
FOR_MAINTAINERS = frozenset({"dev", "ci"})


def from_manifests(subject: Subject) -> Recipe:
    space = merged_workspace(subject)
    return Recipe(
        language="rust",
        directory=space.folder,
        toolchain=[versions.wanted(space, subject.date)],
        runner="cargo",
        test_args=feature_option(_features_in_play(subject)),
    )


def feature_option(features: set[str]) -> list[str]:
    return [FEATURES + ",".join(sorted(features))] if features else []


def features_of(recipe: Recipe) -> set[str]:
    options = (option for option in recipe.test_args if option.startswith(FEATURES))
    return {name for option in options for name in re.findall(r"[^,\s]+", option[len(FEATURES) :])}


def usable_features(subject: Subject, less: frozenset[str] = FOR_MAINTAINERS) -> set[str]:
    space = merged_workspace(subject)
    names = {name for unit in units(subject) for name in feature_names(space.manifests[unit.crate.manifest])}
    return {name for name in names if not _NOT_FOR_TESTS.fullmatch(name)} - {"default", *less}


def _features_in_play(subject: Subject) -> set[str]:
    """Those that gate the touched tests or the changed code. Each one more is more to compile."""
    space, change = merged_workspace(subject), subject.change
    touched = [edit.path for edit in change.tests + change.source if edit.path.endswith(".rs")]
    texts = [test_code(subject, edit.path) for edit in change.tests if edit.path in touched]
    texts += [gate for edit in change.source if edit.path in touched for gate in _gates(subject, edit.path)]
    for unit in units(subject):
        texts += [f"{example.code} {' '.join(example.gates)}" for example in unit.examples.values()]
        for crate in space.crates(unit.crate.manifest):
            if crate.kind == "lib" or crate == unit.crate:
                modules = space.modules(crate.root)
                texts += [name for path in touched if path in modules for name in modules[path].attributes]
    named = {name for text in texts for line in _CONDITION.findall(text) for name in _FEATURE.findall(line)}
    required = {name for unit in units(subject) for name in unit.crate.required_features}
    defaults = (
        space.manifests[u.crate.manifest].get("features", {}).get("default", []) for u in units(subject)
    )
    return (named & usable_features(subject)) - set.intersection(*map(set, defaults)) | required


def _gates(subject: Subject, path: str) -> list[str]:
    """The attributes of the items that the PR adds or changes in a file."""
    before, after = (parse(decode(tree.read(path))) for tree in (subject.base, subject.merged))
    old = before.tokens(0, len(before.text))
    items = [item for _, scope in scopes(after.root) for item in scope.children]
    items += [member for item in items if item.kind == "impl" for member in item.children]
    return after.root.attributes + [
        name for item in items if after.tokens(item.start, item.end) not in old for name in item.attributes
    ]
