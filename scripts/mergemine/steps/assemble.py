"""Adds the instruction and task.toml to a gated task. It runs no test."""

from pathlib import Path
from typing import Any

from .. import ecosystems
from ..files import digest, link_folder, read_folder, read_json, remove_folder, write_file
from ..filters import check_words
from ..history.git import Tree
from ..history.text import PullText
from ..paths import HOSTS
from ..task.egress import compose_files
from ..task.gather import gather_evidence
from ..task.harbor_config import calibration, task_toml
from ..task.instruction import Instruction, write_instruction
from ..verifier.spec import Spec
from .common import change_in, passed_on, run


def main(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    gated, task = folder / "gated", folder / "task"
    remove_folder(task)
    lists = passed_on(folder / "gate.json")
    change, git = change_in(folder)
    pull, spec = read_json(folder / "pull.json"), Spec.load(gated / "tests")
    if "pinned_instruction" in pull:
        instruction = Instruction(**pull["pinned_instruction"])
    else:
        base = Tree(git, change.base)
        evidence = gather_evidence(change, base, gated, spec.targets, lists["f2p"], lists["p2p"])
        needs = ecosystems.load(change.language).needs(evidence)
        instruction = write_instruction(PullText.from_json(pull["text"]), evidence, needs)
    check_words(instruction.words, max(1, settings["min_problem_statement_words"]))
    facts = {
        "id": f"{folder.parent.name}-{pull['pr']}",
        "repo": pull["repo"],
        "pr": pull["pr"],
        "url": pull["url"],
        "language": change.language,
        "base": change.base,
        "merged": change.merged,
        "merged_at": change.merged_at,
        "environment": read_json(folder / "lists.json")["environment"],
        "calibration": calibration(change, git, lists["f2p"], lists["p2p"]),
        "instruction": {name: value for name, value in vars(instruction).items() if name != "markdown"},
        "flaky": lists["flaky"],
    }
    blackhole = settings["egress"] == "blackhole"
    added = {
        "instruction.md": instruction.markdown.encode(errors="replace"),
        "task.toml": task_toml(facts, lists["f2p"], lists["p2p"], spec.timeout, blackhole=blackhole),
        **(compose_files(read_json(HOSTS)) if blackhole else {}),
    }
    link_folder(gated, task)
    for name, content in added.items():
        write_file(task / name, content)
    return {**facts, "digest": f"sha256:{digest(read_folder(task))}"}


if __name__ == "__main__":
    run(main)
