"""Spares the compiler the tests that will not run. Go makes no code for a function named `_`."""

import json
import re
from collections import Counter
from pathlib import Path

_TOKEN = re.compile(
    rb"""(?P<comment>//.*|/\*[\s\S]*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""
    rb"|^func (?P<test>Test(?!Main\b|[a-z])\w*)(?=\(\w+ \*testing\.T\))",
    re.MULTILINE,
)


def pruned(sources: list[bytes], selection: str) -> list[bytes]:
    """A package's test files, with each test renamed that is neither selected nor named elsewhere."""
    code = b"\n".join(_TOKEN.sub(lambda m: b" " if m["comment"] else m[0], text) for text in sources)
    # A test that starts its own binary may pick others by any pattern.
    if b"test.run" in code:
        return sources
    mentions, selected = Counter(re.findall(rb"\bTest\w*", code)), re.compile(selection.encode())

    def rename(token: re.Match[bytes]) -> bytes:
        name = token["test"]
        return b"func _" if name and mentions[name] == 1 and not selected.search(name) else token[0]

    return [_TOKEN.sub(rename, text) for text in sources]


def without_other_tests(package: str, selection: str, overlay: str, folder: str) -> str:
    """Writes an `-overlay` file that adds the pruned files to the given one, and gives its path."""
    document = json.loads(Path(overlay).read_bytes())
    paths = [path.absolute() for path in Path(package).glob("*_test.go") if path.is_file()]
    sources = [path.read_bytes() for path in paths]
    for path, old, new in zip(paths, sources, pruned(sources, selection), strict=True):
        if new != old:
            Path(folder, path.name).write_bytes(new)
            document["Replace"][str(path)] = f"{folder}/{path.name}"
    Path(folder, "overlay.json").write_text(json.dumps(document))
    return f"{folder}/overlay.json"
