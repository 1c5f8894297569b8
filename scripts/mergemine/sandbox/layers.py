"""The local sandbox's built layers: folders named by their content, made once and then only read."""

import json
from collections.abc import Callable
from pathlib import Path

from ..errors import MachineFault
from ..files import digest, locked, remove_folder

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
                        partial.rename(folder)
                    finally:
                        remove_folder(partial)
        return folder

    def remove(self, kind: str, key: str) -> None:
        folder = self.cache / kind / key
        with locked(self._lock(kind, key)):
            if folder.exists():
                # Renamed first, so that a kill leaves no half of a layer that looks whole.
                remove_folder(folder.with_suffix(".partial"))
                remove_folder(folder.rename(folder.with_suffix(".partial")))

    def _lock(self, kind: str, key: str) -> Path:
        # Few files, however many layers come and go.
        return self.cache / "locks" / f"{kind}-{key[:3]}"

    def conda(self, packages: bytes, prefix: str) -> Path:
        key = digest({prefix: packages, "installer": _INSTALLER.read_bytes()})[:24]
        return self.get("conda", key, lambda folder: self.install_conda(packages, folder, prefix))

    def install_conda(self, packages: bytes, folder: Path, prefix: str) -> None:
        from .conda_install import install

        try:
            install(json.loads(packages), folder, prefix, self.cache / "downloads/conda")
        except Exception as error:  # rattler's errors share no base class.
            raise MachineFault(
                f"Cannot install from conda-forge: {error}. Check the network and the disk, and run again."
            ) from error
