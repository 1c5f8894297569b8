"""Has the judge weigh the findings of one review."""

from pathlib import Path
from typing import Any

from ..files import read_json
from ..model import Model
from ..review import layout
from ..review.commits import plain_git
from ..review.records import Findings, GoldenFinding, PullInfo
from ..review.scoring.judge import judge
from .common import run


def main(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if not (accepted := read_json(folder / layout.OUTCOME)["accepted"]):
        return {}
    pull = PullInfo(**read_json(layout.PULLS / f"{folder.name}.json"))
    golden = [GoldenFinding(**known) for known in read_json(layout.GOLDEN_COPIES / f"{pull.key}.json")]
    git = plain_git(Path(read_json(layout.SETUP)["clones"][pull.key]))
    model = Model(settings["judge"], settings["endpoint"])
    return judge(model, git, pull, golden, Findings(**accepted).findings).model_dump() | {
        "dollars": model.dollars
    }


if __name__ == "__main__":
    run(main)
