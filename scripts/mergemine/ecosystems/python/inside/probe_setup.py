"""Runs `setup.py` as Python 3.N would, with stand-ins for all that it imports, and prints its arguments."""

import json
import os
import runpy
import sys
from collections import namedtuple
from importlib.machinery import ModuleSpec
from typing import Any
from unittest.mock import MagicMock

KEPT = ("name", "python_requires", "install_requires", "setup_requires", "tests_require", "extras_require")
REPORT = os.fdopen(os.dup(1), "w")


def setup(**arguments: Any) -> None:
    kept = {name: arguments.get(name) for name in (*KEPT, "entry_points")}
    REPORT.write(json.dumps(kept, default=lambda value: sorted(map(str, value)) if value else None))
    REPORT.flush()
    os._exit(0)


class StandIns:
    """Finds any module that `setup.py` or the project asks for and that nothing else provides."""

    def find_spec(self, name: str, *_: Any) -> "ModuleSpec | None":
        frame: Any = sys._getframe(1)
        while frame.f_code.co_filename.startswith("<frozen"):
            frame = frame.f_back
        from_library = frame.f_code.co_filename.startswith(sys.base_prefix)
        return None if from_library else ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> Any:
        return MagicMock(
            setup=setup, __version__="99", __all__=["setup"], parse_requirements=lambda text: text
        )

    def exec_module(self, module: Any) -> None:
        pass


def main() -> None:
    os.dup2(2, 1)
    version = namedtuple("version", "major minor micro releaselevel serial")
    sys.version_info = version(3, int(sys.argv[1]), 9, "final", 0)  # type: ignore[assignment]
    sys.meta_path.append(StandIns())
    sys.path.insert(0, "")
    sys.argv = ["setup.py", "egg_info"]
    runpy.run_path("setup.py", run_name="__main__")


if __name__ == "__main__":
    main()
