"""One repository on its forge. Every reply is saved as it comes, and nothing is asked twice."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from ..files import digest, read_json, to_json, write_file
from .access import Access
from .client import Client
from .github import GitHub
from .gitlab import GitLab
from .records import Details, IssueHistory, Merged, Page, Reader

_READERS: dict[str, Callable[[Client], Reader]] = {"github": GitHub, "gitlab": GitLab}
# Goes up when records.py changes shape.
_FORMAT = 1


class Shelf:
    """Answers by number, one file to a reply. None says that the forge has no such thing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        files = sorted(folder.glob("[0-9]*.json"))
        self._last = int(files[-1].stem) if files else 0
        self.items: dict[int, Any] = {int(n): item for file in files for n, item in read_json(file).items()}

    def add(self, answers: dict[int, Any]) -> None:
        if new := {n: item for n, item in answers.items() if n not in self.items or self.items[n] != item}:
            self._last += 1
            write_file(self.folder / f"{self._last:08}.json", to_json(new))
            self.items |= new


class Forge:
    def __init__(self, access: Access, repo: str, head: str, cache: Path) -> None:
        """`head` is where the repository is now: while it stays there, no PR can have joined its history."""
        self.access, self.repo, self.head = access, repo, head
        self.folder = cache / digest({"of": f"{_FORMAT} {access.api} {repo}".encode()})[:16]
        self._pulls, self._details, self._issues = (
            Shelf(self.folder / name) for name in ("pulls", "details", "issues")
        )

    def listing(self, is_enough: Callable[[Iterable[Merged], int], bool]) -> dict[int, Merged]:
        """Merged PRs. `is_enough` is given those in hand, and a time after which none is missing.

        Neither forge lists by merge time on every version. But a merge is an update, so in a listing by
        update, no PR still to come was merged after the last one seen was updated.
        """
        state = self._load("listing")
        if not state:
            page = self._page("")
            updates = [pull["updated"] for pull in page.pulls] or [0]
            state = {"head": self.head, "newest": max(updates), "oldest": min(updates), "next": page.next}
            self._save("listing", state)
        while state["next"] and not is_enough(filter(None, self._pulls.items.values()), state["oldest"]):
            page = self._page(state["next"])
            oldest = min([state["oldest"], *(pull["updated"] for pull in page.pulls)])
            # A PR that was updated meanwhile has jumped to the pages already read, so the top is read again.
            state |= {"head": "", "oldest": oldest, "next": page.next}
            self._save("listing", state)
        while state["head"] != self.head:
            self._catch_up(state)
        return {number: pull for number, pull in self._pulls.items.items() if pull}

    def pulls(self, numbers: Iterable[int]) -> dict[int, Merged]:
        return self._fetch(self._pulls, numbers, lambda missing: self._reader.pulls(missing))

    def named_pulls(self, numbers: list[int]) -> dict[int, Merged]:
        """Like `pulls`, but one that was not merged is asked for again once the repository has moved on."""
        asked = self._load("unmerged")
        for number in numbers:
            if not self._pulls.items.get(number) and asked.get(str(number)) != self.head:
                self._pulls.items.pop(number, None)
        found = self.pulls(numbers)
        self._save("unmerged", asked | {str(number): self.head for number in numbers if number not in found})
        return found

    def details(self, numbers: Iterable[int]) -> dict[int, Details]:
        return self._fetch(self._details, numbers, lambda missing: self._reader.details(missing))

    def issues(self, numbers: Iterable[int]) -> dict[int, IssueHistory]:
        return self._fetch(self._issues, numbers, lambda missing: self._reader.issues(missing))

    def _catch_up(self, state: dict[str, Any]) -> None:
        """Reads one page of what was updated since the listing began, or last caught up."""
        walk = state.pop("walk", None) or {"head": self.head, "newest": state["newest"], "next": ""}
        page = self._page(walk["next"])
        updates = [pull["updated"] for pull in page.pulls]
        newest = max([walk["newest"], *updates])
        if page.next and min(updates, default=newest) >= state["newest"]:
            state["walk"] = walk | {"newest": newest, "next": page.next}
        else:
            state |= {"head": walk["head"], "newest": newest}
        self._save("listing", state)

    def _page(self, cursor: str) -> Page:
        with self._reading():
            page = self._reader.page(cursor)
        self._pulls.add({pull["number"]: pull for pull in page.pulls})
        return page

    def _fetch(
        self, shelf: Shelf, numbers: Iterable[int], ask: Callable[[list[int]], dict[int, Any]]
    ) -> dict[int, Any]:
        # No forge counts beyond 32 bits, and GraphQL would refuse the whole batch.
        wanted = [number for number in dict.fromkeys(numbers) if 0 < number < 2**31]
        missing = [number for number in wanted if number not in shelf.items]
        while missing:
            with self._reading():
                answers = ask(missing)
            shelf.add(answers)
            del missing[: len(answers)]
        return {number: shelf.items[number] for number in wanted if shelf.items[number]}

    @cached_property
    def _client(self) -> Client:
        return Client(self.access, self.repo)

    @cached_property
    def _reader(self) -> Reader:
        return _READERS[self.access.kind](self._client)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # Such as a proxy's sign-in page, or another kind of forge.
            raise self._client.unexpected(f"its reply has another shape ({type(error).__name__})") from None

    def _load(self, name: str) -> dict[str, Any]:
        path = self.folder / f"{name}.json"
        return read_json(path) if path.exists() else {}

    def _save(self, name: str, state: dict[str, Any]) -> None:
        write_file(self.folder / f"{name}.json", to_json(state))
