"""From a module's go.mod to a recipe, and from a flawed attempt to better ones."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ...errors import Rejection
from ..python.recipes import compilers
from .modules import folder_of, is_test, modules
from .test_files import targets

if TYPE_CHECKING:
    from ...bootstrap.attempt import Attempt
    from ...bootstrap.subject import Subject

# The first with `-overlay`, which the reporter needs. Go's promise of compatibility covers older code.
OLDEST = 16
_CONSTRAINT = re.compile(r"^//\s*(?:go:|\+)build +(.*)", re.MULTILINE)
# Tags that the toolchain sets, or that mark a file as not to be built.
_SET_TAGS = re.compile(
    r"go1\.\d+|goexperiment\..*|aix|android|darwin|dragonfly|\w+bsd|hurd|illumos|ios|js|linux|nacl|plan9"
    r"|solaris|wasip1|windows|zos|unix|386|amd64.*|arm.*|loong64|mips.*|ppc64.*|riscv64|s390x|wasm"
    r"|cgo|gc|gccgo|race|msan|asan|tinygo|appengine|ignore|tools"
)
_NEEDS_CGO = re.compile(r"build constraints exclude all Go files|requires cgo|CGO_ENABLED=0|undefined: ")


def roots(subject: Subject) -> list[str]:
    """The folders of the modules whose tests run."""
    if not (chosen := targets(subject)):
        raise Rejection("no_tests_to_run", "No test file is touched by, or lies near, its test changes.")
    return sorted(set(map(modules(subject.merged).root, chosen)))


def from_manifests(subject: Subject) -> Recipe:
    tree, tested = modules(subject.merged), roots(subject)
    has_c = any("C" in names and tree.root(folder_of(path)) in tested for path, names in tree.imports.items())
    least = _least_minor(subject)
    return Recipe(
        language="go",
        toolchain=_go(least, max(least, minor_of_its_time(subject.date))),
        tools=compilers(subject) if has_c else [],
        runner="go",
    )


def minor_of_its_time(date: str) -> int:
    """Go has had a release each February and August since 1.16, of February 2021."""
    return OLDEST + ((int(date[:4]) - 2021) * 12 + int(date[5:7]) - 3) // 6


def amend(subject: Subject, attempt: Attempt) -> list[Recipe]:
    recipe, least = attempt.recipe, _least_minor(subject)
    touched = [edit.path for edit in subject.change.tests if is_test(edit.path)]
    constraints = " ".join(
        line for path in touched for line in _CONSTRAINT.findall(subject.merged.text(path))
    )
    wanted = re.findall(r"(?<![!\w.])[\w.]+", constraints)
    found = []
    tags = sorted({tag for tag in wanted if not _SET_TAGS.fullmatch(tag)})
    if tags and not recipe.test_args:
        found.append(replace(recipe, test_args=[f"-tags={','.join(tags)}"]))
    if not recipe.tools and ("cgo" in wanted or (not attempt.works and _NEEDS_CGO.search(attempt.log))):
        found.append(replace(recipe, tools=compilers(subject)))
    if attempt.changed & attempt.run.failed and not attempt.lists.f2p and "-run=." not in recipe.test_args:
        # They may count on what the tests of other files leave behind.
        found.append(replace(recipe, test_args=[*recipe.test_args, "-run=."]))
    newest = max((int(tag[4:]) for tag in wanted if re.fullmatch(r"go1\.\d+", tag)), default=0)
    current = max(least, minor_of_its_time(subject.date))
    if newest > current:
        found.append(replace(recipe, toolchain=_go(newest, newest)))
    if not attempt.works and attempt.stage != "project" and not found:
        # The PR may have been tested on the next Go's preview, or on the last Go alone.
        minors = dict.fromkeys([max(least, current - 1), current + 1])
        found += [replace(recipe, toolchain=_go(least, minor)) for minor in minors]
    return found


def _least_minor(subject: Subject) -> int:
    """The agent builds the base with the same Go."""
    asked = [OLDEST]
    for tree in (modules(subject.base), modules(subject.merged)):
        for root in roots(subject):
            asked += [tree.manifest(folder).least_minor for folder in tree.family(root)]
            if workspace := tree.workspace(root):
                asked.append(tree.manifest(workspace, "go.work").least_minor)
    return max(asked)


def _go(least: int, most: int) -> list[str]:
    """conda-forge lacks some versions, so the newest in a range. This build brings no C compiler along."""
    return [f"go-nocgo>=1.{least},<1.{most + 1}a0"]
