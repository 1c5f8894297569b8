"""Small fixes and texts for the instruction tests."""

from textwrap import dedent

from mergemine.history.text import Issue, PullText
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.task.instruction import write_instruction

GOLD_LINE = "return self.normalize(value).removeprefix(self.marker)"
SHA = "78a62b37c956e71b32689a0d5c75a684aa9ab56d"


def evidence(source, tests, f2p=("tests/test_it.py::test_it",), p2p=(), base=""):
    """`source` and `tests` map a path to its new text, or to its old and new texts."""
    source, tests = _files(source), _files(tests)
    tree = b"\n".join([base.encode(), *(file.before for file in source + tests)])
    return Evidence(source, tests, list(f2p), list(p2p), tree)


def _files(texts):
    pairs = {path: ("", text) if isinstance(text, str) else text for path, text in texts.items()}
    return [FileVersions(path, *(dedent(side).encode() for side in pair)) for path, pair in pairs.items()]


FIX = evidence(
    {
        "pkg/core.py": (
            "def test_client(): ...\ndef parse(self, value):\n    return value\n",
            f"def test_client(): ...\ndef parse(self, value):\n    x += 1\n    {GOLD_LINE}\n",
        )
    },
    {"tests/test_markers.py": 'def test_strips_marker():\n    assert parse("bob@corp.io") == "c0ffee42"\n'},
    f2p=["tests/test_markers.py::TestMarkers::test_strips_marker[a b]", "tests/test_markers.py::test_client"],
)


def statement(text):
    return write_instruction(text, FIX, []).markdown.partition("## Your task")[0].strip()


def issue_body(body):
    return statement(PullText([], issues=[Issue(1, "Title", body)])).removeprefix("# Title").strip("\n")
