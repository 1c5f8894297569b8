"""Go's testing package. Test IDs are `import/path::TestName/subtest`, and units are package folders."""

import json
import os
from pathlib import Path

from ..layout import JOB, PYTHON
from ..results import Run
from ..spec import Spec
from . import Runner
from .go_report import read_report

_INSIDE = Path(__file__).parent.parent / "inside"
# In each fresh home folder, `go` would start a second process to sum up its counters.
NO_TELEMETRY = "mkdir -p ~/.config/go/telemetry; echo off >~/.config/go/telemetry/mode\n"


def reporter_files() -> dict[str, bytes]:
    return {name: (_INSIDE / name).read_bytes() for name in ("go_overlay.py", "go_reporter.go")}


class Adapter(Runner):
    def __init__(self, spec: Spec, canary: list[str]) -> None:
        super().__init__(spec, canary)
        self.token = os.urandom(8).hex()
        self.canary_name = "".join(word.title() for word in ["test", *canary])
        self.packages = [{"unit": unit, **spec.settings["packages"][unit]} for unit in spec.targets]

    def files(self) -> dict[str, bytes]:
        deselected = [test.partition("::") for test in self.spec.deselect]
        packages = [
            {**package, "deselect": [name for path, _, name in deselected if path == package["import_path"]]}
            for package in self.packages
        ]
        job = {**self.spec.settings, "packages": packages, "token": self.token, "canary": self.canary_name}
        return {
            **{f"go/{name}": content for name, content in reporter_files().items()},
            "go/__main__.py": (_INSIDE / "go_driver.py").read_bytes(),
            "go/go_pruning.py": (_INSIDE / "go_pruning.py").read_bytes(),
            "go/job.json": json.dumps(job).encode(),
        }

    def script(self) -> str:
        return f"{NO_TELEMETRY}exec {PYTHON} {JOB}/go"

    def read(self, report: bytes, exit_code: int) -> Run:
        packages = {str(n): (each["unit"], each["import_path"]) for n, each in enumerate(self.packages)}
        return read_report(report, self.token, exit_code, packages, self.canary_name)
