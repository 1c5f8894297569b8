"""GitLab's REST API. It has no batches for commits, closed issues or notes."""

from functools import cached_property
from typing import Any
from urllib.parse import quote, urlsplit

from .client import Client
from .records import Details, IssueHistory, Merged, OwnCommit, Page, seconds, subject_of

_PER_PAGE = 100


class GitLab:
    def __init__(self, client: Client) -> None:
        self.client = client
        # An instance may be served from a folder, which is then no part of a project's path.
        root = urlsplit(client.access.api).path.removesuffix("/api/v4").strip("/")
        self.project = f"/projects/{quote(client.repo.removeprefix(f'{root}/'), safe='')}"

    def page(self, cursor: str) -> Page:
        found, following = self._merged_requests(cursor or "1", order_by="updated_at", sort="desc")
        return Page([_merged(item) for item in found], following)

    def pulls(self, numbers: list[int]) -> dict[int, Merged | None]:
        wanted = numbers[:_PER_PAGE]
        found = {item["iid"]: _merged(item) for item in self._merged_requests("1", **{"iids[]": wanted})[0]}
        return {number: found.get(number) for number in wanted}

    def details(self, numbers: list[int]) -> dict[int, Details | None]:
        path = f"/merge_requests/{numbers[0]}"
        commits = [_commit(item) for item in reversed(self._all(f"{path}/commits"))]
        # Issues of an outside tracker have no `iid`, and those of other projects have another `project_id`.
        closed = [item for item in self._all(f"{path}/closes_issues") if "iid" in item]
        closes = [item["iid"] for item in closed if item.get("project_id") == self._id]
        return {numbers[0]: Details(commits=commits, complete=True, closes=closes)}

    def issues(self, numbers: list[int]) -> dict[int, IssueHistory | None]:
        path = f"/issues/{numbers[0]}"
        issue, _ = self._get(path)
        if not issue or issue["confidential"]:
            return {numbers[0]: None}
        # The API has no old texts, but each edit leaves a system note.
        notes = [note for note in self._all(f"{path}/notes") if note["system"]]

        def standing_since(edit: str) -> int:
            times = (note["updated_at"] or note["created_at"] for note in notes if edit in note["body"])
            return max(map(seconds, [issue["created_at"], *times]))

        titles = [(standing_since("changed title"), issue["title"])]
        bodies = [(standing_since("changed the description"), issue["description"] or "")]
        return {numbers[0]: IssueHistory(titles=titles, bodies=bodies)}

    @cached_property
    def _id(self) -> Any:
        return self._get("")[0]["id"]

    def _merged_requests(self, page: str, **filters: Any) -> tuple[list[Any], str]:
        found, following = self._get(
            "/merge_requests", state="merged", per_page=_PER_PAGE, page=page, **filters
        )
        if found is None:
            raise self.client.not_found()
        return found, following

    def _all(self, path: str) -> list[Any]:
        items, page = list[Any](), "1"
        while page:
            found, page = self._get(path, per_page=_PER_PAGE, page=page)
            items += found or []
        return items

    def _get(self, path: str, **parameters: Any) -> tuple[Any, str]:
        """The reply, or None for a 404; and the next page's number. Links are never followed."""
        response = self.client.persist(
            lambda: self.client.send("GET", self.project + path, params=parameters)
        )
        if response.status_code == 200:
            return response.json(), response.headers.get("X-Next-Page", "")
        # A token that has lost its access gets 404 too, and that must not be kept as "no such issue".
        if "Project Not Found" in response.text:
            raise self.client.not_found()
        return None, ""


def _merged(item: dict[str, Any]) -> Merged:
    squash, head = item.get("squash_commit_sha") or "", item["sha"] or ""
    return Merged(
        number=item["iid"],
        title=item["title"],
        body=item["description"] or "",
        draft=bool(item.get("draft") or item.get("work_in_progress")),
        branch=item["target_branch"],
        created=seconds(item["created_at"]),
        merged=seconds(item["merged_at"]),
        updated=seconds(item["updated_at"]),
        landing=item["merge_commit_sha"] or squash or head,
        head=head,
        squash=squash,
    )


def _commit(item: dict[str, Any]) -> OwnCommit:
    return OwnCommit(
        oid=item["id"],
        authored=seconds(item.get("authored_date") or item["created_at"]),
        subject=subject_of(item["message"]),
        droppable=len(item.get("parent_ids") or []) > 1,
    )
