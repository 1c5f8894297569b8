"""git's plumbing, on bytes, free of the user's configuration."""

import os
import subprocess
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..errors import MachineFault, Rejection

LINK, SUBMODULE, ABSENT = "120000", "160000", "000000"
# What the files of one PR may hold, before and after together.
CHANGE_LIMIT = 32 << 20


class Entry(NamedTuple):
    mode: str
    oid: str


def environment() -> dict[str, str]:
    """Ours, less what would point git at another repository."""
    pointing = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_DIFF_OPTS")
    return {name: value for name, value in os.environ.items() if name not in pointing} | {"LC_ALL": "C"}


class Git:
    def __init__(self, directory: Path, **variables: str) -> None:
        self.directory = directory
        self._command = ["git", f"--git-dir={directory}", "-c", f"core.attributesFile={os.devnull}"]
        # git reads no larger file to compare it.
        self._command += ["-c", f"core.bigFileThreshold={CHANGE_LIMIT}"]
        self._environment = {k: v for k, v in environment().items() if not k.startswith("GIT_CONFIG")} | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_LITERAL_PATHSPECS": "1",
            **variables,
        }

    def __call__(self, *arguments: str, stdin: bytes = b"", check: bool = True) -> bytes:
        done = subprocess.run(
            [*self._command, *arguments], input=stdin, capture_output=True, env=self._environment
        )
        # Its silence would pass for an answer.
        if done.returncode < 0:
            raise MachineFault(f"git {arguments[0]} was killed. Check the memory, and run again.")
        if check and done.returncode:
            raise MachineFault(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def text(self, *arguments: str, check: bool = True) -> str:
        return self(*arguments, check=check).decode(errors="replace").strip()

    def blobs(self, oids: list[str]) -> list[bytes]:
        output = self("cat-file", "--batch", stdin="\n".join([*oids, ""]).encode()) if oids else b""
        found, start = [], 0
        for oid in oids:
            header_end = output.index(b"\n", start)
            size = output[start:header_end].split()[-1]
            if size == b"missing":
                raise Rejection("missing_object", f"The repository lacks object {oid}. Use a full clone.")
            found.append(output[header_end + 1 : header_end + 1 + int(size)])
            start = header_end + int(size) + 2
        return found


class Tree:
    """The files of one commit."""

    def __init__(self, git: Git, commit: str) -> None:
        self.git = git
        self.commit = commit
        self._read: dict[str, bytes] = {}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        rows = (row.split(b"\t", 1) for row in self.git("ls-tree", "-rz", self.commit).split(b"\0")[:-1])
        return {os.fsdecode(path): Entry(*head.decode().split()[::2]) for head, path in rows}

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def read_all(self, paths: list[str]) -> list[bytes]:
        """The content of each path; empty where there is no such file."""
        new = [p for p in paths if p not in self._read and p in self and self.entries[p].mode != SUBMODULE]
        self._read.update(zip(new, self.git.blobs([self.entries[path].oid for path in new]), strict=True))
        return [self._read.get(path, b"") for path in paths]

    def read(self, path: str) -> bytes:
        return self.read_all([path])[0]

    def text(self, path: str) -> str:
        return self.read(path).decode("utf-8-sig", errors="replace")
