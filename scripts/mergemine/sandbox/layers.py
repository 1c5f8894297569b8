"""The local sandbox's built layers: folders named by their content, made once and then only read."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import MachineFault
from ..files import digest, locked, remove_folder
from .apart import apart
from .failures import BuildFailure

KINDS = {
    "project": "installed projects",
    "dependencies": "dependency sets",
    "files": "groups of files that they share",
    "conda": "toolchains",
    "system": "bubblewrap and its C library",
    "downloads": "download caches",
}
# With less than this left after a build, a write may have failed with no word of why.
LEAST_ROOM, LEAST_INODES = 64 << 20, 1000
_INSTALLER = Path(__file__).with_name("conda_install.py")


class Layers:
    def __init__(self, cache: Path) -> None:
        self.cache = cache

    def get(self, kind: str, key: str, build: Callable[[Path], None]) -> Path:
        folder = self.cache / kind / key
        if not folder.exists():
            self.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(self._lock(kind, key)):
                if not folder.exists():
                    partial = folder.with_suffix(".partial")
                    remove_folder(partial)
                    partial.mkdir(parents=True)
                    try:
                        build(partial)
                        _require_room(partial)
                        partial.rename(folder)
                    except BuildFailure:
                        _require_room(partial)
                        raise
                    finally:
                        remove_folder(partial)
        return folder

    def remove(self, kind: str, key: str) -> None:
        """Leaves a layer that is held: a test whose files vanish would get a wrong verdict."""
        folder = self.cache / kind / key
        partial = folder.with_suffix(".partial")
        with locked(self._lock(kind, key)), suppress(BlockingIOError):
            remove_folder(partial)
            with locked(_use_lock(folder), fcntl.LOCK_EX | fcntl.LOCK_NB):
                if folder.exists():
                    # Renamed first, so that a kill leaves no half of a layer that looks whole.
                    folder.rename(partial)
            remove_folder(partial)

    def _lock(self, kind: str, key: str) -> Path:
        # Few files, however many layers come and go.
        return self.cache / "locks" / f"{kind}-{key[:3]}"

    def conda(self, packages: bytes, prefix: str) -> Path:
        key = digest({prefix: packages, "installer": _INSTALLER.read_bytes()})[:24]
        return self.get("conda", key, lambda folder: self.install_conda(packages, folder, prefix))

    def install_conda(self, packages: bytes, folder: Path, prefix: str) -> None:
        try:
            apart(_install, packages, folder, prefix, self.cache / "downloads/conda")
        except MachineFault as error:
            raise MachineFault(
                f"Cannot install from conda-forge: {error}. Check the network and the disk, and run again."
            ) from error


def _require_room(layer: Path) -> None:
    disk = os.statvfs(layer)
    # Some file systems give no totals.
    has_no_bytes = disk.f_blocks and disk.f_bavail * disk.f_frsize < LEAST_ROOM
    if has_no_bytes or (disk.f_files and disk.f_favail < LEAST_INODES):
        raise MachineFault(
            f"The disk is full under {layer.parent}. Free some space, as `mergemine cache --free` does, "
            "and run again."
        )


def _install(packages: bytes, folder: Path, prefix: str, downloads: Path) -> None:
    from .conda_install import install

    downloads.mkdir(parents=True, exist_ok=True)
    with held([downloads]):
        install(json.loads(packages), folder, prefix, downloads)


@contextmanager
def held(folders: list[Path]) -> Iterator[None]:
    """Keeps other processes from removing these layers. It raises FileNotFoundError if one just has."""
    with ExitStack() as stack:
        for folder in folders:
            stack.enter_context(locked(_use_lock(folder), fcntl.LOCK_SH))
            folder.stat()
        yield


def _use_lock(folder: Path) -> Path:
    # A file, since a lock on the folder itself would not reach other nodes.
    return folder.parent.parent / "locks" / f"use-{folder.parent.name}-{folder.name[:3]}"
