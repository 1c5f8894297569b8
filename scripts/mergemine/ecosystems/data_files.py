"""Tells the data of tests by who names it, for languages that keep it in no fixed folder."""

import os
import posixpath
import re
from collections.abc import Callable

from ..history.change import Edit
from ..history.git import Tree

# Gives the strings in a file's tests, and those in its shipped code.
Strings = Callable[[str], tuple[str, str]]


def named_by_tests_alone(
    data: list[Edit], touched: list[str], merged: Tree, suffix: str, strings: Strings
) -> list[str]:
    """The data files that the touched tests name, or whose folder they do, and that shipped code does not.

    Left in the gold patch, such a file would be missing from every other fix.
    """
    # A script that a test starts may be the product.
    paths = [edit.path for edit in data if edit.new_mode == "100644"]
    if not paths:
        return []
    code = [path for path in merged.entries if path.endswith(suffix)]
    merged.read_all(touched)
    in_tests = _words(" ".join(strings(path)[0] for path in touched))
    with_code = {folder for parent in set(map(posixpath.dirname, code)) for folder in _upwards(parent)}
    names = {}
    for path in paths:
        own = {posixpath.basename(place) for place in _upwards(path) if place not in with_code}
        if own & in_tests:
            # A pattern, as in `//go:embed *.sql`, names it too.
            names[path] = own | {f"*{posixpath.splitext(path)[1]}"}
    if not (wanted := set().union(*names.values())):
        return []
    mention = re.compile(b"|".join(re.escape(os.fsencode(name)) for name in wanted))
    suspects = (path for path, text in zip(code, merged.read_all(code), strict=True) if mention.search(text))
    shipped = _words(" ".join(strings(path)[1] for path in suspects))
    return [path for path, own in names.items() if own.isdisjoint(shipped)]


def _words(strings: str) -> set[str]:
    return set(re.findall(r"""[^\s"`/:]+""", strings))


def _upwards(path: str) -> list[str]:
    return [path, *_upwards(posixpath.dirname(path))] if path else []
