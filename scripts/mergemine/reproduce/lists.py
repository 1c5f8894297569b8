"""Sets a derived list of tests beside a published one, whose IDs came from console text."""

import re
from typing import Any


def compare_lists(ours: list[str], published: list[str], *, loosely: bool) -> dict[str, Any]:
    """exact, superset (we have more) or different (we lack some), with the tests."""
    theirs, covered, extra = set(published), set[str](), []
    for test in ours:
        matches = {test} & theirs or (theirs.intersection(_spellings(test)) if loosely else set())
        covered |= matches
        if not matches:
            extra.append(test)
    missing = sorted(theirs - covered)
    match = "different" if missing else "superset" if extra else "exact"
    return {"match": match, "missing": missing, "extra": sorted(extra)}


def _spellings(test: str) -> set[str]:
    """What a parser of console text may have made of an ID."""
    # Without the package or file that we put before it.
    whole = {test, *(test[part.end() :] for part in re.finditer("::", test.partition("[")[0]))}
    # JUnit's class and method.
    whole |= {name.replace("::", joint) for name in whole if name.count("::") == 1 for joint in "#."}
    if dotted := re.fullmatch(r"([\w.]+)\.(\w+)", test):
        # unittest's, from each folder that it may have been started in.
        scopes = [dotted[1].split(".", start)[-1] for start in range(dotted[1].count(".") + 1)]
        whole |= {f"{dotted[2]} ({scope}{own})" for scope in scopes for own in ("", f".{dotted[2]}")}
    # Cut at a space.
    return whole | {name[: space.start()] for name in whole for space in re.finditer(r"\s", name)}
