"""Clones each repository, lists its PRs, and writes the files of those that are worth a test run."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import ecosystems, example, filters
from ..errors import BadInput, MachineFault, Rejection
from ..files import read_json, to_json, update_file, write_file
from ..forges.access import Access
from ..forges.forge import Forge
from ..history.change import Change, list_edits
from ..history.duplicates import find_duplicates
from ..history.git import Git, Tree
from ..history.graph import Graph
from ..history.linked import with_forge_text
from ..history.listing import list_pulls
from ..history.pulls import Pull
from ..history.selection import change_of
from ..history.source import Source
from ..history.templates import Templates
from ..history.text import PullText
from ..paths import EXAMPLE, clone_of, folder_of
from .common import run

MOST_MESSAGES = 100


def main(_: Path, settings: dict[str, Any]) -> dict[str, Any]:
    if settings["is_example"]:
        example.generate(EXAMPLE)
    index: dict[str, Any] = {"repos": [], "candidates": [], "rejected": [], "failed": [], "titles": []}
    for chosen in settings["selection"]:
        source, access = Source(**chosen["source"]), Access(**chosen["access"])
        clone, problem = clone_of(source.id), ""
        listed = clone.with_name("listed.json")
        try:
            git, problem = source.update(clone, access)
            write_file(listed, to_json(_list(git, source, access, chosen["prs"], chosen["recipe"], settings)))
        except (BadInput, MachineFault) as error:
            # No verdict, and no reason to stop the other repositories. The next run tries again.
            problem = str(error)
        if problem:
            index["failed"].append({"repo": source.name, "pr": None, "detail": problem})
        # After a failure this is an earlier run's list, so that its tasks stay published.
        if listed.exists():
            for name, entries in read_json(listed).items():
                index[name] += entries
    return index


def _list(
    git: Git,
    source: Source,
    access: Access,
    numbers: list[int],
    recipe: dict[str, Any],
    settings: dict[str, Any],
) -> dict[str, Any]:
    graph = Graph(git, git.text("rev-parse", "HEAD"))
    cache = git.directory.with_name("forge")
    forge = Forge(access, source.name, graph.head, cache) if access.token_from else None
    listing = list_pulls(graph, forge, numbers, settings)
    pulls = {pull.number: pull for pull in listing.pulls}
    changes, verdicts = _changes(git, graph, listing.pulls if listing.chosen else [], recipe)
    verdicts |= find_duplicates(git, changes, [pulls[n] for n in listing.chosen if n in pulls])
    verdicts |= listing.rejected
    texts = {
        number: PullText([c.message for c in [pulls[number].merged, *pulls[number].commits[:MOST_MESSAGES]]])
        for number in listing.chosen
        if number not in verdicts
    }
    if forge:
        templates = Templates(git)
        texts = {
            number: templates.marked(text, pulls[number].base)
            for number, text in with_forge_text(texts, listing.records, forge).items()
        }
    # Every request is made by now, so a failed one leaves each PR's files as they were.
    for number, text in texts.items():
        try:
            filters.check(changes[number], text, git, settings)
            _write(source, access, number, changes[number], text)
        except Rejection as rejection:
            verdicts[number] = rejection
    about = {"repo": source.name, "url": source.url, "head": graph.head, "read_from": access.read_from}
    if access.advice and not settings["is_example"]:
        about["advice"] = access.advice
    return {
        "repos": [about],
        "titles": [[source.name, n, _title(pulls[n], texts.get(n))] for n in listing.chosen if n in pulls],
        "candidates": [
            {"repo": source.name, "repo_id": source.id, "pr": n} for n in texts if n not in verdicts
        ],
        "rejected": [
            {"repo": source.name, "pr": n, **verdicts[n].to_json()} for n in listing.chosen if n in verdicts
        ],
    }


def _title(pull: Pull, text: PullText | None) -> str:
    """For the report. A forge's merge commit has the title on its next line."""
    lines = [line for line in pull.merged.message.splitlines() if line.strip()] or [""]
    is_merge = lines[0].startswith(("Merge pull request #", "Merge branch '")) and len(lines) > 1
    return ((text and text.title) or lines[is_merge])[:200]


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


def _write(source: Source, access: Access, number: int, change: Change, text: PullText) -> None:
    # Two files, so that new words rerun no test.
    folder = folder_of(source.id, number)
    update_file(folder / "change.json", to_json(vars(change)))
    about = {
        "repo": source.name,
        "pr": number,
        "url": source.pull_url(number, access),
        "text": asdict(text),
    }
    update_file(folder / "pull.json", to_json(about))


if __name__ == "__main__":
    run(main)
