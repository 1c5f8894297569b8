"""From a project's manifests to a first recipe."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ...errors import Rejection
from ...history.git import Tree
from . import scripts, test_files, versions
from .lock_files import manager_of
from .manifests import SECTIONS, Workspace, manifest, table, upwards
from .scripts import Command

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

RUNNERS = ("vitest", "jest", "mocha", "node")
OUTPUT = ("build", "dist", "lib")
# Linters, bundlers, documentation and release tools: slow to install, often updated, and no part of a test.
TOOLING = re.compile(
    r"(?:@[\w.-]+/)?(?:eslint|prettier|tslint|stylelint|commitlint|semantic-release|typedoc|storybook|remark-cli"
    r"|conventional-changelog|markdownlint|size-limit|oxlint|vitepress|vuepress|cz-).*"
    r"|@(?:typescript-eslint|eslint|stylistic|biomejs|commitlint|semantic-release|changesets|storybook|size-limit"
    r"|arethetypeswrong|docusaurus|release-it|stryker-mutator)/.*"
    r"|typescript-eslint|standard|neostandard|xo|jshint|oxfmt|husky|lint-staged|simple-git-hooks|lefthook|knip"
    r"|standard-version|release-it|np|bumpp|changelogen|commitizen|publint|coveralls|codecov|jsdoc|tsd|dtslint"
    r"|unbuild|obuild|tsup|tsdown|microbundle|automd"
)
_IMPORTED = re.compile(r"""(?:from|import|require|resolve|mock)\s*\(?\s*["']((?:@[\w.-]+/)?[\w:.-]+)""")
_IMPORT_MEANS = {"node:test": "node", "vitest": "vitest", "@jest/globals": "jest", "mocha": "mocha"}
_BUILT = re.compile(r"""["']\.[./]*/(?:dist|build)\b""")


@cache
def _targets_by_package(subject: Subject) -> dict[str, list[str]]:
    """A test belongs to the nearest package above it that says how to run tests; or else to the outermost."""
    tree, found = subject.merged, defaultdict(list)
    owner = cache(lambda folder: bool(scripts.commands(manifest(tree, folder))))
    for path in test_files.targets(subject):
        above = [f for f in upwards(posixpath.dirname(path)) if posixpath.join(f, "package.json") in tree]
        found[next(filter(owner, above), [*above[-1:], ""][0])].append(path)
    if not found:
        raise Rejection("no_tests_to_run", "It changes only type tests, or test data with no test near it.")
    return found


@cache
def directory(subject: Subject) -> str:
    """Of the packages with tests to run, one that the fix changes, and then the one with the most."""
    found = _targets_by_package(subject)
    fixed = {above for edit in subject.change.source for above in upwards(edit.path)}
    return str(subject.given.get("directory", max(found, key=lambda f: (f in fixed, len(found[f])))))


def targets(subject: Subject) -> list[str]:
    found, folder = _targets_by_package(subject), directory(subject)
    return found.get(folder) or sorted(p for paths in found.values() for p in paths if folder in upwards(p))


@cache
def workspace(subject: Subject) -> Workspace:
    return Workspace.around(subject.merged, directory(subject))


def commands(subject: Subject) -> list[Command]:
    """The ways to run the PR's tests, the likeliest first."""
    found = scripts.commands(manifest(subject.merged, directory(subject)))
    imported = [
        _IMPORT_MEANS[name]
        for name in sorted(_imports(subject.merged, targets(subject)))
        if name in _IMPORT_MEANS
    ]
    declared = [name for name in RUNNERS if name in workspace(subject).declared(*SECTIONS)]
    runners = [subject.given["runner"]] if "runner" in subject.given else imported
    runners = runners or [command.runner for command in found if command.runner != "node"] or declared
    plain = [Command(runner, [], {}, [], []) for runner in runners]
    return [command for command in found if command.runner in runners] or plain[:1]


def from_manifests(subject: Subject) -> Recipe:
    if not (found := commands(subject)):
        script = table(manifest(subject.merged, directory(subject)), "scripts").get("test")
        raise Rejection(
            "unsupported_runner",
            f"Its tests use none of jest, vitest, mocha and node --test. Its test script is {script!r}.",
        )
    return for_command(subject, found[0])


def for_command(subject: Subject, command: Command) -> Recipe:
    tree, folder, packages = subject.merged, directory(subject), workspace(subject)
    touched = [edit.path for edit in subject.change.source + subject.change.tests]
    used = _imports(tree, [*touched, *targets(subject)]) | packages.declared("peerDependencies")
    wanted = {name for name in used & packages.declared("devDependencies") if TOOLING.fullmatch(name)}
    if command.runner != "node":
        wanted |= {command.runner} - packages.declared(*SECTIONS)
    recipe = Recipe(
        language="node",
        directory=folder,
        toolchain=[f"nodejs={versions.for_project(tree, folder, subject.date, command.runner)}"],
        dependencies=sorted(wanted | _dropped(subject)),
        build_dependencies=manager_of(packages),
        runner=command.runner,
        test_args=command.arguments,
    )
    tests = [tree.text(path) for path in targets(subject)]
    # Output that the PR commits would hide the need for a build, until a fix changes the source alone.
    tests_read_output = any(map(_BUILT.search, tests)) or (
        updates_output(subject) and not any("src/" in text for text in tests)
    )
    build = command.build or (build_steps(subject) if tests_read_output else [])
    return with_build(subject, recipe, build)


def _dropped(subject: Subject) -> set[str]:
    """The packages that the fix stops using. The base needs them to load, and another fix may keep them."""
    before, after = Workspace(subject.base, workspace(subject).root), workspace(subject)
    used = _imports(subject.base, [edit.path for edit in subject.change.source])
    used -= after.declared(*SECTIONS) | {str(package.get("name")) for package in before.members.values()}
    ranges = {
        name: str(wanted)
        for package in before.members.values()
        for name, wanted in table(package, "dependencies").items()
    }
    return {name if ":" in ranges[name] else f"{name}@{ranges[name]}" for name in used.intersection(ranges)}


def updates_output(subject: Subject) -> bool:
    """Whether the fix changes both source and what looks built from it."""
    paths = (edit.path for edit in subject.change.source if edit.path in subject.merged)
    tops = {posixpath.relpath(path, directory(subject) or ".").partition("/")[0] for path in paths}
    return "src" in tops and not tops.isdisjoint(OUTPUT)


def build_steps(subject: Subject) -> list[str]:
    """The workspace's build script, which builds the siblings too; or else the package's."""
    for folder in (workspace(subject).root, directory(subject)):
        if name := scripts.build_script(manifest(subject.merged, folder)):
            up = "../" * (len([*upwards(directory(subject))]) - len([*upwards(folder)]))
            return [f"(cd {up} && {scripts.run_script(name)})" if up else scripts.run_script(name)]
    return []


def with_build(subject: Subject, recipe: Recipe, steps: list[str]) -> Recipe:
    if not steps:
        return recipe
    named = {
        word
        for package in workspace(subject).members.values()
        for name in table(package, "scripts")
        if name == scripts.build_script(package) or scripts.run_script(name) in steps
        for _, words in scripts.steps(package["scripts"], name)
        for word in words
    }
    tooling = filter(TOOLING.fullmatch, named & workspace(subject).declared("devDependencies"))
    # A compiler that finds type errors still writes its output, and the tests decide.
    install = "\n".join(f"{step} || true" for step in steps)
    return replace(recipe, install=install, dependencies=sorted({*recipe.dependencies, *tooling}))


def _imports(tree: Tree, paths: list[str]) -> set[str]:
    code = b"\n".join(tree.read_all([path for path in paths if path.endswith(test_files.CODE)]))
    return set(_IMPORTED.findall(code.decode(errors="replace")))
