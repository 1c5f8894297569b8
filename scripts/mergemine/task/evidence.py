"""A fix and its hidden tests, as the instruction and the leak scan see them."""

import re
from dataclasses import dataclass, field
from functools import cached_property

# Shorter lines are idioms that any code may hold.
DISTINCTIVE_LENGTH = 32


def has_word(text: bytes, word: bytes) -> bool:
    literal = re.escape(word)
    # The literal comes first so that the scan skips ahead.
    return bool(re.search(rb"%s(?<!\w%s)(?!\w)" % (literal, literal), text))


@dataclass(frozen=True)
class FileVersions:
    path: str
    # Empty on the side where the file does not exist.
    before: bytes
    after: bytes

    def added_lines(self) -> list[bytes]:
        """The lines that only the new version holds, stripped, in order."""
        old = {line.strip() for line in self.before.splitlines()}
        return [line for line in dict.fromkeys(map(bytes.strip, self.after.splitlines())) if line not in old]


@dataclass(frozen=True)
class Evidence:
    source: list[FileVersions]
    # The test files that the PR changes or that the task runs.
    tests: list[FileVersions]
    fail_to_pass: list[str]
    pass_to_pass: list[str]
    # Every file of the base tree, end to end: `text in base` says that the agent can already read it.
    base: bytes
    # The rest of the gold patch, such as manifests.
    other: list[FileVersions] = field(default_factory=list)

    def base_has_word(self, word: str) -> bool:
        return has_word(self.base, word.encode())

    @cached_property
    def distinctive_lines(self) -> list[bytes]:
        """Lines that the fix adds, that the base tree lacks, and that are too long to be an idiom."""
        added = dict.fromkeys(
            line
            for file in self.source
            if b"\0" not in file.after
            for line in file.added_lines()
            if len(line) >= DISTINCTIVE_LENGTH
        )
        if len(added) > 200:
            # One pass over the base, where a search per line would be quadratic.
            # In an archive, NULs stand before a file's first line and after its last.
            known = set(map(bytes.strip, re.findall(rb"[^\0\r\n]+", self.base)))
            return [line for line in added if line not in known]
        return [line for line in added if line not in self.base]
