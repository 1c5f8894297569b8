"""Finds a PR's environment, runs its tests with and without the fix, and derives the lists."""

import re
from pathlib import Path
from typing import Any

from .. import sandbox
from ..bootstrap.attempt import Attempt, try_recipe
from ..bootstrap.pinned import restore
from ..bootstrap.repair import report
from ..bootstrap.search import repair, search
from ..bootstrap.subject import Subject
from ..bootstrap.workshop import Workshop
from ..errors import Rejection
from ..files import read_json, remove_folder, to_json, under, write_file, write_folder
from ..oracle.lists import without_regressions
from ..paths import ENVS, SANDBOX
from ..task.shipped import solution_files
from .common import change_in, run

_STAGES = {
    "resolve": ("unresolvable_dependencies", "Its dependencies cannot be resolved"),
    "dependencies": ("environment_failed", "Its dependencies do not install"),
    "project": ("environment_failed", "The project does not install"),
}


def main(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    change, git = change_in(folder)
    workshop = Workshop(sandbox.named(read_json(SANDBOX)), settings["base_image"], ENVS)
    timeout = settings["validation_timeout_sec"]
    subject = Subject(git, change, workshop, settings["recipe"], settings["whole_suite_p2p"], timeout)
    _clear(folder)
    change.check_supported(subject.merged)
    change.check_parts(git, subject.gold)
    pinned = restore(subject, read_json(folder / "pinned.json")) if settings["pinned"] else None
    attempts = [try_recipe(subject, *pinned)] if pinned else search(subject)
    found: dict[str, Any] = {}
    if not pinned and not attempts[0].usable:
        attempts, found["repair"] = repair(folder, subject, attempts)
    best, *others = attempts
    _write_logs(folder, best, others)
    found["environment_works"] = best.works
    try:
        found |= _derive(folder, subject, best, found.get("repair", {}))
    except Rejection as rejection:
        found["rejected"] = rejection.to_json()
    finally:
        # The gate uses the built project next, if there is anything to gate.
        if best.environment and not found.get("lists", {}).get("f2p"):
            workshop.sandbox.discard(best.environment)
    return found


def _derive(folder: Path, subject: Subject, attempt: Attempt, repair: dict[str, Any]) -> dict[str, Any]:
    if not attempt.spec or not attempt.usable:
        raise _no_environment(folder, attempt, report.advice(repair))
    launcher = subject.workshop.sandbox.open(attempt.environment)
    spec, pre, lists = attempt.spec, attempt.pre, attempt.lists
    write_file(folder / "pre.log", pre.log)
    if pre.error:
        raise Rejection("tests_did_not_finish", f"Before the fix, {pre.error}. See {folder}/pre.log.")
    lists = without_regressions(lists, spec, subject.gold, pre, attempt.run, launcher)
    # The gate makes the archive again, so that a PR which ends here does not keep one.
    environment = {name: data for name, data in attempt.environment.items() if name != "project/base.tar"}
    parts = {"environment": environment, "solution": solution_files(subject.gold), "tests": spec.to_files()}
    write_folder(
        folder / "draft", {k: v for part, files in parts.items() for k, v in under(part, files).items()}
    )
    write_file(folder / "decided.json", to_json(attempt.decided))
    name = subject.workshop.keep(folder.parent.name, attempt.recipe, attempt.environment)
    return {"lists": vars(lists), "unfinished": spec.deselect, "environment": name}


def _no_environment(folder: Path, attempt: Attempt, of_model: str) -> Rejection:
    advice = f"See {folder}/post.log. To override its recipe, edit {folder}/recipe.yaml into config.yaml."
    write_file(folder / "recipe.yaml", _recipe_text(read_json(folder / "pull.json")["repo"], attempt))
    last_lines = "\n".join(attempt.log.strip().splitlines()[-8:])
    # A runner's own clock would make the same rejection read differently each time.
    last_lines = re.sub(r" in \d+\.\d+(?:s| seconds)\b", "", last_lines)[-1200:]
    if attempt.stage in _STAGES:
        reason, what = _STAGES[attempt.stage]
    elif attempt.run.error:
        reason, what = "tests_did_not_finish", f"With the fix, {attempt.run.error}"
    elif attempt.spec and attempt.spec.deselect and not attempt.run.failed:
        reason, what = "tests_did_not_finish", f"With the fix, {attempt.spec.deselect[0]} hangs or crashes"
    else:
        reason, what = "environment_failed", "With the fix, no test that the PR adds or changes passes"
    return Rejection(reason, f"{what}. {advice} {of_model}\n{last_lines}")


def _recipe_text(repo: str, attempt: Attempt) -> bytes:
    import yaml

    fields = {name: value for name, value in vars(attempt.recipe).items() if value}
    return yaml.safe_dump({"recipes": {repo: fields}}, sort_keys=False).encode()


def _write_logs(folder: Path, best: Attempt, others: list[Attempt]) -> None:
    write_file(folder / "post.log", best.log.encode(errors="replace"))
    if others:
        entries = (
            to_json(vars(other.recipe)) + other.log[-20000:].encode(errors="replace") for other in others
        )
        write_file(folder / "other_recipes.log", b"\n\n".join(entries))


def _clear(folder: Path) -> None:
    for name in ("pre.log", "post.log", "other_recipes.log", "recipe.yaml"):
        (folder / name).unlink(missing_ok=True)
    remove_folder(folder / "draft")


if __name__ == "__main__":
    run(main)
