"""Generates the small repository that is mined when no other is given."""

from pathlib import Path

from .files import remove_folder
from .history.git import Git

_PYPROJECT = """\
[build-system]
requires = ["flit_core>=3.4,<4"]
build-backend = "flit_core.buildapi"

[project]
name = "durations"
version = "0.1.0"
description = "Reads and writes lengths of time"
requires-python = ">=3.9"

[dependency-groups]
test = ["pytest"]
"""
_PARSE = '''\
"""Reads and writes lengths of time, such as 1h30m."""

import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def parse(text):
    parts = re.findall(r"(\\d+)([hms])", text)
    return sum(int(count) * UNITS[unit] for count, unit in parts)
'''
_STRICT = _PARSE.replace(
    "    parts =",
    '    if not re.fullmatch(r"(\\d+[hms])+", text):\n'
    '        raise ValueError(f"not a duration: {text!r}")\n    parts =',
)
_RENDER = """

def render(seconds):
    pieces = []
    for unit, size in UNITS.items():
        count, seconds = divmod(seconds, size)
        pieces.append(f"{count}{unit}" if count else "")
    return "".join(pieces) or "0s"
"""
_TEST_PARSE = """\
import pytest

from durations import parse


@pytest.mark.parametrize(("text", "seconds"), [("45s", 45), ("2m", 120), ("1h30m", 5400)])
def test_parse(text, seconds):
    assert parse(text) == seconds
"""
_TEST_STRICT = """

@pytest.mark.parametrize("text", ["", "soon", "5 minutes", "3x"])
def test_parse_refuses_other_text(text):
    with pytest.raises(ValueError):
        parse(text)
"""
_TEST_RENDER = """\
from durations import render


def test_render_leaves_out_empty_units():
    assert render(3605) == "1h5s"


def test_render_zero():
    assert render(0) == "0s"
"""
_SOURCE = "src/durations/__init__.py"
_HISTORY = [
    (
        "Start the project",
        {"pyproject.toml": _PYPROJECT, _SOURCE: _PARSE, "tests/test_parse.py": _TEST_PARSE},
    ),
    (
        "Refuse text that is not a duration (#1)\n\n"
        'parse("soon") and parse("") return 0, which hides typing mistakes. Anything but\n'
        "numbers with the units h, m and s should raise ValueError.",
        {_SOURCE: _STRICT, "tests/test_parse.py": _TEST_PARSE + _TEST_STRICT},
    ),
    ("Add a README (#2)", {"README.md": "# durations\n\nReads and writes lengths of time.\n"}),
    (
        "Turn seconds back into text (#3)\n\n"
        "There is no inverse of parse. It should use the largest units first, leave out\n"
        'those whose count is zero, and give "0s" for no time at all.',
        {_SOURCE: _STRICT + _RENDER, "tests/test_render.py": _TEST_RENDER},
    ),
    (
        "Name the parts more clearly (#4)",
        {
            _SOURCE: _STRICT + _RENDER.replace("pieces", "words"),
            "tests/test_render.py": _TEST_RENDER.replace("render_zero", "render_no_time"),
        },
    ),
]


def generate(folder: Path) -> None:
    """The same commits every time, on any machine."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    stream = ""
    for hour, (message, files) in enumerate(_HISTORY):
        stream += (
            f"commit refs/heads/main\ncommitter Example <> {1736942400 + 3600 * hour} +0000\n{data(message)}"
        )
        stream += "".join(f"M 100644 inline {path}\n{data(text)}" for path, text in files.items())
    remove_folder(folder)
    git = Git(folder)
    git("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
    git("fast-import", "--quiet", stdin=stream.encode())
