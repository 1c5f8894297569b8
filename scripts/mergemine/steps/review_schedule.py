"""Lists every review to do. An agent that failed its first PR with a host refused gets no more."""

from pathlib import Path
from typing import Any

from ..files import read_json
from ..review import layout
from .common import run


def main(_folder: Path, _settings: dict[str, Any]) -> dict[str, Any]:
    setup = read_json(layout.SETUP)
    jobs, stopped = [], []
    for name in setup["agents"]:
        own = [(name, round_, key) for round_ in range(1, setup["rounds"] + 1) for key in setup["keys"]]
        first = read_json(layout.run_folder(*own[0]) / layout.OUTCOME)
        if not first["accepted"] and any(attempt["refused_hosts"] for attempt in first["attempts"]):
            stopped.append(name)
        jobs += own[:1] if name in stopped else own
    return {"jobs": jobs, "stopped": stopped}


if __name__ == "__main__":
    run(main)
