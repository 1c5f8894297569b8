"""Works out the hosts that `egress=blackhole` blocks."""

from pathlib import Path
from typing import Any

from .. import sandbox
from ..bootstrap.workshop import Workshop
from ..files import read_json
from ..paths import ENVS, SANDBOX
from ..task.egress import default_hosts
from .common import run


def main(_: Path, settings: dict[str, Any]) -> list[str]:
    workshop = Workshop(sandbox.named(read_json(SANDBOX)), settings["base_image"], ENVS)
    return sorted(set(settings["blackhole_hosts"] or default_hosts(workshop, settings["forge_urls"])))


if __name__ == "__main__":
    run(main)
