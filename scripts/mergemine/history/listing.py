"""The pull requests that the settings ask for: those that git shows, and with a forge, those that it adds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..errors import Rejection
from ..forges.forge import Forge
from ..forges.records import Merged
from .graph import Commit, Graph
from .landing import copy_of_head, landing_of, needs_commits, place, time_of
from .pulls import Pull, find_pulls, mark_syncs, newest_first
from .selection import day_of, in_period, select


@dataclass
class Listing:
    # Newest first, and not only the chosen, so that syncs and duplicates are known whatever is chosen.
    pulls: list[Pull]
    chosen: list[int]
    rejected: dict[int, Rejection] = field(default_factory=dict)
    records: dict[int, Merged] = field(default_factory=dict)


def list_pulls(graph: Graph, forge: Forge | None, numbers: list[int], settings: dict[str, Any]) -> Listing:
    pulls = find_pulls(graph)
    if forge:
        listing = _WithForge(graph, pulls, forge).listing(numbers, settings)
    else:
        listing = Listing(pulls, select({pull.number: pull.time for pull in pulls}, numbers, settings))
    unknown = "The forge has no merged PR of that number, and no" if forge else "No"
    for number in sorted(set(numbers) - {pull.number for pull in listing.pulls} - set(listing.records)):
        detail = f"{unknown} merge or squash commit in HEAD's history is #{number}."
        listing.rejected[number] = Rejection("unknown_pr", detail)
        listing.chosen.append(number)
    return listing


class _WithForge:
    def __init__(self, graph: Graph, pulls: list[Pull], forge: Forge) -> None:
        self.graph, self.forge = graph, forge
        self.from_git = {pull.number: pull for pull in pulls}
        self.claimed = {pull.merged.oid: pull.number for pull in pulls}
        self.records: dict[int, Merged] = {}
        self.placed: dict[int, Pull] = {}
        self.rejected: dict[int, Rejection] = {}

    def listing(self, numbers: list[int], settings: dict[str, Any]) -> Listing:
        def is_enough(records: Iterable[Merged], complete_after: int) -> bool:
            if day_of(complete_after) < (settings["since"] or ""):
                return True
            times = (time_of(record, self._landing(record)) for record in records)
            sure = (time > complete_after and in_period(time, settings) for time in times)
            return bool(settings["limit"]) and sum(sure) >= settings["limit"]

        self._add(self.forge.named_pulls(numbers) if numbers else self.forge.listing(is_enough))
        asked, settled = set(numbers), set[int]()
        # What the forge says of a chosen number can move it or void it, which frees a place under `limit`.
        while not settled.issuperset(chosen := select(self._times(), numbers, settings)):
            if unasked := [n for n in chosen if n not in self.records and n not in asked]:
                asked.update(unasked)
                self._add(self.forge.pulls(unasked))
            else:
                self._place([self.records[n] for n in chosen if n in self.records and n not in settled])
                settled.update(chosen)
        for number in chosen:
            if settings["skip_drafts"] and number in self.records and self.records[number]["draft"]:
                self.rejected[number] = Rejection("draft", "It is marked as a draft, and skip_drafts is on.")
        pulls = mark_syncs(self.graph, newest_first((self.from_git | self.placed).values()))
        return Listing(pulls, chosen, self.rejected, self.records)

    def _landing(self, record: Merged) -> Commit | None:
        return landing_of(self.graph, record, self.from_git.get(record["number"]))

    def _add(self, records: dict[int, Merged]) -> None:
        for number, record in records.items():
            # Otherwise git's PR of this number is some other one, and keeps its own words.
            if self._landing(record) or number not in self.from_git:
                self.records[number] = record

    def _times(self) -> dict[int, int]:
        """Of every PR, newest first."""
        order = {number: (pull.time, -pull.merged.rank) for number, pull in self.from_git.items()}
        for number, record in self.records.items():
            landing = self._landing(record)
            order[number] = (time_of(record, landing), -landing.rank if landing else 0)
        return {
            number: order[number][0] for number in sorted(order, key=lambda n: (order[n], n), reverse=True)
        }

    def _traced(self, record: Merged) -> Merged:
        """With the landing that history has, where the forge names only a head that history lacks."""
        if record["landing"] != record["head"] or self._landing(record):
            return record
        details = self.forge.details([record["number"]]).get(record["number"])
        copy = copy_of_head(self.graph, record, details)
        return {**record, "landing": copy.oid} if copy else record

    def _place(self, records: list[Merged]) -> None:
        landed = []
        for record in map(self._traced, records):
            if landing := self._landing(record):
                landed.append((record, landing))
            else:
                detail = f"It was merged into {record['branch']!r}, and HEAD's history lacks its commit."
                self.rejected[record["number"]] = Rejection("not_in_history", detail)
        details = self.forge.details(
            r["number"] for r, landing in landed if needs_commits(self.graph, r, landing)
        )
        inner = set()
        for record, landing in landed:
            number = record["number"]
            try:
                pull = self.placed[number] = place(self.graph, record, landing, details.get(number))
            except Rejection as rejection:
                self.rejected[number] = rejection.with_traceback(None)
                continue
            own = [pull.merged] if pull.merged.parents[1:] else [pull.merged, *pull.commits]
            inner |= {self.claimed.get(commit.oid, number) for commit in own} - {number}
        # A rebased commit's `(#N)` looks like a squash to git, though it may name an issue.
        for number in inner - set(self.forge.pulls(sorted(inner))):
            self.from_git.pop(number, None)
