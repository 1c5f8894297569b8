"""A commit's tree as an archive whose bytes depend on nothing else."""

import io
import os
import re
import tarfile
from typing import NamedTuple

from ..errors import Rejection
from .git import LINK, SUBMODULE, Tree

TREE_LIMIT = 1 << 30
MOST_FILES = 200_000
# Long past, so that a patched file is newer than anything built from the base.
MTIME = 946684800


def archive(tree: Tree) -> bytes:
    """Not `git archive`, which obeys export-ignore and fills in export-subst from later history.

    It is not compressed: no compressor promises the same bytes on every machine.
    """
    sizes = [row.split(None, 4)[3] for row in tree.git("ls-tree", "-rlz", tree.commit).split(b"\0")[:-1]]
    if len(sizes) > MOST_FILES:
        raise Rejection("too_large", f"Its base tree has more than {MOST_FILES:,} files.")
    if sum(int(size) for size in sizes if size.isdigit()) > TREE_LIMIT:
        raise Rejection("too_large", f"Its base tree holds more than {TREE_LIMIT >> 20} MB.")
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for (path, entry), data in zip(tree.entries.items(), tree.read_all(list(tree.entries)), strict=True):
            member = tarfile.TarInfo(path)
            member.mtime = MTIME
            member.mode = 0o644 if entry.mode == "100644" else 0o755
            if entry.mode == LINK:
                member.type, member.linkname = tarfile.SYMTYPE, os.fsdecode(data)
            elif entry.mode == SUBMODULE:
                member.type = tarfile.DIRTYPE
            else:
                member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


class Release(NamedTuple):
    # Empty when no version tag precedes the commit.
    tag: str
    commits_since: int


def last_release(tree: Tree) -> Release:
    described = tree.git.text(
        "describe", "--tags", "--long", "--match=*[0-9].[0-9]*", tree.commit, check=False
    )
    match = re.fullmatch(r"(.+)-(\d+)-g[0-9a-f]+", described)
    return Release(match[1], int(match[2])) if match else Release("", 0)
