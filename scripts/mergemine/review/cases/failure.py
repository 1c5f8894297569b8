"""Why a test fails, from the log of a run of that test alone, whatever the runner.

The verifier's report decides whether it fails. The log can only speak against a case.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

MOST_LINES = 8

# As in `File "a.py", line 3`, `a_test.go:3:`, `(ATest.java:3)` and `at tests/a.rs:3:5`.
_PLACE = re.compile(r'(?<![^\s"(])([^\s"():]{1,300}\.\w{1,6})(?:", line |:)(\d{1,7})\b')
_ERROR = re.compile(
    r"\s*(?:Caused by: )?(?:(?:[\w$]+\.)*(?P<kind>[\w$]*(?:Error|Exception|Failure|Failed|Warning|Exit)\w*)"
    r"(?::| \[|$)|(?P<panic>panic:|thread '.* panicked)|\S+_test\.go:\d+:)"
)
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?:[ \t].*\n|\n)+(?=((?:\w+\.)*(\w+)))")
_ENDS_ERROR = re.compile(r"\s*(?:$|at |File \"|[-=_]{3} |={5}|_{5}|Traceback |note: |FAIL|goroutine )")
# Differs between two runs that fail alike.
_NOISE = re.compile(
    r"0x[0-9a-fA-F]{5,}|@[0-9a-f]{6,}|/tmp/[^\s'\"]+|(?<=\w\.\w\w):[\d:]+|(?<=\.java):\d+|' \(\d+\)"
)
_MISSING = re.compile(
    r"\b(?:ImportError|ModuleNotFoundError|NameError|NoSuch(?:Method|Field)\w+|NoClassDefFoundError"
    r"|ClassNotFoundException|ReferenceError)\b|unexpected keyword argument|is not a (?:function|constructor)"
    r"|Cannot find (?:module|package)|(?:module|type object) \S+ has no attribute|does not have the attribute"
)
_NO_ATTRIBUTE = re.compile(r"(?<!'NoneType') object has no attribute '(\w+)'")


@dataclass(frozen=True)
class Failure:
    # The text of each line of test code that the log points at.
    statements: list[str]
    kinds: list[str]
    # What the errors say.
    said: list[str]

    @property
    def lacks_name(self) -> bool:
        said = "\n".join(self.said)
        asked = set(re.findall(r"\w+", " ".join(self.statements)))
        return bool(_MISSING.search(said) or asked.intersection(_NO_ATTRIBUTE.findall(said)))

    def is_like(self, other: "Failure") -> bool:
        """The same kind of error, at the same statements."""
        return (self.statements, self.kinds) == (other.statements, other.kinds)

    def is_same(self, other: "Failure") -> bool:
        return self == other and bool(self.statements or self.said)


def read_failure(log: bytes, test_files: list[str], read: Callable[[str], bytes]) -> Failure:
    text = log.decode(errors="replace").replace("\r", "")
    # pytest repeats itself there, and lists warnings that are no failure.
    text = re.split(r"(?m)^=+ (?:warnings summary|short test summary info) =+$", text)[0]
    by_name: dict[str, list[str]] = {}
    for path in test_files:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    statements = []
    for named, number in _PLACE.findall(text):
        for path in by_name.get(posixpath.basename(named), []):
            if f"/{named}".endswith(f"/{path}") or f"/{path}".endswith(f"/{named}"):
                code = read(path).split(b"\n")[int(number) - 1 : int(number)]
                statements.append(b"".join(code).decode(errors="replace").strip())
    # A project's own exceptions may have any name.
    raised = {text.count("\n", 0, found.end()): found[2] for found in _TRACEBACK.finditer(text)}
    lines, kinds, said = [line[:500] for line in text.split("\n")], [], []
    for number, line in enumerate(lines):
        if (found := _ERROR.match(line)) or number in raised:
            kinds.append((found["kind"] or ("panic" if found["panic"] else "")) if found else raised[number])
            more = takewhile(
                lambda rest: not _ENDS_ERROR.match(rest), lines[number + 1 : number + MOST_LINES]
            )
            said += [_NOISE.sub("", each).strip() for each in [line, *more]]
    return Failure(_once(statements), _once(kinds), _once(said))


def _once(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
