"""Builds a task's environment, searches it for the fix, and proves its reward."""

from pathlib import Path
from typing import Any

from .. import sandbox
from ..errors import Rejection
from ..files import read_folder, read_json, remove_folder, under, within, write_folder
from ..history.archive import archive
from ..history.git import Tree
from ..oracle.gate import hand_over, prove
from ..oracle.lists import Lists, check_not_renamed
from ..paths import SANDBOX
from ..sandbox.failures import BuildFailure
from ..task.gather import gather_evidence
from ..task.leaks import after_leak_scan
from ..verifier.spec import Spec
from .common import change_in, passed_on, run


def main(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    task = folder / "gated"
    remove_folder(task)
    derived = passed_on(folder / "lists.json")
    lists = Lists(**derived["lists"])
    least = settings["min_fail_to_pass"] if lists.f2p or settings["require_fail_to_pass"] else 0
    if least and not lists.f2p:
        ended = (
            f" {derived['unfinished'][0]} hangs or crashes, so it was left out."
            if derived["unfinished"]
            else ""
        )
        reason = "tests_did_not_finish" if ended else "no_fail_to_pass"
        raise Rejection(reason, f"No test fails before the fix and passes after it.{ended}")
    change, git = change_in(folder)
    draft = read_folder(folder / "draft")
    base = Tree(git, change.base)
    environment = {**within(draft, "environment"), "project/base.tar": archive(base)}
    solution = within(draft, "solution")
    box = sandbox.named(read_json(SANDBOX))
    try:
        check_not_renamed(lists)
        if len(lists.f2p) < least:
            raise Rejection(
                "too_few_fail_to_pass", f"It has {len(lists.f2p)}, and min_fail_to_pass is {least}."
            )
        write_folder(task, under("environment", environment) | under("solution", solution))
        launcher = box.open(environment)
        evidence = gather_evidence(change, base, task)
        gold = hand_over(environment, solution, after_leak_scan(evidence, launcher))
        spec = Spec.load(folder / "draft/tests")
        published = read_json(folder / "published.json")["p2p"] if settings["pinned"] else []
        repeats = settings["gate_repeats"]
        return vars(prove(task / "tests", spec, lists, gold, launcher, repeats, least, published))
    except (BuildFailure, Rejection) as error:
        remove_folder(task)
        if isinstance(error, BuildFailure):
            raise Rejection("gate_failed", f"Its environment did not build again: {error}") from error
        raise
    finally:
        box.discard(environment)


if __name__ == "__main__":
    run(main)
