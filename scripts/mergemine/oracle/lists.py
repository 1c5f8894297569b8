"""Derives the fail-to-pass and pass-to-pass lists from runs before and after the fix."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ..errors import Rejection
from ..verifier.launch import Launcher
from ..verifier.results import PASSED, Run
from ..verifier.run import run_tests
from ..verifier.spec import Spec
from .moves import renamed_cases, unmatched
from .observe import impatient, observe

# Further runs of each side before a test that turned red is held against the PR.
REGRESSION_CHECKS = 2
# How often a test must fail before it counts as fixed, where a race is as likely a cause as the bug.
SURE_FAILURES = 4
# A redesign may well replace a file of tests. More than this is a rewritten suite.
MOST_RENAMED = 50


@dataclass(frozen=True)
class Lists:
    f2p: list[str]
    p2p: list[str]
    # The P2P tests whose unit is broken before the fix, so that they pass only on the bare base.
    blocked: list[str]
    flaky: list[str]
    # At most so many F2P tests are old ones under new names, in a unit that is broken before the fix.
    renamed: int = 0


def derive_lists(spec: Spec, post: Run, changed: set[str], launcher: Launcher) -> tuple[Spec, Run, Lists]:
    """Runs the test patch alone, and the bare base if this breaks a unit."""
    hasty, pre = observe(impatient(spec, post.seconds), b"", launcher)
    spec = replace(hasty, timeout=spec.timeout)
    bare = Run()
    # The PR does not say that these should change. The gate gives the last of their failures.
    flaky = _look_again(pre, (pre.failed & post.passed) - changed, hasty, SURE_FAILURES - 2, launcher)
    broken = [unit for unit in spec.targets if pre.is_broken(unit) and unit in post.units.values()]
    stalled = (post.passed & pre.failed & pre.lack_a_name) - changed
    if (broken or stalled) and not pre.error:
        # A new file's tests may have come from another, or from one that is gone.
        kind = PurePosixPath(broken[0]).suffix if broken else ""
        gone = [
            p
            for p in spec.delete
            if kind and p.endswith(kind) and re.search("(?i)test|spec", p.split("/")[-1])
        ]
        bare_spec, bare = _observe_bare(spec.on_bare_base([*spec.targets, *gone]), launcher)
        # The gate never sees these: with no change, their unit does not load.
        hasty = impatient(bare_spec, bare.seconds)
        flaky |= _look_again(bare, bare.failed - post.failed, hasty, SURE_FAILURES - 1, launcher)
        pre.log += b"\n[on the bare base]\n" + bare.log
        pre.error = bare.error if broken else None
    if pre.error:
        return spec, pre, Lists([], [], [], [])
    lists = _as_blocked(compare(pre, post, bare, spec.deselect), stalled & bare.passed)
    # If the PR does not edit their test, then gold's values name them, and another fix's would differ.
    unseen = set(lists.f2p).difference(pre.statuses, changed) if changed else set()
    f2p = sorted(set(lists.f2p) - renamed_cases(unseen, bare.passed.difference(post.statuses)))
    return spec, pre, replace(lists, f2p=f2p, flaky=sorted(flaky & post.passed))


def _observe_bare(spec: Spec, launcher: Launcher) -> tuple[Spec, Run]:
    """The PR's runner settings may name what only the fix has, and the base's what the lock lacks."""
    tried = [observe(spec, b"", launcher)]
    if tried[0][1].broken and (of_base := spec.settings.get("of_base")):
        tried.append(observe(replace(spec, settings=spec.settings | of_base), b"", launcher))
    return max(tried, key=lambda pair: len(pair[1].passed))


def _as_blocked(lists: Lists, old: set[str]) -> Lists:
    """A stub would pass these. They stay F2P only where the new helper is itself the PR's test."""
    moved, f2p = old.intersection(lists.f2p), [test for test in lists.f2p if test not in old]
    if not f2p:
        return lists
    return replace(lists, f2p=f2p, p2p=sorted({*lists.p2p, *moved}), blocked=sorted({*lists.blocked, *moved}))


def _look_again(run: Run, failed: set[str], spec: Spec, times: int, launcher: Launcher) -> set[str]:
    """Those of a run's failed tests that pass in a further one. They count as passed from here on."""
    wavering: set[str] = set()
    for _ in range(times):
        if failed - wavering and not run.error:
            wavering |= failed & run_tests(spec, b"", launcher).passed
    run.statuses |= dict.fromkeys(wavering, PASSED)
    return wavering


def compare(pre: Run, post: Run, bare: Run, deselected: list[str]) -> Lists:
    f2p, p2p, unseen = [], [], []
    passed_before, cut_short = pre.passed, tuple(pre.cut_short)
    for test in sorted(post.passed.difference(deselected)):
        unit = post.units[test]
        if test in passed_before:
            p2p.append(test)
        elif pre.statuses.get(test) == "xpassed":
            continue  # It did pass, so it proves nothing; and only a real pass is listed.
        elif test in pre.statuses or test.startswith(cut_short):
            f2p.append(test)
        elif pre.is_broken(unit):
            unseen.append(test)
        elif unit in pre.skipped:
            f2p.append(test)
    new, gone = unmatched(set(unseen) - bare.passed, bare.passed.difference(post.statuses))
    blocked = [test for test in unseen if test not in new]
    # What was renamed in a unit that loads has been seen under its new name.
    loaded = {unit for unit in post.units.values() if not pre.is_broken(unit)}
    renamed = min(len(new), sum(bare.units[test] not in loaded for test in gone))
    return Lists(sorted([*f2p, *new]), sorted(p2p + blocked), blocked, [], renamed)


def check_not_renamed(lists: Lists) -> None:
    """Renamed tests pass once their unit loads, so a stub would earn most of the reward."""
    if lists.renamed > MOST_RENAMED and 2 * lists.renamed > len(lists.f2p):
        raise Rejection(
            "renamed_tests",
            f"Its tests load only with the fix, and {lists.renamed} of its {len(lists.f2p)} "
            "fail-to-pass tests may be old ones under new names.",
        )


def without_regressions(
    lists: Lists, spec: Spec, gold: bytes, pre: Run, post: Run, launcher: Launcher
) -> Lists:
    """Rejects a PR that turns a passing test red, unless the test turns out to waver."""
    suspects = pre.passed & post.failed
    steady = set(suspects)
    for _ in range(REGRESSION_CHECKS):
        if steady:
            steady &= run_tests(spec, gold, launcher).failed & run_tests(spec, b"", launcher).passed
    if steady:
        raise Rejection("regression", f"The fix turns passing tests red: {', '.join(sorted(steady)[:5])}")
    return replace(lists, flaky=sorted({*lists.flaky, *suspects}))
