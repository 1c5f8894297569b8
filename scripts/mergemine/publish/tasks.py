"""The finished tasks, as they must be before they leave the machine."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from ..errors import BadInput
from ..files import digest, read_folder, read_json
from ..paths import MANIFEST, RESULTS

T = TypeVar("T")


def finished_manifest() -> dict[str, Any]:
    manifest: dict[str, Any] = read_json(MANIFEST)
    if manifest["failed"]:
        first = manifest["failed"][0]
        raise BadInput(
            f"Nothing was exported, since part of the run failed. {first['repo']}: {first['detail']}"
        )
    if not manifest["tasks"]:
        raise BadInput(f"There is no task to export. {MANIFEST} says why each PR was rejected.")
    return manifest


def files_of(task: dict[str, Any]) -> dict[str, bytes]:
    files = read_folder(RESULTS / task["path"])
    if f"sha256:{digest(files)}" != task["digest"]:
        raise BadInput(
            f"{RESULTS / task['path']} has changed since it was gated: its checksum does not match. "
            "Undo the edit, or run again with `--forcerun gate`."
        )
    return files


def counted(results: Iterable[T], total: int, what: str) -> Iterator[T]:
    """Shows that a long job is moving."""
    shown_at = time.monotonic()
    for done, result in enumerate(results, 1):
        if time.monotonic() - shown_at > 10:
            shown_at = time.monotonic()
            print(f"{done} of {total} {what}.", flush=True)
        yield result
