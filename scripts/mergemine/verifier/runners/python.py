"""What the pytest and unittest adapters share: a reporter that runs on the project's Python."""

import json
import os
from pathlib import Path

from ..layout import DEPENDENCIES, JOB
from ..results import TEST_LIMIT, Run
from ..spec import Spec
from . import Runner
from .events import read_events

_INSIDE = Path(__file__).parent.parent / "inside"
# multiprocessing runs the main script again in each process that it spawns.
_MAIN = b'if __name__ == "__main__":\n    __import__("mergemine_reporter").main()\n'


class PythonRunner(Runner):
    reporter: str

    def __init__(self, spec: Spec, canary: list[str]) -> None:
        super().__init__(spec, canary)
        self.token = os.urandom(8).hex()
        self.canary_name = "_".join(["test", *canary])

    def files(self) -> dict[str, bytes]:
        job = {
            **self.spec.settings,
            "targets": self.spec.targets,
            "deselect": self.spec.deselect,
            "hidden": [file.path for file in self.spec.hidden],
            "dependencies": DEPENDENCIES,
            "canary": self.canary_name,
            "most_tests": TEST_LIMIT,
            "token": self.token,
        }
        return {
            "python/main.py": _MAIN,
            "python/mergemine_reporter.py": (_INSIDE / self.reporter).read_bytes(),
            "python/mergemine_channel.py": (_INSIDE / "mergemine_channel.py").read_bytes(),
            "python/job.json": json.dumps(job).encode(),
        }

    def script(self) -> str:
        # As a script, so that the work tree does not come first on the import path.
        return f"exec python {JOB}/python/main.py"

    def read(self, report: bytes, exit_code: int) -> Run:
        return read_events(report, self.token, exit_code, lambda test: test.endswith(self.canary_name))
