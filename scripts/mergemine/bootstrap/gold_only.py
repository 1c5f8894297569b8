"""Keeps the lists from asking for what only the gold patch has: its docs, examples and choice of names."""

import os
import re
from dataclasses import replace

from .. import ecosystems
from ..oracle.observe import observe
from ..task.evidence import has_word
from ..verifier.launch import Launcher
from ..verifier.results import Run
from ..verifier.spec import Spec
from .subject import Subject

_NAME = re.compile(rb"\b[A-Za-z_]\w{2,}")


def observe_fix(subject: Subject, spec: Spec, launcher: Launcher) -> tuple[Spec, Run]:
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
    needy = whole.passed - lean.passed
    # A JUnit report does not say which tests are new.
    if spec.runner != "junit-xml":
        # An old test that compares docs with code would ask for gold's own wording.
        for test in (needy & lean.failed) - ecosystems.load(change.language).changed_tests(subject, whole):
            needy.remove(test)
            del whole.statuses[test], whole.units[test]
    if needy:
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


def named_by_gold(subject: Subject, spec: Spec, tests: set[str]) -> set[str]:
    """Cases that a test makes from the source, such as one per module. Another fix would have others."""
    cases = {test: set(_NAME.findall(os.fsencode(test.partition("::")[2]))) for test in tests}
    if not (names := set().union(*cases.values()).intersection(_NAME.findall(subject.gold))):
        return set()
    paths = [*subject.change.inline, *(file.path for file in spec.hidden)]
    known = [subject.base_archive, *map(os.fsencode, paths), *subject.merged.read_all(paths)]
    only_gold = {name for name in names if not any(has_word(text, name) for text in known)}
    return {test for test, own in cases.items() if own & only_gold}
