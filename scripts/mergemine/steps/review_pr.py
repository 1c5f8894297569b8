"""Has one agent review one PR, for one round."""

from pathlib import Path
from typing import Any

from ..files import read_json
from ..review import layout
from ..review.agents import Agent
from ..review.records import PullInfo
from ..review.runner.attempts import review
from .common import run


def main(folder: Path, _: dict[str, Any]) -> dict[str, Any]:
    pinned = read_json(layout.AGENTS / f"{folder.parent.parent.name}.json")
    pull = PullInfo(**read_json(layout.PULLS / f"{folder.name}.json"))
    return review(Agent(**pinned["agent"]), pinned["version"], pull, folder, read_json(layout.SETUP))


if __name__ == "__main__":
    run(main)
