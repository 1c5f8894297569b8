"""Which Node a project gets."""

import posixpath
import re

from ...history.git import Tree
from .manifests import manifest, numbers, table, upwards

# The oldest that runs our reporters, and the oldest whose own runner has the hooks that they use.
OLDEST, OLDEST_FOR_ITS_RUNNER = 12, 20


def current(date: str) -> int:
    """The newest release with long-term support. One starts late in each October."""
    year = int(date[:4]) - (date[5:] < "10-25")
    return 2 * (year - 2013) if year <= 2026 else year - 2000


def for_project(tree: Tree, folder: str, date: str, runner: str) -> int:
    """The major version that the repository names; else that of its time, or the least that it allows."""
    named: list[int] = []
    least: list[int] = []
    for above in upwards(folder):
        package = manifest(tree, above)
        texts = [tree.text(posixpath.join(above, name)) for name in (".nvmrc", ".node-version")]
        texts += re.findall(r"(?m)^node(?:js)? +(\S+)", tree.text(posixpath.join(above, ".tool-versions")))
        texts.append(str(table(package, "volta").get("node", "")))
        named += [numbers(text)[0] for text in texts if re.match(r"\s*v?\d", text)]
        least += numbers(str(table(package, "engines").get("node", "")))[:1]
    major = named[0] if named else max([current(date), *least])
    return usable(major, date, runner)


def usable(major: int, date: str, runner: str) -> int:
    """Odd versions are short-lived, and conda-forge lacks most of them."""
    even = major + major % 2 if major < 26 else major
    return max(min(even, current(date) + 2), OLDEST_FOR_ITS_RUNNER if runner == "node" else OLDEST)


def major_of(names: list[str]) -> int:
    """From conda specs or package files."""
    return next((int(m[1]) for name in names if (m := re.search(r"(?:^|/)nodejs\D{1,3}(\d+)", name))), 0)
