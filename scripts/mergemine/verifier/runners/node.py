"""What the adapters for Node's runners share. Units are test files, and IDs are `file::suite > title`."""

import json
import os
from pathlib import Path
from typing import ClassVar

from ..layout import DEPENDENCIES, JOB, PYTHON
from ..results import Run
from ..spec import Spec
from . import Runner
from .events import read_events

# The repository's manifests, with their `node_modules` beside them.
INSTALLED = f"{DEPENDENCIES}/installed"
REPORTERS = f"{JOB}/node/node_modules/reporters"
# What a package.json can tell a runner or a compiler. With `name`, a package stands in for another.
PACKAGE_KEYS = ["name", "jest", "mocha", "babel", "postcss"]
_INSIDE = Path(__file__).parent.parent / "inside"


class NodeRunner(Runner):
    # The npm package that holds the runner, and the start of our reporters' file names.
    package: str
    prefix: str
    env: ClassVar[dict[str, str]] = {}
    one_by_one = False

    def __init__(self, spec: Spec, canary: list[str]) -> None:
        super().__init__(spec, canary)
        self.token = os.urandom(8).hex()
        self.title = " ".join(canary)

    def arguments(self, own: list[str]) -> list[str]:
        """The command line before the test files, given the project's own arguments."""
        raise NotImplementedError

    def files(self) -> dict[str, bytes]:
        settings = self.spec.settings
        job = {
            **settings,
            "arguments": self.arguments(settings["arguments"]),
            "env": settings["env"] | self.env,
            "package": self.package,
            "one_by_one": self.one_by_one,
            "package_keys": PACKAGE_KEYS,
            "installed": INSTALLED,
            "targets": self.spec.targets,
            "hidden": [file.path for file in self.spec.hidden],
            "deselect": self.spec.deselect,
            "canary": self.title,
            "token": self.token,
        }
        if not self.spec.hidden and not self.spec.delete:
            # The merged commit's settings may name set-up files that the bare base lacks.
            job |= {"package_keys": [], "packages": {}}
            job["arguments"] = self.arguments(settings.get("base_arguments", settings["arguments"]))
        return {
            "node/main.py": (_INSIDE / "node_launch.py").read_bytes(),
            "node/job.json": json.dumps(job).encode(),
            **{
                f"{REPORTERS.removeprefix(f'{JOB}/')}/{path.name}": path.read_bytes()
                for path in sorted((_INSIDE / "node").iterdir())
                if path.name.startswith((self.prefix, "channel", "canary"))
            },
        }

    def script(self) -> str:
        return f"exec {PYTHON} {JOB}/node/main.py"

    def read(self, report: bytes, exit_code: int) -> Run:
        token = self.token.encode()
        # Each process ends its own report, and only the launcher knows when all have.
        events = report.replace(token + b' ["end"]', b"").replace(
            token + b' ["finished"]', token + b' ["end"]'
        )
        starts = b"".join(b"%s %s\n" % (token, event) for event in _unfinished(report))
        return read_events(starts + events, self.token, exit_code, lambda test: test.endswith(self.title))


def _unfinished(report: bytes) -> list[bytes]:
    """The start events of the tests that were not seen to stop."""
    running: dict[bytes, None] = {}
    for line in report.split(b"\n"):
        if line.startswith(b'progress ["start",'):
            running[line.removeprefix(b"progress ")] = None
        elif line.startswith(b'progress ["stop",'):
            running.pop(line.replace(b'progress ["stop"', b'["start"', 1), None)
    return list(running)
