"""One adapter per test runner."""

import importlib
from abc import ABC, abstractmethod
from pathlib import Path

from ..results import Run
from ..spec import BrokenTask, Spec

# The name in a recipe, and the module whose `Adapter` serves it.
RUNNERS = {
    "pytest": "pytest",
    "unittest": "unittest",
    "jest": "jest",
    "vitest": "vitest",
    "mocha": "mocha",
    "node": "node_test",
    "go": "go",
    "maven": "maven",
    "junit-xml": "junit_xml",
    "cargo": "cargo",
}


class Runner(ABC):
    """Starts one run and reads its report. `canary` is the words of a name for the test that must fail."""

    def __init__(self, spec: Spec, canary: list[str]) -> None:
        self.spec = spec
        self.canary = canary

    def files(self) -> dict[str, bytes]:
        """Reporters and settings, to be put in the job folder."""
        return {}

    @abstractmethod
    def script(self) -> str:
        """Bash, run in the laid-out work tree. It writes a structured report to descriptor 3."""

    @abstractmethod
    def read(self, report: bytes, exit_code: int) -> Run:
        """The run as it would have been without the canary. The report may be cut short or forged."""


def own_modules(folder: str, *patterns: str) -> dict[str, bytes]:
    """Parts of this package as job files, to be imported from `folder` as `verifier`."""
    package = Path(__file__).parent.parent
    paths = (path for pattern in patterns for path in package.glob(pattern))
    return {f"{folder}/verifier/{path.relative_to(package)}": path.read_bytes() for path in paths}


def load(name: str) -> type[Runner]:
    if name not in RUNNERS:
        raise BrokenTask(f"This mergemine has no adapter for the test runner {name!r}. Upgrade mergemine.")
    adapter: type[Runner] = importlib.import_module(f"{__name__}.{RUNNERS[name]}").Adapter
    return adapter
