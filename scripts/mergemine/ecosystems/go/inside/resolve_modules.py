"""Completes a go.mod with each module's last release by a day: `python resolve_modules.py DAY`.

It is for projects from before modules. imports.txt lists what they import.
"""

import json
import subprocess
import sys
from bisect import bisect_right
from pathlib import Path
from typing import Any

MOST_ROUNDS = 8


def go(*arguments: str) -> str:
    done = subprocess.run(["go", *arguments], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def about(*arguments: str) -> Any:
    return json.loads(go("list", "-m", "-json", *arguments))


def requirements() -> dict[str, str]:
    return {each["Path"]: each["Version"] for each in json.loads(go("mod", "edit", "-json"))["Require"] or []}


def as_of(day: str, module: str, latest: str) -> str:
    """The first release, if none is that old. A module with no releases has only its latest commit."""
    releases = about("-versions", f"{module}@{latest}").get("Versions") or [latest]
    count = bisect_right(releases, day, key=lambda version: about(f"{module}@{version}")["Time"][:10])
    return str(releases[max(count - 1, 0)])


def main(day: str) -> None:
    manifest, imports = Path("go.mod"), Path("imports.txt").read_text().split()
    for _ in range(MOST_ROUNDS):
        text, pinned = manifest.read_text(), requirements()
        Path("go.sum").write_text("")
        # Go adds the latest version of each module that is missing.
        errors = go("list", "-deps", "-e", "-f", "{{with .Error}}{{.}}{{end}}", *imports)
        if not (added := {m: version for m, version in requirements().items() if m not in pinned}):
            break
        manifest.write_text(text)
        dated = [f"-require={module}@{as_of(day, module, latest)}" for module, latest in added.items()]
        go("mod", "edit", *dated)
    if "://" in errors:
        sys.exit(errors)
    print(json.dumps({name: Path(name).read_text() for name in ("go.mod", "go.sum")}))


if __name__ == "__main__":
    main(sys.argv[1])
