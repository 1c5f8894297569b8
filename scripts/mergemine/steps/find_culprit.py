"""Finds the earlier PRs that brought in the bug which one gated fix repairs, and writes the proof."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import sandbox
from ..errors import Rejection
from ..files import read_folder, read_json, remove_folder, write_folder
from ..paths import SANDBOX
from ..review.cases.bench import Bench
from ..review.cases.search import Search
from ..sandbox.failures import BuildFailure
from ..verifier.spec import Spec
from .common import change_in, run


def main(folder: Path, _: Any) -> dict[str, Any] | None:
    remove_folder(folder / "proof")
    lists, task = read_json(folder.parent / "gate.json"), folder.parent / "gated"
    if not lists.get("f2p"):
        return None
    change, git = change_in(folder.parent)
    environment, box = read_folder(task / "environment"), sandbox.named(read_json(SANDBOX))
    shipped = read_json(task / "environment/recipe.json")["source_paths"]
    try:
        bench = Bench(git, change, Spec.load(task / "tests"), box.open(environment), shipped)
    except BuildFailure as failure:
        raise Rejection("environment_failed", f"Its environment did not build again: {failure}") from failure
    bench.known.update(lists["f2p"], lists["p2p"])
    search, cases = Search(bench, lists["f2p"]), []
    try:
        for pull, proof in search.cases():
            write_folder(folder / "proof" / str(pull.number), proof.files)
            messages = [commit.message for commit in [pull.merged, *pull.commits[:100]]]
            facts = {name: value for name, value in asdict(proof).items() if name != "files"}
            cases.append({"pr": pull.number, "messages": messages, **facts})
    except Rejection as rejection:
        search.dead_ends.append(rejection)
    finally:
        box.discard(environment)
    return {
        "cases": cases,
        "runs": bench.runs,
        **({} if cases else {"rejected": search.dead_ends[0].to_json()}),
    }


if __name__ == "__main__":
    run(main)
