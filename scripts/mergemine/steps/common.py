"""What every step shares: its arguments, and how it ends."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import BadInput, MachineFault, Rejection
from ..files import locked, read_json, to_json, write_file
from ..history.change import Change
from ..history.git import Git
from ..paths import WORK, clone_of


def run(step: Callable[[Path, dict[str, Any]], Any]) -> None:
    """`python -m STEP OUTPUT SETTINGS`. A rejection is written as the output; a fault fails the job."""
    output, settings = Path(sys.argv[1]), json.loads(sys.argv[2])
    try:
        # A job of a run that was killed may still be at work in this folder.
        has_own_folder = WORK in output.parent.parent.parents
        with locked(output.parent / ".lock" if has_own_folder else WORK / f".{output.stem}"):
            try:
                result = step(output.parent, settings)
            except Rejection as rejection:
                result = {"rejected": rejection.to_json()}
            write_file(output, to_json(result))
    except (BadInput, MachineFault, OSError) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # Skips tearing the interpreter down, which is slow and which rattler's threads can crash.
    os._exit(0)


def passed_on(path: Path) -> dict[str, Any]:
    """An earlier step's output. Its rejection becomes this step's."""
    result: dict[str, Any] = read_json(path)
    if "rejected" in result:
        raise Rejection(**result["rejected"])
    return result


def change_in(folder: Path) -> tuple[Change, Git]:
    return Change.from_json(read_json(folder / "change.json")), Git(clone_of(folder.parent.name))
