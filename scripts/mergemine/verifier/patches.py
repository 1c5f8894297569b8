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
_NAMES = re.compile(rb"^--- (.*)\n\+\+\+ (.*)\n(?=@@ )", re.MULTILINE)
_OLD_COUNT = re.compile(rb"@@ -\d+,(\d{1,9}) ")
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")
_LETTERS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_MOST_TRIMMED = 10


def file_blocks(patch: bytes) -> list[bytes]:
    """One block per file. No line of content can start as a header does."""
    return [block for block in _FILE_START.split(patch) if block]


def readings(patch: bytes) -> list[bytes]:
    """What the author may have meant, most literal first. None when the patch changes nothing."""
    patch = patch.removeprefix(codecs.BOM_UTF8)
    # The last line of a file with CRLF may have lost both.
    with_crlf = [patch + b"\r\n"] if b"\r\n" in patch and not patch.endswith((b"\r", b"\n")) else []
    if not patch.endswith(b"\n"):
        patch += b"\r\n" if _CRLF_HEADER.search(patch) and not patch.endswith(b"\r") else b"\n"
    # git never ends a header with CR, so an editor did. Lines that had CRLF before may have one CR or two.
    found = [patch, *with_crlf]
    if _CRLF_HEADER.search(patch):
        kept_in_content = re.sub(rb"(?m)^((?:\+\+\+ |--- |[^-+ \n]).*|)\r$", rb"\1", patch)
        found = [patch.replace(b"\r\n", b"\n"), kept_in_content]
    # Plain `git diff` gives a stray binary file a block with no content, which would fail the whole patch.
    blocks = ([b for b in file_blocks(text) if b"\n@@ " in b or not _CONTENTLESS.search(b)] for text in found)
    usable = map(b"".join, blocks)
    return [_untrimmed(text) for text in usable if text.strip()]


def _untrimmed(patch: bytes) -> bytes:
    """`strip()` and editors drop the blank lines at a patch's end, and git then calls it corrupt."""
    last = patch.rpartition(b"\ndiff --git ")[2]
    if b"\nGIT binary patch\n" in last:
        return patch if patch.endswith(b"\n\n") else patch + b"\n"
    hunk = last[last.rfind(b"\n@@ -") + 1 :]
    if not (announced := _OLD_COUNT.match(hunk)):
        return patch
    present = hunk.count(b"\n") - 1 - hunk.count(b"\n+") - hunk.count(b"\n\\")
    blank = b" \r\n" if patch.endswith(b"\r\n") else b" \n"
    return patch + blank * min(int(announced[1]) - present, _MOST_TRIMMED)


def unquoted(name: bytes) -> str:
    """A path from a header. git quotes those that are not plain ASCII."""
    if name.startswith(b'"'):
        name = _ESCAPE.sub(
            lambda m: bytes([int(m[1], 8) if m[1] else _LETTERS.get(m[2][0], m[2][0])]), name[1:-1]
        )
    return name.decode(errors="replace")


def line_hashes(patch: bytes, leave_out: Globs) -> list[str]:
    hashes, parts = [], _NAMES.split(patch)
    for old, new, hunks in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        name = (old if new.startswith(b"/dev/null") else new).partition(b"\t")[0]
        if unquoted(name).partition("/")[2] in leave_out:
            continue
        for line in hunks.splitlines():
            if line[:1] in (b"+", b"-") and line[1:].strip():
                hashes.append(hashlib.sha256(line[:1] + b" ".join(line[1:].split())).hexdigest()[:10])
    return sorted(hashes)


def similarity(ours: list[str], gold: list[str]) -> float:
    """The share of changed lines that two patches have in common."""
    shared = (Counter(ours) & Counter(gold)).total()
    return 2 * shared / (len(ours) + len(gold)) if shared else 0.0
