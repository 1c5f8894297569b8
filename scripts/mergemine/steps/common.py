"""What every step shares: its arguments, and how it ends."""

import importlib
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from .. import ecosystems, sandbox
from ..errors import BadInput, MachineFault, Rejection
from ..files import locked, read_json, to_json, write_file
from ..history.change import Change
from ..history.git import Git
from ..paths import SANDBOX, WORK, clone_of
from ..usage import SUFFIX, Meter, end_with_parent


def run(step: Callable[[Path, dict[str, Any]], Any]) -> NoReturn:
    """`python -m STEP OUTPUT SETTINGS`. A rejection is written as the output; a fault fails the job."""
    output, settings = Path(sys.argv[1]), json.loads(sys.argv[2])
    end_with_parent()
    meter = Meter()
    try:
        # On a cluster, a job of a run that was killed may still be at work in this folder.
        folder = output.parent if WORK in output.parent.parent.parents else WORK
        with locked(WORK / f".{output.stem}" if folder == WORK else folder / ".lock"):
            try:
                result = step(output.parent, settings)
            except Rejection as rejection:
                result = {"rejected": rejection.to_json()}
            write_file(folder / (Path(sys.argv[0]).stem + SUFFIX), to_json(meter.read()))
            write_file(output, to_json(result))
    except (BadInput, MachineFault, OSError) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # Skips tearing the interpreter down, which is slow and which rattler's threads can crash.
    os._exit(0)


def import_parts(folder: Path) -> None:
    """Loads the language and the sandbox of a PR's steps. What is wrong here is for the step to report."""
    with suppress(Exception):
        sandbox.named(read_json(SANDBOX))
        language = ecosystems.load(read_json(folder / "change.json")["language"])
        importlib.import_module(f"{language.__module__}.interface")


def passed_on(path: Path) -> dict[str, Any]:
    """An earlier step's output. Its rejection becomes this step's."""
    result: dict[str, Any] = read_json(path)
    if "rejected" in result:
        raise Rejection(**result["rejected"])
    return result


def change_in(folder: Path) -> tuple[Change, Git]:
    return Change.from_json(read_json(folder / "change.json")), Git(clone_of(folder.parent.name))
