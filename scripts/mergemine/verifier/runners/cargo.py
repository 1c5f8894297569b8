"""`cargo test`. A unit is a crate, named by its root file, or a library's doc tests."""

import json
import os

from ..inside.cargo.canaries import canary_names
from ..layout import JOB, PYTHON
from ..results import PASSED, Run
from ..spec import Spec
from . import Runner, own_modules
from .events import read_events

_MAIN = b"from verifier.inside.cargo.main import main\n\nmain()\n"


class Adapter(Runner):
    def __init__(self, spec: Spec, canary: list[str]) -> None:
        super().__init__(spec, canary)
        self.token = os.urandom(8).hex()

    def files(self) -> dict[str, bytes]:
        units = self.spec.settings["units"]
        job = {
            **self.spec.settings,
            "units": {name: units[name] for name in self.spec.targets if name in units},
            "deselect": self.spec.deselect,
            "protected": self.spec.protected,
            "bare": not self.spec.hidden,
            "canary": self.canary,
            "token": self.token,
        }
        return {
            **own_modules("cargo", "globs.py", "layout.py", "inside/cargo/*.py"),
            "cargo/__main__.py": _MAIN,
            "cargo/job.json": json.dumps(job).encode(),
        }

    def script(self) -> str:
        return f"exec {PYTHON} {JOB}/cargo"

    def read(self, report: bytes, exit_code: int) -> Run:
        names, guarded = canary_names(self.canary), set()

        def is_canary(test: str) -> bool:
            module, _, name = test.rpartition("::")
            if name in names:
                guarded.add(module)
            return name in names

        run = read_events(report, self.token, exit_code, is_canary)
        # A test with no canary in or above its module is none of ours: the submission's macros made it.
        for test, unit in list(run.units.items()):
            parts = test.split("::")
            above = ("::".join(parts[:depth]) for depth in range(1, len(parts)))
            is_doc = self.spec.settings["units"].get(unit, {}).get("kind") == "doc"
            if run.statuses[test] == PASSED and not is_doc and guarded.isdisjoint(above):
                del run.statuses[test], run.units[test]
        return run
