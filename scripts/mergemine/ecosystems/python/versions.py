"""Which Python a PR was written for."""

import re
from contextlib import suppress
from datetime import date, timedelta

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion

OLDEST = 6
_RELEASED = {6: "2016-12-23", 7: "2018-06-27", 8: "2019-10-14"}
# The first day on which a pytest that our reporter can drive is a month old.
_EARLIEST = "2018-05-01"
_MENTION = re.compile(r"(?<![\d.])3(?:\.|_|, ?)(\d{1,2})(?!\d)|(?i:py)3(\d{1,2})(?!\d)")


def released(minor: int) -> date:
    # Every October since 3.9.
    return date.fromisoformat(_RELEASED.get(minor) or f"{2011 + minor}-10-15")


def supported(requires: str) -> list[int]:
    """The minor versions that a `requires-python` admits."""
    minors = list(range(OLDEST, 40))
    with suppress(InvalidSpecifier, InvalidVersion):
        specifier = SpecifierSet(requires)
        # As in `==3.11.4`, it may admit neither end of a minor version.
        patches = {"0", "99", *re.findall(r"3\.\d+\.(\d+)", requires)}
        return [m for m in minors if any(f"3.{m}.{patch}" in specifier for patch in patches)] or minors
    return minors


def of_its_time(day: str, requires: str, tested: list[int]) -> int:
    """The newest Python that had been out for three months and that the project tested on."""
    allowed = supported(requires)
    settled = [m for m in allowed if released(m) + timedelta(90) <= date.fromisoformat(day)]
    # Lists of tested versions are often left behind, so they hold us back by two releases at most.
    newest = max(settled, default=allowed[0])
    return max([m for m in settled if m <= max(tested, default=newest)] + [newest - 2, allowed[0]])


def resolve_date(day: str, minor: int) -> str:
    """The PR's own day, unless packages for this Python came later."""
    after = date.fromisoformat(day) + timedelta(1)
    return max(_EARLIEST, max(after, released(minor) + timedelta(60)).isoformat())


def mentioned(text: str) -> list[int]:
    return sorted({int(dotted or joined) for dotted, joined in _MENTION.findall(text)})


def minor_of(toolchain: list[str]) -> int:
    """From conda specs, or from the file names of locked packages."""
    found = re.search(r"(?:^|[ /])python[ =<>~-]+3\.(\d+)", " ".join(toolchain))
    return int(found[1]) if found else 0
