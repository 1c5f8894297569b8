"""Reads go.mod and go.work files."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

_WORD = re.compile(r'//.*|"([^"]*)"|`([^`]*)`|([()]|=>|(?:(?!//|=>)[^\s()])+)')


@dataclass(frozen=True)
class Manifest:
    text: str

    def directives(self, verb: str) -> Iterator[list[str]]:
        """The arguments of each line with this verb, in a block or alone."""
        block: list[str] = []
        for line in self.text.splitlines():
            words = [word for groups in _WORD.findall(line) if (word := "".join(groups))]
            if words[-1:] in (["("], [")"]):
                block = words[:1] if words[-1] == "(" else []
            elif words and (full := block + words)[0] == verb and full[1:]:
                yield full[1:]

    @property
    def module(self) -> str:
        return next(self.directives("module"), [""])[0]

    @property
    def requirements(self) -> dict[str, str]:
        return {words[0]: words[-1] for words in self.directives("require")}

    @property
    def least_minor(self) -> int:
        """Of the Go that it asks for."""
        lines = (words[0] for verb in ("go", "toolchain") for words in self.directives(verb))
        return max((int(found[1]) for line in lines if (found := re.search(r"1\.(\d+)", line))), default=0)

    def local_folders(self, folder: str) -> list[str]:
        """The other modules of the repository that it uses."""
        paths = [words[0] for words in self.directives("use")]
        paths += [words[-1] for words in self.directives("replace") if words[-1].startswith(".")]
        return [posixpath.normpath(posixpath.join(folder, path)) for path in paths]
