"""cargo builds every dev-dependency for any test. Most serve other tests, and old ones may not build."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ...verifier.inside.cargo.manifests import DEV, platforms
from ...verifier.inside.cargo.syntax import decode, parse
from .units import base_workspace, merged_workspace, units
from .workspace import Workspace

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# In a recipe's `dependencies`: leave none out.
ALL_DEV = "all-dev-dependencies"
_CRATE = re.compile(r"(?<![:\w])(\w+)\s*(?=::)|(?<![\w>])::(\w+)|\b(?:use|extern\s+crate)\s+(\w+)")
# These compile further code while the tests run.
_COMPILERS = {"trybuild", "compiletest_rs", "macrotest", "ui_test", "skeptic"}


def unused(subject: Subject, recipe: Recipe, manifest: str) -> list[str]:
    """The dev-dependencies of a package that the PR's units never name, on either side."""
    merged = merged_workspace(subject)
    own = [unit for unit in units(subject) if unit.crate.manifest == manifest]
    if ALL_DEV in recipe.dependencies or not own:
        return []
    spaces = [merged, base_workspace(subject)]
    code = [example.code for unit in own for example in unit.examples.values()]
    for space, unit in ((space, unit) for space in spaces for unit in own if not unit.examples):
        code += [parse(decode(space.tree.read(path))).code for path in space.modules(unit.crate.root)]
    named = {"".join(match) for text in code for match in _CRATE.findall(text)}
    if named & _COMPILERS:
        return []
    names = {name for space in spaces for name in _optional(space, manifest)}
    # The library of `xml-rs` is `xml`, and that of `md-5` is `md5`.
    spellings = {n: {n.replace("-", "_"), n.replace("-", ""), _bare(n).replace("-", "_")} for n in names}
    return sorted(name for name in names if named.isdisjoint(spellings[name]))


def _optional(space: Workspace, manifest: str) -> set[str]:
    """Less those that are there to switch a feature on."""
    data = space.manifests.get(manifest, {})
    holders = [holder for _, holder in platforms(data)]
    steering = {name for holder in holders for name in holder.get("dependencies", {})}
    steering |= {re.split(r"\??/", e)[0] for entries in data.get("features", {}).values() for e in entries}
    steering.add(data.get("package", {}).get("name"))
    return {name for holder in holders for name in holder.get(DEV, {})} - steering


def _bare(name: str) -> str:
    return re.sub(r"^rust-|-(?:rs|rust)$", "", name)
