"""Reads SWE-bench rows from JSON, JSON Lines or Parquet."""

import codecs
import json
import re
from collections.abc import Container, Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from ..errors import BadInput
from .untrusted import Oid, explain, read_limited


def _decoded(tests: Any) -> Any:
    """The classic datasets hold each list as JSON in a string."""
    return json.loads(tests) if isinstance(tests, str) else tests


Tests = Annotated[list[str], BeforeValidator(_decoded)]
Text = Annotated[str, Field(pattern=r"\S")]


class Row(BaseModel):
    instance_id: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,200}-[1-9][0-9]{0,11}$")
    repo: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}/[A-Za-z0-9_.-]{1,100}$")
    base_commit: Oid
    patch: Text
    test_patch: Text
    problem_statement: Text
    FAIL_TO_PASS: Tests
    PASS_TO_PASS: Tests
    created_at: Annotated[datetime | None, BeforeValidator(lambda value: value or None)] = None

    @property
    def pr(self) -> int:
        return int(self.instance_id.rpartition("-")[2])


def read_rows(paths: list[Path]) -> tuple[dict[str, Row], list[str]]:
    """The good rows by where they stand, and what is wrong with each of the others."""
    rows, malformed = {}, []
    for path in paths:
        for place, record in read_records(path, Row.model_fields):
            where = f"{path.name}, {place}"
            try:
                rows[where] = Row.model_validate(json.loads(record) if isinstance(record, bytes) else record)
            except ValidationError as error:
                malformed.append(f"{where}, {explain(error)}.")
            except (ValueError, RecursionError) as error:
                malformed.append(f"{where}: it is not JSON in UTF-8: {getattr(error, 'msg', error)}.")
    return rows, malformed


def read_records(path: Path, columns: Container[str]) -> Iterator[tuple[str, Any]]:
    """Each is an object, or a line that is yet to be parsed."""
    content = read_limited(path)
    if path.suffix.lower() == ".parquet":
        yield from ((f"row {number}", row) for number, row in enumerate(_parquet(path, columns), 1))
        return
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    content = content.removeprefix(codecs.BOM_UTF8)
    # Some tools write JSON Lines under the name .json.
    first, _, rest = content.lstrip().partition(b"\n")
    is_lines = path.suffix.lower() != ".json" or (first.rstrip().endswith(b"}") and rest.strip())
    if is_lines and not _is_one_document(content):
        lines = enumerate(content.split(b"\n"), 1)
        yield from ((f"line {number}", line) for number, line in lines if line.strip())
        return
    try:
        yield from _in_document(content.decode())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}. Mend it there.") from error


def _is_one_document(content: bytes) -> bool:
    try:
        json.loads(content)
    except (ValueError, RecursionError):
        return False
    return True


def _in_document(text: str) -> Iterator[tuple[str, Any]]:
    """An array of rows, one row, or rows by their IDs."""
    document = json.loads(text)
    has_no_id = isinstance(document, dict) and "instance_id" not in document
    if has_no_id and any(isinstance(row, dict) for row in document.values()):
        yield from ((f"entry {json.dumps(key)}", row) for key, row in document.items())
    elif not isinstance(document, list):
        yield "line 1", document
    else:
        # Parsed again, to learn the line on which each starts.
        decoder, gap, at, line = json.JSONDecoder(), re.compile(r"\s*[\[,]\s*"), 0, 1
        for number, row in enumerate(document, 1):
            start = gap.match(text, at).end()  # type: ignore[union-attr]
            line += text.count("\n", at, start)
            yield f"line {line} (row {number})", row
            at = decoder.raw_decode(text, start)[1]
            line += text.count("\n", start, at)


def _parquet(path: Path, columns: Container[str]) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(path)
        wanted = [name for name in file.schema_arrow.names if name in columns]
        for batch in file.iter_batches(batch_size=256, columns=wanted):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"{path} is not a readable Parquet file: {error} Copy it again.") from error
