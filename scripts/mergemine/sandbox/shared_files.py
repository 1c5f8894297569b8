"""Keeps one copy of what dependency sets have in common. A lock a week differs by a package or two."""

import filecmp
import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path

# Smaller files are most of the work and little of the room.
LEAST_SIZE = 16 << 10


def share(folder: Path, store: Path, built_since: float) -> None:
    """Turns a finished, read-only folder's files into hard links to their twins in the store."""
    for parent, _, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            status = os.lstat(path)
            if not stat.S_ISREG(status.st_mode) or status.st_size < LEAST_SIZE or status.st_nlink > 1:
                continue
            # A time that the build set on purpose is part of the file: bytecode goes by it.
            time = 0 if status.st_mtime >= built_since else status.st_mtime_ns
            # A file that cannot be linked just stays a copy.
            with suppress(OSError), open(path, "rb") as file:
                key = hashlib.file_digest(file, "sha256").hexdigest()
                _link(path, store / key[:2] / f"{key}-{status.st_mode:o}-{time}")


def _link(path: str, twin: Path) -> None:
    # Its name is no proof: a crash may have left it short.
    if twin.exists() and filecmp.cmp(twin, path, shallow=False):
        os.link(twin, spare := f"{path}.{os.urandom(4).hex()}")
        os.replace(spare, path)
    else:
        twin.parent.mkdir(parents=True, exist_ok=True)
        twin.unlink(missing_ok=True)
        os.link(path, twin)
