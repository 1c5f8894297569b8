"""Reads what went wrong with a recipe, and proposes better ones."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from . import versions
from .project import BY_PATH
from .recipes import compilers, manifests, providers
from .requirements import name_of, unpinned

if TYPE_CHECKING:
    from ...bootstrap.attempt import Attempt
    from ...bootstrap.subject import Subject

_MISSING_MODULE = re.compile(r"No module named '(\w+)|could not import '(\w+)")
_MISSING_COMPILER = re.compile(
    r"\b(?:gcc|cc|g\+\+|c\+\+)(?!\w).{0,40}(?:No such file|not found)"
    r"|(?:No such file or directory|execute): ?'(?:gcc|cc|[gc]\+\+)|[Uu]nknown compiler"
)
_DJANGO_UNSET = re.compile(r"settings are not configured|AppRegistryNotReady")
_DJANGO_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["'\]]* *[,=]\s*["']?([\w.]+)""", re.ASCII)
# What a project's pytest settings or tests may use without declaring it.
_PLUGIN_SIGNS = {
    "pytest-cov": r"unrecognized arguments:.*--cov",
    "pytest-xdist": r"unrecognized arguments:.*(?:-n(?:\d+|auto|logical)?\b|--numprocesses|--dist)",
    "pytest-timeout": r"unrecognized arguments:.*--timeout|Unknown config option: timeout",
    "pytest-benchmark": r"unrecognized arguments:.*--benchmark|fixture 'benchmark' not found",
    "pytest-asyncio": r"Unknown config option: asyncio|pytest\.mark\.asyncio|'asyncio' not found in",
    "pytest-mock": r"fixture 'mocker' not found",
}


def amend(subject: Subject, attempt: Attempt) -> list[Recipe]:
    recipe, log = attempt.recipe, attempt.log
    found = []
    modules = {plain or skipped for plain, skipped in _MISSING_MODULE.findall(log)}
    if _MISSING_COMPILER.search(log):
        found.append(replace(recipe, tools=sorted({*recipe.tools, *compilers(subject)})))
    if attempt.stage in ("resolve", "dependencies"):
        found += _looser(subject, attempt)
    elif attempt.stage == "project":
        # A setup.py often imports the project, and with it the project's dependencies.
        missing = providers(subject, modules, recipe.build_dependencies, undeclared=True)
        found += [replace(recipe, build_dependencies=recipe.build_dependencies + missing)] if missing else []
        found.append(replace(recipe, install=BY_PATH, build_dependencies=[]))
    else:
        missing = providers(subject, modules, recipe.dependencies, undeclared=True)
        missing += [plugin for plugin, sign in _PLUGIN_SIGNS.items() if re.search(sign, log)]
        if missing:
            found.append(replace(recipe, dependencies=sorted({*recipe.dependencies, *missing})))
        found += _with_django(subject, recipe) if _DJANGO_UNSET.search(log) else []
        if attempt.run.failed or not attempt.works:
            found.append(replace(recipe, run_from=recipe.directory))
            found.append(replace(recipe, env=recipe.env | manifests(subject).variables))
        found += [_on_python(recipe, minor) for minor in _hinted_pythons(subject, attempt)]
        if not attempt.works and recipe.runner == "unittest":
            found.append(replace(recipe, runner="pytest"))
    if not attempt.usable and not attempt.run.error:
        found += [
            _on_python(recipe, minor)
            for minor in _neighbours(subject, recipe, passing=bool(attempt.run.passed))
        ]
    return found


def _with_django(subject: Subject, recipe: Recipe) -> list[Recipe]:
    """pytest-django does what `manage.py test` would: it loads the settings and makes a database."""
    scripts = (manifests(subject).path(name) for name in ("runtests.py", "tox.ini", "manage.py"))
    if not (named := _DJANGO_SETTINGS.search("\n".join(map(subject.merged.text, scripts)))):
        return []
    dependencies = sorted({*recipe.dependencies, "pytest-django"})
    env = recipe.env | {"DJANGO_SETTINGS_MODULE": named[1]}
    return [replace(recipe, runner="pytest", dependencies=dependencies, env=env)]


def _looser(subject: Subject, attempt: Attempt) -> list[Recipe]:
    """Without the pins, or else without the optional requirements, that the log names."""
    recipe = attempt.recipe
    named = {name_of(word.rstrip(".")) for word in re.findall(r"[\w.-]+", attempt.log)}
    essential = {"pytest", *map(name_of, manifests(subject).runtime)}
    relaxed = [unpinned(line) if name_of(line) in named else line for line in recipe.dependencies]
    all_relaxed = sorted(set(map(unpinned, recipe.dependencies)))
    kept = [line for line in recipe.dependencies if name_of(line) in essential or name_of(line) not in named]
    options = [relaxed, all_relaxed] if relaxed != recipe.dependencies else [kept]
    return [replace(recipe, dependencies=option) for option in options]


def _hinted_pythons(subject: Subject, attempt: Attempt) -> list[int]:
    """Newer versions that the PR's tests speak of, when its tests do not all run on this one."""
    current = versions.minor_of(attempt.recipe.toolchain)
    paths = [edit.path for edit in subject.change.tests + subject.change.source if edit.path.endswith(".py")]
    hints: list[bytes] = []
    for before, after in zip(subject.base.read_all(paths), subject.merged.read_all(paths), strict=True):
        hints += set(after.splitlines()) ^ set(before.splitlines())
        if attempt.changed.isdisjoint(attempt.run.passed):
            hints += [line for line in after.splitlines() if b"skip" in line]
    mentioned = versions.mentioned(b"\n".join(hints).decode(errors="replace"))
    # Tests are written for a version from a year before its release.
    year = date.fromisoformat(subject.date).year
    return [
        minor
        for minor in reversed(mentioned)
        if minor > current and versions.released(minor).year <= year + 1
    ][:2]


def _neighbours(subject: Subject, recipe: Recipe, *, passing: bool) -> list[int]:
    """The versions next to the first choice. If other tests pass, only a newer one is worth a try."""
    declared = manifests(subject)
    first = versions.of_its_time(subject.date, declared.requires_python, declared.tested_pythons)
    if versions.minor_of(recipe.toolchain) != first:
        return []
    nearby = [first + 1] if passing else [first - 1, first + 1, first - 2]
    out = [
        minor
        for minor in nearby
        if versions.released(minor).year <= date.fromisoformat(subject.date).year + (minor == 7)
    ]
    return [minor for minor in out if minor in versions.supported(declared.requires_python)]


def _on_python(recipe: Recipe, minor: int) -> Recipe:
    return replace(recipe, toolchain=[f"python=3.{minor}"])
