"""Clones each repository, lists its PRs, and writes the files of those that are worth a test run."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import ecosystems, example, filters
from ..errors import BadInput, MachineFault, Rejection
from ..files import to_json, update_file
from ..history.change import Change, list_edits
from ..history.duplicates import find_duplicates
from ..history.git import Git, Tree
from ..history.graph import Graph
from ..history.pulls import Pull, find_pulls
from ..history.selection import change_of, select
from ..history.source import Source
from ..history.text import PullText
from ..paths import EXAMPLE, clone_of, folder_of
from .common import run

MOST_MESSAGES = 100


def main(_: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if not settings["repos"]:
        example.generate(EXAMPLE)
    index: dict[str, Any] = {"repos": [], "candidates": [], "rejected": [], "failed": []}
    for chosen in settings["selection"]:
        source = Source(**chosen["source"])
        try:
            _add_repository(index, source, chosen["prs"], chosen["recipe"], settings)
        except (BadInput, MachineFault) as error:
            # No verdict, and no reason to stop the other repositories. The next run tries again.
            index["failed"].append({"repo": source.name, "pr": None, "detail": str(error)})
    return index


def _add_repository(
    index: dict[str, Any],
    source: Source,
    numbers: list[int],
    recipe: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    git, problem = source.update(clone_of(source.id))
    if problem:
        index["failed"].append({"repo": source.name, "pr": None, "detail": problem})
    graph = Graph(git, git.text("rev-parse", "HEAD"))
    pulls = find_pulls(graph)
    chosen = select(pulls, numbers, settings)
    changes, verdicts = _changes(git, graph, pulls if chosen else [], recipe)
    verdicts |= find_duplicates(git, changes, chosen)
    candidates, rejected = [], {}
    for pull in chosen:
        try:
            if pull.number in verdicts:
                raise verdicts[pull.number]
            text = PullText([commit.message for commit in [pull.merged, *pull.commits[:MOST_MESSAGES]]])
            filters.check(changes[pull.number], text, git, settings)
            _write(source, pull, changes[pull.number], text)
            candidates.append({"repo": source.name, "repo_id": source.id, "pr": pull.number})
        except Rejection as rejection:
            rejected[pull.number] = rejection
    for number in sorted(set(numbers) - {pull.number for pull in pulls}):
        rejected[number] = Rejection(
            "unknown_pr", f"No merge or squash commit in HEAD's history is #{number}."
        )
    index["repos"].append({"repo": source.name, "url": source.url, "head": graph.head, "read_from": "git"})
    index["candidates"] += candidates
    index["rejected"] += [{"repo": source.name, "pr": pr, **why.to_json()} for pr, why in rejected.items()]


def _changes(
    git: Git, graph: Graph, pulls: list[Pull], recipe: dict[str, Any]
) -> tuple[dict[int, Change], dict[int, Rejection]]:
    """Of every PR, chosen or not, so that what counts as a duplicate does not depend on the choice."""
    usual = ecosystems.language_of(list(Tree(git, graph.head).entries))
    changes, verdicts = {}, {}
    for pull, edits in zip(pulls, list_edits(git, [(p.base, p.merged.oid) for p in pulls]), strict=True):
        try:
            changes[pull.number] = change_of(pull, edits, git, recipe, usual)
        except Rejection as rejection:
            verdicts[pull.number] = rejection.with_traceback(None)
    return changes, verdicts


def _write(source: Source, pull: Pull, change: Change, text: PullText) -> None:
    # Two files, so that new words rerun no test.
    folder = folder_of(source.id, pull.number)
    update_file(folder / "change.json", to_json(vars(change)))
    about = {
        "repo": source.name,
        "pr": pull.number,
        "url": source.pull_url(pull.number),
        "text": asdict(text),
    }
    update_file(folder / "pull.json", to_json(about))


if __name__ == "__main__":
    run(main)
