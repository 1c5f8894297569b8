"""A submitted patch: mending how it was saved, and its likeness to the gold patch."""

import codecs
import hashlib
import re
from collections import Counter

from .globs import Globs

PATCH_LIMIT = 64 << 20

_FILE_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_CONTENTLESS = re.compile(rb"^Binary files .* differ$", re.MULTILINE)
_CRLF_HEADER = re.compile(rb"^(?:diff --git |\+\+\+ ).*\r$", re.MULTILINE)


def file_blocks(patch: bytes) -> list[bytes]:
    """One block per file. No line of content can start as a header does."""
    return [block for block in _FILE_START.split(patch) if block]


def readings(patch: bytes) -> list[bytes]:
    """What the author may have meant, most literal first. None when the patch changes nothing."""
    patch = patch.removeprefix(codecs.BOM_UTF8)
    if not patch.endswith(b"\n"):
        patch += b"\r\n" if _CRLF_HEADER.search(patch) and not patch.endswith(b"\r") else b"\n"
    # git never ends a header with CR, so an editor did. Lines that had CRLF before may have one CR or two.
    found = [patch]
    if _CRLF_HEADER.search(patch):
        kept_in_content = re.sub(rb"(?m)^((?:\+\+\+ |--- |[^-+ \n]).*|)\r$", rb"\1", patch)
        found = [patch.replace(b"\r\n", b"\n"), kept_in_content]
    # Plain `git diff` gives a stray binary file a block with no content, which would fail the whole patch.
    blocks = ([b for b in file_blocks(text) if b"\n@@ " in b or not _CONTENTLESS.search(b)] for text in found)
    usable = map(b"".join, blocks)
    return [text for text in usable if text.strip()]


def line_hashes(patch: bytes, leave_out: Globs) -> list[str]:
    hashes, counts = [], True
    for line in patch.splitlines():
        if line.startswith((b"--- a/", b"+++ b/")):
            counts = line[6:].rstrip(b"\t").decode(errors="replace") not in leave_out
        elif counts and line[:1] in (b"+", b"-") and line[1:].strip() and line[3:] != b" /dev/null":
            hashes.append(hashlib.sha256(line[:1] + b" ".join(line[1:].split())).hexdigest()[:10])
    return sorted(hashes)


def similarity(ours: list[str], gold: list[str]) -> float:
    """The share of changed lines that two patches have in common."""
    shared = (Counter(ours) & Counter(gold)).total()
    return 2 * shared / (len(ours) + len(gold)) if shared else 0.0
