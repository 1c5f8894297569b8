"""What the `reproduce` setting names: a manifest or SWE-bench rows, here or on the Hub."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import settings
from ..errors import BadInput, MachineFault
from ..paths import DOWNLOADS, MANIFEST, RESULTS
from .download import download
from .untrusted import Manifest, parse_manifest, read_limited

ROW_FORMATS = (".json", ".jsonl", ".ndjson", ".parquet")
# The settings that decide a task's bytes, or whether there is one. No other is taken from a manifest.
DECIDING = (
    *("min_problem_statement_words", "require_fail_to_pass", "min_fail_to_pass", "validation_timeout_sec"),
    *("gate_repeats", "whole_suite_p2p", "base_image", "egress", "blackhole_hosts"),
)
_ON_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?(?::(\w+))?", re.ASCII)


@dataclass(frozen=True)
class Origin:
    # manifest or rows
    kind: str
    # How results speak of it: never a path of this machine.
    name: str
    files: list[str]
    settings: dict[str, Any] = field(default_factory=dict)

    def stamp(self) -> list[tuple[int, int]]:
        return [(found.st_size, found.st_mtime_ns) for found in (Path(name).stat() for name in self.files)]


def locate(text: str) -> Origin:
    path = Path(os.path.expanduser(text))
    if path.exists():
        if path.resolve().is_relative_to(RESULTS.resolve()) or path.resolve() == Path.cwd():
            raise BadInput(f"This run would overwrite {path}. Run it in another folder.")
        return _read(path.resolve(), path.resolve().name)
    match = _ON_HUB.fullmatch(text)
    if not match or text.lower().endswith(ROW_FORMATS):
        raise BadInput(
            f"There is no {text}. `reproduce` takes a manifest, a published folder, "
            "a file of SWE-bench rows, or a Hugging Face dataset's owner/name."
        )
    folder = DOWNLOADS / re.sub(r"[/:]", "--", text)
    try:
        files = download(match[1], match[2], match[3] or "test", folder)
    except MachineFault as fault:
        # No job has started yet, and a mistyped path looks like a dataset's name.
        raise BadInput(f"There is no file {text}. {fault}") from fault
    return _read(files[0], text) if len(files) == 1 else Origin("rows", text, list(map(str, files)))


def _read(path: Path, name: str) -> Origin:
    if path.is_dir():
        found = next(filter(Path.is_file, [path / MANIFEST.name, path / MANIFEST]), None)
        if not found:
            raise BadInput(f"{path} holds no {MANIFEST.name}. Name a manifest, or a file of rows.")
        path = found
    if path.suffix.lower() not in ROW_FORMATS:
        raise BadInput(f"Cannot tell what {path} is. Its name must end in {', '.join(ROW_FORMATS)}.")
    if path.suffix.lower() == ".json":
        try:
            document = json.loads(read_limited(path))
        except (ValueError, RecursionError) as error:
            if path.name == MANIFEST.name:
                raise BadInput(f"{path} is not valid JSON: {error}. Copy it again.") from error
        else:
            if isinstance(document, dict) and ("format" in document or path.name == MANIFEST.name):
                return Origin("manifest", name, [str(path)], _settings(parse_manifest(document, path), path))
    return Origin("rows", name, [str(path)])


def _settings(manifest: Manifest, path: Path) -> dict[str, Any]:
    recorded = manifest.settings | {"blackhole_hosts": manifest.blackhole_hosts}
    wanted = {name: recorded[name] for name in DECIDING if name in recorded}
    try:
        checked = settings.load([], wanted)
    except BadInput as error:
        raise BadInput(f"In the settings of {path}: {error}") from error
    return {name: checked[name] for name in wanted}
