"""Scores a patch against a task folder, which is all that it needs."""

from pathlib import Path
from typing import Any

from .errors import BadInput, MachineFault
from .files import read_folder
from .sandbox import choose
from .sandbox.failures import BuildFailure
from .verifier import score
from .verifier.spec import BrokenTask


def grade(task: Path, patch: bytes, sandbox: str = "auto") -> tuple[dict[str, Any], bytes]:
    """The reward details and the tests' log. The built environment is cached for the next call."""
    environment = read_folder(task / "environment")
    needed = (
        "project/base.tar",
        "project/setup.sh",
        "dependencies/setup.sh",
        "conda/tools.json",
        "variables.json",
    )
    if missing := [name for name in needed if name not in environment]:
        raise BadInput(f"{task} lacks environment/{missing[0]}. Give one whole folder from results/tasks/.")
    try:
        details, run = score.grade(task / "tests", patch, choose(sandbox).open(environment))
    except BrokenTask as error:
        raise BadInput(str(error)) from error
    except BuildFailure as failure:
        raise MachineFault(f"The task's environment does not build here, at {failure}") from failure
    return details, run.log
