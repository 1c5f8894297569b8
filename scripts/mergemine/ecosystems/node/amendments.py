"""From an attempt's flaws to recipes that may do better."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ..python.recipes import compilers
from . import recipes, versions
from .locking import RUN_SCRIPTS

if TYPE_CHECKING:
    from ...bootstrap.attempt import Attempt
    from ...bootstrap.subject import Subject

_MISSING = re.compile(
    r"""(?:Cannot find (?:module|package|dependency)|Failed to (?:load url|resolve import)) """
    r"""["']?((?:@[\w.-]+/)?[\w.-]+)"""
)
_NEEDS_SCRIPTS = re.compile(
    r"locate the bindings file|No native build|[\w/]\.node'|(?:Failed to|not) install(?:ed)? correctly"
    r"|postinstall|esbuild.*ENOENT"
)
_WRONG_NODE = re.compile(
    r"SyntaxError|ERR_(?:REQUIRE|UNKNOWN|UNSUPPORTED|OSSL|INVALID_THIS)|bad option|not defined"
    r"|is not a function|Cannot find module 'node:|No such built-in|[rR]equires.* Node"
)


def amend(subject: Subject, attempt: Attempt) -> list[Recipe]:
    recipe, log = attempt.recipe, attempt.log
    if attempt.stage in ("resolve", "dependencies"):
        # The lock file may not match its manifest.
        if recipe.build_dependencies:
            return [replace(recipe, build_dependencies=[])]
        return _other_nodes(subject, recipe) if "conda-forge cannot" in log else []
    found = []
    left_out = set(filter(recipes.TOOLING.fullmatch, recipes.workspace(subject).declared("devDependencies")))
    if left_out.intersection(_MISSING.findall(log)).difference(recipe.dependencies):
        found.append(replace(recipe, dependencies=sorted({*recipe.dependencies, *left_out})))
    if _NEEDS_SCRIPTS.search(log) and not attempt.works:
        tools = ["python=3.10", *compilers(subject)] if re.search(r"bindings|native|\.node'", log) else []
        found.append(replace(recipe, env=recipe.env | RUN_SCRIPTS, tools=tools))
    if not recipe.install and (not attempt.works or (not attempt.lists.f2p and _commits_output(subject))):
        found.append(recipes.with_build(subject, recipe, recipes.build_steps(subject)))
    if not attempt.usable:
        found += [recipes.for_command(subject, command) for command in recipes.commands(subject)[1:3]]
    if not attempt.works and (_WRONG_NODE.search(log) or attempt.run.statuses):
        found += _other_nodes(subject, recipe)
    return found


def _commits_output(subject: Subject) -> bool:
    """Whether the tests may have read built files that the repository holds, and the PR left stale."""
    tops = {path.partition("/")[0] for path in subject.merged.entries}
    fixes_source = any(edit.path.startswith("src/") for edit in subject.change.source)
    return fixes_source and not tops.isdisjoint(["dist", "lib", "build"])


def _other_nodes(subject: Subject, recipe: Recipe) -> list[Recipe]:
    first = versions.for_project(subject.merged, recipe.directory, subject.date, recipe.runner)
    if versions.major_of(recipe.toolchain) != first:
        return []
    others = (versions.usable(first + step, subject.date, recipe.runner) for step in (-2, 2))
    return [replace(recipe, toolchain=[f"nodejs={major}"]) for major in others]
