"""The repository's own issue and PR templates, whose lines people leave standing in what they write."""

import re
from dataclasses import replace

from .git import Git
from .text import PullText

_NAMES = [
    name for kind in ("issue", "pull_request") for name in (f"{kind}_template", f"{kind}_template".upper())
]
_PLACES = [
    *(".github", ".gitlab"),
    *(f"{folder}{name}{end}" for folder in ("", "docs/") for name in _NAMES for end in ("", ".md", ".txt")),
]
_TEMPLATE = re.compile(r"(?:issue|pull_request|merge_request)_template", re.IGNORECASE)


class Templates:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._lines: dict[bytes, set[str]] = {}

    def marked(self, text: PullText, base: str) -> PullText:
        written = _lines("\n".join([text.body, *(issue.body for issue in text.issues)]))
        return replace(text, template=sorted(written & self._at(base))) if written else text

    def _at(self, commit: str) -> set[str]:
        listing = self.git("ls-tree", "-rz", commit, "--", *_PLACES)
        if listing not in self._lines:
            rows = (row.split(maxsplit=3) for row in listing.decode(errors="replace").split("\0")[:-1])
            blobs = self.git.blobs(
                [oid for _, kind, oid, path in rows if kind == "blob" and _TEMPLATE.search(path)]
            )
            self._lines[listing] = _lines("\n".join(blob.decode("utf-8-sig", "replace") for blob in blobs))
        return self._lines[listing]


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}
