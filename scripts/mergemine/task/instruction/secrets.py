"""What a statement must not tell about one task: the fix's lines and the hidden tests' names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from mergemine.task.evidence import Evidence

# Lines are indexed by their start and compared no further than the limit, which keeps a scan linear.
_START, _LIMIT = 16, 120
_TEST_NAME = re.compile(r"[Tt]est(?:_|[A-Z0-9])\w+|\w+(?:_test|_spec|[a-z]Tests?|[a-z]TestCase)")


class Secrets:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._lines = {squeeze(line.decode(errors="replace"))[:_LIMIT] for line in evidence.distinctive_lines}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for line in self._lines:
            self._lengths[line[:_START]].add(len(line))

    def quotes(self, squeezed: str) -> Iterator[tuple[int, int]]:
        """The spans of a `squeeze`d text that repeat a distinctive line of the fix."""
        for start in range(len(squeezed) - _START + 1 if self._lines else 0):
            for length in self._lengths.get(squeezed[start : start + _START], ()):
                if squeezed[start : start + length] in self._lines:
                    yield start, start + length

    def is_patch(self, code: str) -> bool:
        """Whether a diff adds a line that the fix adds, however short."""
        lines = (line.strip() for line in code.splitlines())
        return any(line.startswith("+") and line[1:].strip() in self._added for line in lines)

    @cached_property
    def test_names(self) -> set[str]:
        ids = self._evidence.fail_to_pass + self._evidence.pass_to_pass
        words = {word for test in ids for word in re.findall(r"\w+", test.partition("[")[0])}
        # A product may have a `test_client` of its own, which its source defines or its tests call.
        product = set(re.findall(r"\.(\w+)\(", self._tests))
        for file in self._evidence.source:
            product.update(re.findall(r"\w+", file.before.decode(errors="replace")))
        # Rust's tests have no prefix. One that is named after a new function tells nothing.
        fix = b"\n".join(file.after for file in self._evidence.source)
        unmarked = {
            word
            for test in self._evidence.fail_to_pass
            for word in re.findall(r"\.rs::(?:\w+::)*(\w+_\w+)$", test)
            if word.encode() not in fix and not self._evidence.base_has_word(word)
        }
        return {word for word in words - product if word in unmarked or _TEST_NAME.fullmatch(word)}

    @cached_property
    def data(self) -> set[str]:
        """Whole strings in the tests: a digest, colour or address among them belongs to the problem."""
        return set(re.findall(r"""(?<=["'])[\w@.+#-]++(?=["'])""", self._tests))

    @cached_property
    def _tests(self) -> str:
        return "\n".join(file.after.decode(errors="replace") for file in self._evidence.tests)

    @cached_property
    def _added(self) -> set[str]:
        lines = (
            line.decode(errors="replace") for file in self._evidence.source for line in file.added_lines()
        )
        return {line for line in lines if re.search(r"\w", line)}


def squeeze(text: str) -> str:
    return " ".join(text.split())
