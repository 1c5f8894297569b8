"""Sorts a recipe's `test_args`, which are written as for `go test`."""

import re
from typing import NamedTuple

_FOR_BUILD = ("tags", "race", "msan", "asan", "gcflags", "asmflags", "trimpath")
_FOR_TESTING = ("run", "skip", "short", "count", "cpu", "parallel", "shuffle", "timeout", "v", "failfast")
_SWITCHES = ("race", "msan", "asan", "trimpath", "short", "v", "failfast")


class Flags(NamedTuple):
    build: list[str]
    link: list[str]
    # For the test binary: the testing package's flags, and the tests' own.
    test: list[str]


def split_flags(arguments: list[str]) -> Flags:
    flags, rest = Flags([], [], []), iter(arguments)
    for argument in rest:
        name, has_value, value = re.sub(r"^--?(?:test\.)?", "", argument).partition("=")
        if name == "args" and argument.startswith("-"):
            flags.test.extend(rest)
        elif not argument.startswith("-") or name not in (*_FOR_BUILD, *_FOR_TESTING, "ldflags"):
            flags.test.append(argument)
        else:
            value = value if has_value else "true" if name in _SWITCHES else next(rest, "")
            if name == "ldflags":
                flags.link.append(value)
            elif name in _FOR_BUILD:
                flags.build.append(f"-{name}={value}")
            elif name != "failfast":
                flags.test.append(f"-test.{name}={value}")
    return flags
