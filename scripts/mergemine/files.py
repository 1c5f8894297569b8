"""Writing files so that a kill or a second process never finds half of one."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# A folder's content, by relative path.
Files = Mapping[str, bytes]


def to_json(value: Any) -> bytes:
    return json.dumps(value, indent=1).encode() + b"\n"


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def update_file(path: Path, content: bytes) -> None:
    """Leaves a file alone when it is up to date, so that nothing built from it goes stale."""
    if not path.exists() or path.read_bytes() != content:
        write_file(path, content)


def write_folder(folder: Path, files: Files) -> None:
    remove_folder(folder)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        if name.endswith(".sh"):
            (folder / name).chmod(0o755)


def read_folder(folder: Path) -> dict[str, bytes]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        # Builds leave read-only folders behind. Files keep their modes, since other layers may share them.
        closed = ["find", str(folder.absolute()), "-type", "d", "!", "-perm", "-700"]
        subprocess.run([*closed, "-exec", "chmod", "u+rwx", "{}", ";"], check=True)
        shutil.rmtree(folder)


def within(files: Files, folder: str) -> dict[str, bytes]:
    return {name[len(folder) + 1 :]: data for name, data in files.items() if name.startswith(f"{folder}/")}


def under(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": data for name, data in files.items()}


def digest(files: Files) -> str:
    """A folder's SHA-256, computed as Harbor computes a task's."""
    records = (f"{name}\0{hashlib.sha256(files[name]).hexdigest()}\n" for name in sorted(files))
    return hashlib.sha256("".join(records).encode()).hexdigest()


@contextmanager
def locked(path: Path, how: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Waits for other processes. The kernel lets go when the holder dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as file:
        fcntl.flock(file, how)
        yield


@contextmanager
def cleared_up(notes: Path, clear: Callable[[str], None]) -> Iterator[str]:
    """A new name, for something that `clear` removes afterwards. If we die first, the next caller does."""

    def settle(note: Path) -> None:
        clear(note.stem)
        note.unlink(missing_ok=True)

    for note in notes.glob("*.note"):
        # Its owner may be alive. And what cannot be cleared now is no reason to stop this caller.
        with suppress(Exception), locked(note, fcntl.LOCK_EX | fcntl.LOCK_NB):
            settle(note)
    own = notes / f"{os.urandom(8).hex()}.note"
    with locked(own):
        try:
            yield own.stem
        finally:
            settle(own)


def link_folder(source: Path, target: Path) -> None:
    """A copy that takes no room, where the file system has hard links."""
    try:
        shutil.copytree(source, target, copy_function=os.link)
    except OSError:
        remove_folder(target)
        shutil.copytree(source, target)
