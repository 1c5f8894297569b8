"""Tries one recipe: lock it, build it, and run the tests with the fix and then without it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .. import ecosystems
from ..files import Files, to_json, under
from ..oracle.lists import Lists, derive_lists
from ..oracle.observe import observe
from ..sandbox.failures import BuildFailure
from ..task.project import project_files
from ..verifier.globs import Globs
from ..verifier.launch import Launcher
from ..verifier.patches import line_hashes
from ..verifier.results import Run
from ..verifier.spec import Spec
from .lock import Lock
from .pinned import record
from .recipe import Recipe
from .subject import Subject


@dataclass
class Attempt:
    recipe: Recipe
    # How far it came: resolve, dependencies, project or tests.
    stage: str
    log: str
    environment: Files = field(default_factory=dict)
    spec: Spec | None = None
    run: Run = field(default_factory=Run)
    # The tests in that run that the PR adds or changes; all of them when that is not clear.
    changed: set[str] = field(default_factory=set)
    # The other side is run only once this one is usable.
    pre: Run = field(default_factory=Run)
    lists: Lists = field(default_factory=lambda: Lists([], [], [], []))
    # What `reproduce` needs to make this attempt again.
    decided: dict[str, Any] = field(default_factory=dict)

    @property
    def usable(self) -> bool:
        return not self.run.error and bool(self.changed & self.run.passed)

    @property
    def works(self) -> bool:
        """The touched test files collect, and a test that the PR adds or changes passes."""
        return self.usable and not self.run.broken

    @property
    def flawless(self) -> bool:
        all_pass = self.changed <= self.run.passed and not self.run.skipped
        return self.works and all_pass and bool(self.lists.f2p or self.pre.error)

    @property
    def merit(self) -> tuple[int, ...]:
        passed = self.run.passed
        return (
            bool(self.lists.f2p),
            self.works,
            len(self.changed & passed),
            len(passed),
            self.stage == "tests",
        )


def try_recipe(
    subject: Subject, recipe: Recipe, lock: Lock | None = None, left_out: Sequence[str] = ()
) -> Attempt:
    ecosystem = ecosystems.load(subject.change.language)
    try:
        lock = lock or ecosystem.lock(subject, recipe)
        lock = replace(lock, variables=lock.variables | recipe.env)
        # A pin needs only the answers that the lock does not hold.
        subject.workshop.answers.clear()
        spec = _spec(subject, recipe, lock)
        spec = replace(spec, deselect=list(left_out) or spec.deselect)
        environment = {
            **subject.workshop.environment(lock),
            **under("project", project_files(subject.base_archive, subject.release.tag, spec.install)),
            "recipe.json": to_json(vars(recipe)),
        }
        launcher = subject.workshop.sandbox.open(environment, package_cache=not lock.runs_code)
    except BuildFailure as failure:
        return Attempt(recipe, failure.stage, failure.log)
    spec, run = _observe_fix(subject, spec, launcher)
    log = "\n".join(filter(None, [run.log.decode(errors="replace"), run.error]))
    changed = ecosystem.changed_tests(subject, run)
    attempt = Attempt(recipe, "tests", log, environment, spec, run, changed or set(run.units))
    attempt.decided = record(subject, recipe, lock)
    if attempt.usable:
        attempt.spec, attempt.pre, attempt.lists = derive_lists(spec, run, changed, launcher)
    return attempt


def _observe_fix(subject: Subject, spec: Spec, launcher: Launcher) -> tuple[Spec, Run]:
    """Runs the fix without its docs and examples. If a test needs those, they travel with the tests."""
    change, extras = subject.change, subject.change.extras()
    lean_spec, lean = observe(
        spec, change.gold_patch(subject.git, extras) if extras else subject.gold, launcher
    )
    changed = ecosystems.load(change.language).changed_tests(subject, lean) or set(lean.units)
    is_clean = not (lean.failed or lean.broken or lean.error) and changed and changed <= lean.passed
    if is_clean or lean.seconds >= spec.timeout or not _is_mentioned(subject, spec, lean):
        return lean_spec, lean
    spec, whole = observe(spec, subject.gold, launcher)
    if whole.passed - lean.passed:
        as_tests = replace(change, tests=extras)
        hidden, delete = as_tests.hidden_files(subject.git), as_tests.deleted_tests()
        spec = replace(spec, hidden=[*spec.hidden, *hidden], delete=[*spec.delete, *delete])
    return spec, whole


def _is_mentioned(subject: Subject, spec: Spec, run: Run) -> bool:
    """Whether the log, or a test file that did not wholly pass, names an extra file or its folder.

    A miss only leaves a test unlisted.
    """
    names = {os.fsencode(part) for edit in subject.change.extras() for part in edit.path.split("/")}
    unclean = {run.units[test] for test in run.statuses.keys() - run.passed} | run.broken
    clean = set(run.units.values()) - unclean
    suspects = subject.merged.read_all([target for target in spec.targets if target not in clean])
    texts = [run.log, *(file.content for file in spec.hidden), *suspects]
    quoted = re.compile(rb"""["'`/ ](?:%b)["'`/:]""" % b"|".join(map(re.escape, names)))
    return bool(names) and any(map(quoted.search, texts))


def _spec(subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
    ecosystem, change = ecosystems.load(subject.change.language), subject.change
    spec = ecosystem.spec(subject, recipe, lock)
    if recipe.test_command:
        commands = {"test_command": recipe.test_command, "canary": recipe.canary}
        spec = replace(spec, runner="junit-xml", settings=commands)
    protected = [*change.test_paths, *spec.protected]
    return replace(
        spec,
        hidden=[*change.hidden_files(subject.git), *spec.hidden],
        delete=[*change.deleted_tests(), *spec.delete],
        protected=protected,
        variables=spec.variables | lock.variables,
        build_inputs=[*spec.build_inputs, *recipe.build_inputs],
        timeout=subject.timeout,
        gold_lines=line_hashes(subject.gold, Globs(protected)),
    )
