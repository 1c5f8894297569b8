"""Reads a diff into rows that carry the head's line numbers, and cuts it into parts."""

import json
import re
from itertools import groupby
from typing import NamedTuple

from ...verifier.globs import Globs
from ...verifier.patches import file_blocks, unquoted

# In characters. Parts grow with the diff, so that a large one takes about this many.
SMALLEST_PART, LARGEST_PART, USUAL_PARTS = 24_000, 100_000, 12
LONGEST_ROW = 400

_HUNK = re.compile(rb"^(?=@@ -\d)", re.MULTILINE)
_GENERATED = Globs(
    f"**/{name}"
    for name in (
        *("*.lock", "*-lock.json", "*-lock.yaml", "go.sum", "*.min.js", "*.min.css", "*.map", "*.svg"),
        *("*.pb.go", "*_pb2.py", "vendor/**", "node_modules/**"),
    )
)
_PROSE_OR_DATA = Globs(f"**/*.{kind}" for kind in ("md", "rst", "txt", "json", "csv", "po", "snap", "xml"))


class Row(NamedTuple):
    path: str
    text: str


class File(NamedTuple):
    path: str
    old_path: str
    hunks: list[list[Row]]


def read_diff(diff: bytes) -> list[File]:
    """Code first, then tests, then prose and data: what a deadline cuts off matters least."""
    files = [_file(block) for block in file_blocks(diff) if block.startswith(b"diff --git ")]
    return sorted(files, key=lambda file: (file.path in _PROSE_OR_DATA, "test" in file.path.lower()))


def _file(block: bytes) -> File:
    header, *hunks = _HUNK.split(block)
    first, *rest = header.rstrip(b"\n").split(b"\n")
    # Without a rename, the two halves of the first line are alike.
    names = first.removeprefix(b"diff --git ")
    path = old_path = unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/")
    for line in rest:
        if moved := re.match(rb"(?:rename|copy) (from|to) (.*)", line):
            name = unquoted(moved[2])
            path, old_path = (name, old_path) if moved[1] == b"to" else (path, name)
    notes = [line for line in rest if re.match(rb"(new|deleted|old|rename from|copy from) ", line)]
    if re.search(rb"^(Binary files |GIT binary patch)", header, re.MULTILINE):
        notes.append(b"binary file, not shown")
    elif path in _GENERATED:
        notes, hunks = [*notes, b"generated file, not shown"], []
    about = [Row(path, f"({_text(note)})") for note in notes]
    first_rows, *others = [_rows(path, hunk) for hunk in hunks] or [[]]
    return File(path, old_path, [about + first_rows or [Row(path, "(no change of content)")], *others])


def _rows(path: str, hunk: bytes) -> list[Row]:
    header, *lines = hunk.removesuffix(b"\n").split(b"\n")
    number = int(found[1]) if (found := re.search(rb" \+(\d{1,10})", header)) else 1
    rows = [Row(path, _text(header))]
    for line in lines:
        is_at_head = line[:1] not in (b"-", b"\\")
        rows.append(Row(path, f"{number if is_at_head else '':>5} {_text(line)}"))
        number += is_at_head
    return rows


def _text(line: bytes) -> str:
    text = line[: 4 * LONGEST_ROW].decode(errors="replace").rstrip("\r")
    return text if len(text) <= LONGEST_ROW else f"{text[:LONGEST_ROW]} [cut]"


def size_of(rows: list[Row]) -> int:
    return sum(len(row.text) + 1 for row in rows) + sum(len(path) + 12 for path in {r.path for r in rows})


def split(files: list[File]) -> list[list[Row]]:
    """A file stays whole where it fits in a part, and otherwise its hunks do."""
    total = sum(size_of(hunk) for file in files for hunk in file.hunks)
    limit = min(max(SMALLEST_PART, total // USUAL_PARTS), LARGEST_PART)
    parts: list[list[Row]] = []
    room = 0
    for file in files:
        whole = [row for hunk in file.hunks for row in hunk]
        for unit in [whole] if size_of(whole) <= limit else file.hunks:
            for piece in _pieces(unit, limit):
                if (size := size_of(piece)) > room:
                    parts.append([])
                    room = limit
                parts[-1] += piece
                room -= size
    return parts


def _pieces(rows: list[Row], limit: int) -> list[list[Row]]:
    if len(rows) < 2 or size_of(rows) <= limit:
        return [rows]
    return [piece for half in halves(rows) for piece in _pieces(half, limit)]


def halves(rows: list[Row]) -> list[list[Row]]:
    return [rows[: len(rows) // 2], rows[len(rows) // 2 :]]


def render(rows: list[Row]) -> str:
    """Every line of the repository's has a prefix, so none can pass for a heading of ours."""
    return "\n\n".join(
        "\n".join([f"File {json.dumps(path, ensure_ascii=False)}", *(row.text for row in own)])
        for path, own in groupby(rows, key=lambda row: row.path)
    )
