"""Tries one recipe: lock it, build it, and run the tests with the fix and then without it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .. import ecosystems
from ..files import Files, to_json, under
from ..oracle.lists import Lists, derive_lists
from ..sandbox.failures import BuildFailure
from ..task.project import project_files
from ..verifier.globs import Globs
from ..verifier.patches import line_hashes
from ..verifier.results import Run
from ..verifier.spec import Spec
from .gold_only import named_by_gold, observe_fix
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
    spec, run = observe_fix(subject, spec, launcher)
    log = "\n".join(filter(None, [run.log.decode(errors="replace"), run.error]))
    changed = ecosystem.changed_tests(subject, run)
    attempt = Attempt(recipe, "tests", log, environment, spec, run, changed or set(run.units))
    attempt.decided = record(subject, recipe, lock)
    if attempt.usable:
        attempt.spec, attempt.pre, lists = derive_lists(spec, run, changed, launcher)
        bound = named_by_gold(subject, spec, set(lists.f2p).difference(attempt.pre.statuses))
        attempt.lists = replace(lists, f2p=[test for test in lists.f2p if test not in bound])
    return attempt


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
