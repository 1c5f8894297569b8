"""Finds a repository's licence files, and names each by its wording."""

import re
from dataclasses import dataclass

from ..history.git import LINK, Git, Tree

_FILE = re.compile(
    r"(?i)(?:licen[cs]es/)?[\w.+-]*(?:licen[cs]e|copying|copyright|notice)[\w.+-]*|licen[cs]es/[\w.+-]+", re.A
)
_CODE = re.compile(r".*\.(?:py|js|ts|go|rs|java|sh|json|ya?ml|toml|xml)")
# The earliest in a file names it, since a licence may cite others. Of equals, the first here wins.
_WORDING = [
    ("AGPL-3.0", r"gnu affero general public license version 3"),
    ("LGPL-3.0", r"gnu lesser general public license version 3"),
    ("LGPL-2.1", r"gnu lesser general public license version 2 1"),
    ("GPL-3.0", r"gnu general public license version 3"),
    ("GPL-2.0", r"gnu general public license version 2"),
    ("MPL-2.0", r"mozilla public license (?:version|v) 2 0"),
    ("EPL-2.0", r"eclipse public license v 2 0"),
    ("EPL-1.0", r"eclipse public license v 1 0"),
    ("Apache-2.0", r"apache license version 2 0"),
    ("BSL-1.0", r"boost software license version 1 0"),
    ("CC0-1.0", r"cc0 1 0 universal"),
    ("Unlicense", r"this is free and unencumbered software released into the public domain"),
    ("MIT", r"permission is hereby granted free of charge to any person obtaining a copy of this software"),
    (
        "ISC",
        r"permission to use copy modify and (?:or )?distribute this software for any purpose .* provided",
    ),
    ("BSD-4-Clause", r"redistribution and use in source and binary forms .* all advertising materials"),
    ("BSD-3-Clause", r"redistribution and use in source and binary forms .* endorse or promote"),
    ("BSD-2-Clause", r"redistribution and use in source and binary forms .* in binary form must reproduce"),
]
# Terms that are laid over a well-known text.
_RIDERS = re.compile(r"commons clause|business source license|non ?commercial use|good not evil")


@dataclass(frozen=True)
class LicenceFile:
    # Its name under licenses/<repository>/.
    name: str
    content: bytes

    @property
    def spdx(self) -> str:
        """Empty when the wording is not a well-known one."""
        words = " ".join(re.findall(r"[a-z0-9]+", self.content[:100_000].decode(errors="replace").lower()))
        if _RIDERS.search(words):
            return ""
        found = {name: match for name, wording in _WORDING if (match := re.search(wording, words[:2000]))}
        return min(found, key=lambda name: found[name].start(), default="")


def find_licences(git: Git, commits: list[str]) -> list[LicenceFile]:
    """Each version that these commits have at their top. The first keeps its name."""
    found: dict[str, LicenceFile] = {}
    for tree in (Tree(git, commit) for commit in commits):
        for path, entry in tree.entries.items():
            if (
                entry.oid not in found
                and entry.mode != LINK
                and _FILE.fullmatch(path)
                and not _CODE.fullmatch(path)
            ):
                name = path.replace("/", "-").lstrip(".")
                taken = any(file.name == name for file in found.values())
                found[entry.oid] = LicenceFile(f"{entry.oid[:8]}-{name}" if taken else name, tree.read(path))
    return list(found.values())
