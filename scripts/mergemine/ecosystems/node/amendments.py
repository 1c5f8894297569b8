"""From an attempt's flaws to recipes that may do better."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ..python.recipes import compilers
from . import recipes, versions
from .locking import RUN_SCRIPTS
from .manifests import manifest, read_json, table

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
# Our mocha reporter reads it.
LOAD_ALL = "--mergemine-load=all"
_NEEDS_SET_UP = re.compile(r"ReferenceError|TypeError|Invalid Chai property")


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
    if recipe.install and not attempt.works and recipes.updates_output(subject):
        found.append(replace(recipe, install=""))
    if not attempt.usable:
        hooks = [hook for hook in _wrappers_hooks(subject, recipe) if hook not in recipe.test_args]
        if hooks and recipe.runner == "mocha":
            found.insert(0, replace(recipe, test_args=[*hooks, *recipe.test_args]))
        found += [recipes.for_command(subject, command) for command in recipes.commands(subject)[1:3]]
    # One of mocha's files may count on what another did as it loaded, such as `chai.should()`.
    if recipe.runner == "mocha" and attempt.changed & attempt.run.failed and _NEEDS_SET_UP.search(log):
        found.append(replace(recipe, test_args=[*(a for a in recipe.test_args if a != LOAD_ALL), LOAD_ALL]))
    if not attempt.works and (_WRONG_NODE.search(log) or attempt.run.statuses):
        found += _other_nodes(subject, recipe)
    return found


def _wrappers_hooks(subject: Subject, recipe: Recipe) -> list[str]:
    """What nyc or ts-mocha would load before mocha, most often a compiler."""
    package = manifest(subject.merged, recipe.directory)
    scripts = str(table(package, "scripts"))
    names = re.findall(r"\bnyc\b(?:(?!mocha)[^&'])*? (?:--require|-i)[= ]([\w@./-]+)", scripts)
    files = (posixpath.join(recipe.directory, name) for name in (".nycrc", ".nycrc.json"))
    for settings in (table(package, "nyc"), *(read_json(subject.merged, path) for path in files)):
        wanted = settings.get("require", [])
        names += wanted if isinstance(wanted, list) else [wanted]
    return [f"--require={name}" for name in [*names, *["ts-mocha"] * ("ts-mocha " in scripts)]]


def _commits_output(subject: Subject) -> bool:
    """Whether the tests may have read built files that the repository holds, and the PR left stale."""
    tops = {path.partition("/")[0] for path in subject.merged.entries}
    fixes_source = any(edit.path.startswith("src/") for edit in subject.change.source)
    return fixes_source and not tops.isdisjoint(recipes.OUTPUT)


def _other_nodes(subject: Subject, recipe: Recipe) -> list[Recipe]:
    first = versions.for_project(subject.merged, recipe.directory, subject.date, recipe.runner)
    if versions.major_of(recipe.toolchain) != first:
        return []
    others = (versions.usable(first + step, subject.date, recipe.runner) for step in (-2, 2))
    return [replace(recipe, toolchain=[f"nodejs={major}"]) for major in others]
