"""Sets of repository paths, given as glob patterns."""

import re
from collections.abc import Iterable

_TOKEN = re.compile(r"\\.|\*\*/|/\*\*$|\*\*?|\?|.", re.DOTALL)
# `dir/**` holds `dir` itself, so that a link cannot take the folder's place.
_MEANING = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def literal(path: str) -> str:
    """The pattern that matches this path alone."""
    return re.sub(r"([*?\\!])", r"\\\1", path)


class Globs:
    """Patterns match whole paths. One that starts with `!` takes paths out again; the last match wins."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._runs: list[tuple[bool, list[str]]] = []
        for pattern in patterns:
            include = not pattern.startswith("!")
            tokens = _TOKEN.findall(pattern if include else pattern[1:])
            if not self._runs or self._runs[-1][0] != include:
                self._runs.append((include, []))
            self._runs[-1][1].append("".join(_MEANING.get(t) or re.escape(t[-1]) for t in tokens))
        self._compiled = [(include, re.compile("|".join(run), re.DOTALL)) for include, run in self._runs]

    def __contains__(self, path: str) -> bool:
        return next((include for include, run in reversed(self._compiled) if run.fullmatch(path)), False)
