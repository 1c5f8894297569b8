"""Collects what the `candidates` step gives: the index, and each candidate's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from ..errors import BadInput, MachineFault, Rejection
from ..files import digest, to_json, update_file
from ..history.source import Source, repo_id
from ..paths import folder_of


class Entry(Protocol):
    @property
    def repo(self) -> str: ...
    @property
    def pr(self) -> int: ...


E = TypeVar("E", bound=Entry)


class Index:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.about = {name: settings["origin"][name] for name in ("kind", "name")}
        self.about |= {"malformed": [], "wanted": []}
        self.found: dict[str, Any] = {"repos": [], "candidates": [], "rejected": [], "failed": []}

    def to_json(self) -> dict[str, Any]:
        return self.found | {"reproduction": self.about}

    def choose(self, entries: dict[str, E]) -> dict[str, list[E]]:
        """By repository, those that `repos`, `prs` and `limit` ask for. The keys say where each stands."""
        repos = {Source(**fields).id for fields in self.settings["sources"]}
        chosen: dict[str, list[E]] = {}
        first: dict[tuple[str, int], str] = {}
        spelling: dict[str, str] = {}
        for place, entry in entries.items():
            name, prs = repo_id(entry.repo), self.settings["prs"]
            numbers = prs.get(name, []) if isinstance(prs, dict) else prs
            if spelling.setdefault(name, entry.repo) != entry.repo:
                self.about["malformed"].append(f"{place}, field `repo`: it has the ID of {spelling[name]}.")
            elif first.setdefault((name, entry.pr), place) != place:
                self.about["malformed"].append(f"{place}: it repeats {first[name, entry.pr]}.")
            elif (not repos or name in repos) and (not numbers or entry.pr in numbers):
                chosen.setdefault(entry.repo, []).append(entry)
        if isinstance(prs := self.settings["prs"], list):
            absent = set(prs) - {entry.pr for found in chosen.values() for entry in found}
            self.about["malformed"] += [
                f"`prs` names #{pr}, which it does not have." for pr in sorted(absent)
            ]
        if not chosen:
            why = "`repos` and `prs` match none of it." if entries else "It lists no usable task."
            raise BadInput(
                "\n".join(
                    [f"Nothing to reproduce in {self.about['name']}. {why}", *self.about["malformed"][:10]]
                )
            )
        return {repo: found[: self.settings["limit"]] for repo, found in chosen.items()}

    def add_repository(self, repo: str, url: str, head: str) -> None:
        self.found["repos"].append({"repo": repo, "url": url, "head": head, "read_from": "git"})

    @contextmanager
    def candidate(self, entry: Entry) -> Iterator[dict[str, Any]]:
        """Takes its JSON files by name. An error ends this candidate alone, and the next run tries again."""
        which = {"repo": entry.repo, "pr": entry.pr}
        placed = which | {"repo_id": repo_id(entry.repo)}
        self.about["wanted"].append(wanted := placed | {"is_candidate": False})
        files: dict[str, Any] = {}
        try:
            yield files
        except Rejection as rejection:
            self.found["rejected"].append(which | rejection.to_json())
        except (BadInput, MachineFault) as error:
            self.found["failed"].append(which | {"detail": str(error)})
        else:
            for name, content in files.items():
                update_file(folder_of(repo_id(entry.repo), entry.pr) / f"{name}.json", to_json(content))
            self.found["candidates"].append(placed)
            # So that the comparison is made again when only the published side has changed.
            wanted |= {"is_candidate": True, "published": digest({"": to_json(files["published"])})[:12]}

    def fail(self, entries: list[E], error: Exception) -> None:
        for entry in entries:
            with self.candidate(entry):
                raise error
