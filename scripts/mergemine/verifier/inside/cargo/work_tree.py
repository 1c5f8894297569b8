"""Puts the task's tests, canaries and settings into the files that the submission left."""

import os
import posixpath
import subprocess
from contextlib import suppress
from typing import Any

from ...globs import Globs
from . import manifests
from .canaries import with_canaries
from .graft import graft, has_room, with_old_imports
from .modules import walk
from .syntax import decode, encode

# Holds the inline tests of each file, under that file's path. A run on the bare base has none.
INLINE = ".mergemine-inline"


class WorkTree:
    def __init__(self, job: dict[str, Any]) -> None:
        self._words = job["canary"]
        self._bare = job["bare"]
        self._protected = Globs(job["protected"])
        self._changed = _listed("--modified", "--others", "--exclude=/target/")
        self._paths = self._changed | _listed("--cached")
        self._inline = {
            path[len(INLINE) + 1 :]: decode(_read(path) or b"")
            for path in self._changed
            if path.startswith(f"{INLINE}/")
        }
        subprocess.run(["rm", "-rf", INLINE], check=True)
        # Cargo goes by times, and a link would lend a changed path an old one.
        for path in self._changed:
            with suppress(OSError):
                os.utime(path)
        self._texts: dict[str, str | None] = {}
        self._grafted: set[str] = set()
        self._imported: set[str] = set()
        self._stamps: dict[str, tuple[int, ...]] = {}

    def lay_out(self, root: str, inline: list[str]) -> bool:
        """Prepares a crate's files, and says whether the inline tests of these all found their place."""
        # A file that only a macro names is not on the walk.
        for path in [*walk(root, self._prepare, self._paths), *inline]:
            self._prepare(path)
        return self._grafted.issuperset(path for path in inline if path in self._inline)

    def set_up(self, path: str, setup: manifests.Table) -> set[str]:
        """Gives a manifest the task's settings, and returns its features."""
        try:
            if manifest := manifests.load(_read(path) or b""):
                tests = [target for target in setup.get("test", []) if _exists(path, target["path"])]
                # The base's own tests go with the base's own settings.
                setup = {**(manifest if self._bare else setup), "test": tests, "unused": setup["unused"]}
                self.write(path, manifests.dump(manifests.with_test_setup(manifest, setup)))
            return manifests.feature_names(manifest)
        except (AttributeError, TypeError):
            # Not a manifest that cargo would take, so it must not get the chance.
            self.write(path, "not a manifest")
            return set()

    def write(self, path: str, text: str) -> None:
        mode = 0o755 if os.access(path, os.X_OK) else 0o644
        with suppress(FileNotFoundError):
            os.unlink(path)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
            file.write(encode(text))
        self.watch(path)

    def append(self, path: str, text: str) -> None:
        if (content := _read(path)) is not None:
            self.write(path, decode(content) + text)

    def watch(self, path: str) -> None:
        self._stamps[path] = _stamp(path)

    def tampered(self) -> list[str]:
        """Build scripts and macros are the submission's code, and run before the tests are compiled."""
        return [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]

    def _prepare(self, path: str) -> str | None:
        if path not in self._texts:
            content = _read(path)
            self._texts[path] = None if content is None else self._with_tests(path, decode(content))
        return self._texts[path]

    def _with_tests(self, path: str, original: str) -> str:
        text, all_tests = original, path in self._protected
        if not all_tests:
            # `a.rs` and `a/mod.rs` are one module.
            names = [path, path[:-7] + ".rs" if path.endswith("/mod.rs") else path[:-3] + "/mod.rs"]
            is_changed = path in self._changed
            base = (
                decode(_git("show", f"HEAD:{path}") or _git("show", f"HEAD:{names[1]}")) if is_changed else ""
            )
            if name := next((name for name in names if name in self._inline), None):
                text = graft(text, self._inline[name])
                self._grafted |= {name} if has_room(original, self._inline[name]) else set()
            elif is_changed:
                text = graft(text, base)
            text = with_old_imports(text, base) if base else text
        text = with_canaries(text, self._words, all_tests=all_tests, imported=self._imported)
        if text != original:
            self.write(path, text)
        elif all_tests:
            self.watch(path)
        return text


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], capture_output=True).stdout


def _listed(*options: str) -> set[str]:
    return set(map(os.fsdecode, _git("ls-files", "-z", *options).split(b"\0")[:-1]))


def _exists(manifest: str, relative: str) -> bool:
    return os.path.isfile(posixpath.join(posixpath.dirname(manifest), relative))


def _read(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return (status.st_ino, status.st_size, status.st_ctime_ns)
