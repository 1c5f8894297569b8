"""Knows a test again after a PR has moved it to another file, class or suite."""

import re
from collections import Counter

_PARENT = re.compile(r".*?::[\w:]+[\[/]")


def unmatched(new: set[str], gone: set[str]) -> tuple[set[str], set[str]]:
    """The new IDs and the vanished ones, less those that are the same tests."""
    for name in (_without_file, _without_suite):
        before, after = Counter(map(name, gone)), Counter(map(name, new))
        # One vanished `test_init` does not account for three new ones.
        same = {key for key, count in after.items() if count <= before[key]}
        new, gone = ({test for test in side if name(test) not in same} for side in (new, gone))
    return new, gone


def renamed_cases(new: set[str], gone: set[str]) -> set[str]:
    """The new cases of tests that have lost others: parameters in brackets, or subtests after a slash."""
    parents = {found[0] for found in map(_PARENT.match, gone) if found}
    return {test for test in new if (found := _PARENT.match(test)) and found[0] in parents}


def _without_file(test: str) -> str:
    # unittest names a file by its module.
    return test.partition("::")[2] if "::" in test else "::".join(test.split(".")[-2:])


def _without_suite(test: str) -> str:
    path, bracket, parameters = _without_file(test).partition("[")
    return re.split(r"(?<=\w)::| > ", path)[-1] + bracket + parameters
