"""Scores a patch against a task folder, which is all that it needs."""

import re
import time
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import BadInput, MachineFault
from ..files import read_folder
from ..sandbox import choose
from ..sandbox.failures import BuildFailure
from ..verifier import score
from ..verifier.spec import BrokenTask

# Seconds before each further try.
_PAUSES = (0.5, 2)
_NEEDED = (
    "project/base.tar",
    "project/setup.sh",
    "dependencies/setup.sh",
    "conda/tools.json",
    "variables.json",
)
_chosen = cache(choose)


def grade(task: Path | str, patch: bytes | str, sandbox: str = "auto") -> dict[str, Any]:
    """The reward details of a patch. Any number of threads and processes may call it at once.

    It raises BadInput for a folder that is no task, and MachineFault when three tries gave no verdict.
    """
    return grade_with_log(task, patch, sandbox)[0]


def grade_with_log(
    task: Path | str, patch: bytes | str, sandbox: str = "auto"
) -> tuple[dict[str, Any], bytes]:
    """The same, with the tests' output."""
    text = encoded(patch) if isinstance(patch, str) else patch
    for pause in _PAUSES:
        try:
            return _once(Path(task), text, sandbox)
        except MachineFault:
            time.sleep(pause)
    return _once(Path(task), text, sandbox)


def encoded(patch: str) -> bytes:
    """Some surrogates stand for bytes that are not UTF-8. The others are what a model left of a character."""
    return re.sub(r"[\ud800-\udc7f\udd00-\udfff]", "?", patch).encode(errors="surrogateescape")


def _once(task: Path, patch: bytes, sandbox: str) -> tuple[dict[str, Any], bytes]:
    try:
        environment = read_folder(task / "environment")
        if missing := [name for name in _NEEDED if name not in environment]:
            raise BadInput(
                f"{task} lacks environment/{missing[0]}. Give one whole folder from results/tasks/."
            )
        details, run = score.grade(task / "tests", patch, _chosen(sandbox).open(environment))
    except BrokenTask as error:
        raise BadInput(str(error)) from error
    except BuildFailure as failure:
        raise MachineFault(f"The task's environment does not build here, at {failure}") from failure
    except OSError as error:
        raise MachineFault(f"{error}. Check the disk, and try again.") from error
    return details, run.log
