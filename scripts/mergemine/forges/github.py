"""GitHub's GraphQL API, a hundred PRs or issues to a request."""

from collections.abc import Callable
from typing import Any

from .client import Client, Overloaded, RateLimited
from .records import Details, IssueHistory, Merged, OwnCommit, Page, seconds, subject_of

_MOST = 100
# A batch asks for at most 20,000 nodes, of the 500,000 that GitHub allows, and costs 1 or 2 points.
_MERGED = """fragment part on PullRequest {
  number title body isDraft merged baseRefName createdAt mergedAt updatedAt headRefOid mergeCommit { oid }
}"""
_DETAILS = """fragment part on PullRequest {
  commits(last: 100) { totalCount nodes { commit { oid authoredDate message tree { oid } } } }
  closingIssuesReferences(first: 10) { nodes { number repository { id } } }
}"""
_ISSUE = """fragment part on Issue {
  title body createdAt lastEditedAt
  userContentEdits(first: 100) { nodes { editedAt deletedAt diff } }
  timelineItems(itemTypes: [RENAMED_TITLE_EVENT], first: 100) {
    nodes { ... on RenamedTitleEvent { createdAt previousTitle currentTitle } }
  }
}"""
_LISTING = """pullRequests(
  states: [MERGED], orderBy: {field: UPDATED_AT, direction: DESC}, first: %d, after: $after
) { pageInfo { hasNextPage endCursor } nodes { ...part } }"""


class GitHub:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.size = _MOST

    def page(self, cursor: str) -> Page:
        found = self._query(lambda: _LISTING % self.size, _MERGED, after=cursor or None)["pullRequests"]
        following = found["pageInfo"]["endCursor"] if found["pageInfo"]["hasNextPage"] else ""
        return Page([_merged(node) for node in _nodes(found)], following)

    def pulls(self, numbers: list[int]) -> dict[int, Merged | None]:
        found, _ = self._batch("pullRequest", numbers, _MERGED)
        return {number: _merged(node) if node and node["merged"] else None for number, node in found.items()}

    def details(self, numbers: list[int]) -> dict[int, Details | None]:
        found, repository = self._batch("pullRequest", numbers, _DETAILS)
        return {number: _details(node, repository) if node else None for number, node in found.items()}

    def issues(self, numbers: list[int]) -> dict[int, IssueHistory | None]:
        # The number of a PR gives NOT_FOUND here, as does that of a deleted issue.
        found, _ = self._batch("issue", numbers, _ISSUE)
        return {number: _issue(node) if node else None for number, node in found.items()}

    def _batch(self, field: str, numbers: list[int], fragment: str) -> tuple[dict[int, Any], str]:
        def fields() -> str:
            return " ".join(f"n{n}: {field}(number: {n}) {{ ...part }}" for n in numbers[: self.size])

        found = self._query(fields, fragment)
        return {number: found[f"n{number}"] for number in numbers if f"n{number}" in found}, found["id"]

    def _query(self, fields: Callable[[], str], fragment: str, **more: str | None) -> Any:
        owner, _, name = self.client.repo.partition("/")
        declared = "".join(f", ${variable}: String" for variable in more)

        def ask() -> Any:
            query = (
                f"query($owner: String!, $name: String!{declared}) "
                f"{{ repository(owner: $owner, name: $name) {{ id {fields()} }} }} {fragment}"
            )
            variables = {"owner": owner, "name": name, **more}
            response = self.client.send("POST", json={"query": query, "variables": variables})
            if response.status_code == 404:
                raise self.client.unexpected("HTTP 404")
            reply = response.json()
            for error in reply.get("errors") or []:
                self._judge(error)
            return reply["data"]["repository"]

        found = self.client.persist(ask, self._shrink)
        # Slowly, since a timeout costs points; but an outage must not leave every later batch small.
        self.size = min(_MOST, self.size + self.size // 8 + 1)
        return found

    def _shrink(self) -> bool:
        could = self.size > 1
        self.size = max(1, self.size // 2)
        return could

    def _judge(self, error: dict[str, Any]) -> None:
        """Errors come with status 200, beside whatever data could be had."""
        kind, path = error.get("type") or "", error.get("path") or []
        said = self.client.quote(error["message"])
        if kind.startswith("RATE_LIMIT") or (not path and "rate limit" in said.lower()):
            raise RateLimited(said)
        if kind == "NOT_FOUND":
            if len(path) < 2:
                raise self.client.not_found()
        elif kind == "FORBIDDEN" and path[2:4] == ["closingIssuesReferences", "nodes"]:
            pass  # An issue of some other repository, which would not be used.
        elif kind in ("FORBIDDEN", "INSUFFICIENT_SCOPES"):
            raise self.client.refused(said)
        elif not kind and "extensions" in error:
            raise self.client.unexpected(said)
        else:
            raise Overloaded(said)


def _merged(node: dict[str, Any]) -> Merged:
    return Merged(
        number=node["number"],
        title=node["title"],
        body=node["body"] or "",
        draft=node["isDraft"],
        branch=node["baseRefName"],
        created=seconds(node["createdAt"]),
        merged=seconds(node["mergedAt"]),
        updated=seconds(node["updatedAt"]),
        landing=(node["mergeCommit"] or {}).get("oid", ""),
        head=node["headRefOid"],
        squash="",
    )


def _nodes(connection: dict[str, Any] | None) -> list[dict[str, Any]]:
    """The schema allows null for a connection, for its nodes, and for each of them."""
    return list(filter(None, (connection or {}).get("nodes") or []))


def _details(node: dict[str, Any], repository: str) -> Details:
    commits, tree = [], ""
    for commit in (item["commit"] for item in _nodes(node["commits"])):
        subject = subject_of(commit["message"])
        # Asking for each commit's parents would cost fifty times the points.
        droppable = subject.startswith("Merge ") or commit["tree"]["oid"] == tree
        tree = commit["tree"]["oid"]
        authored = seconds(commit["authoredDate"])
        commits.append(OwnCommit(oid=commit["oid"], authored=authored, subject=subject, droppable=droppable))
    closed = _nodes(node["closingIssuesReferences"])
    return Details(
        commits=commits,
        complete=len(commits) == node["commits"]["totalCount"],
        closes=[issue["number"] for issue in closed if issue["repository"]["id"] == repository],
    )


def _issue(node: dict[str, Any]) -> IssueHistory:
    created, body = seconds(node["createdAt"]), node["body"] or ""
    renames = sorted(_nodes(node["timelineItems"]), key=lambda rename: rename["createdAt"])
    titles = [(created, renames[0]["previousTitle"] if renames else node["title"])]
    titles += [(seconds(rename["createdAt"]), rename["currentTitle"]) for rename in renames]
    # The oldest edit is the text as it was filed.
    edits = sorted(_nodes(node["userContentEdits"]), key=lambda edit: edit["editedAt"])
    bodies = [(seconds(e["editedAt"]), e["diff"]) for e in edits if e["diff"] and not e["deletedAt"]]
    # `diff` holds a version's whole text, but the schema promises only a summary. The last shows which.
    if not bodies or bodies[-1][1].split() != body.split():
        bodies = [(seconds(node["lastEditedAt"]) or created, body)]
    return IssueHistory(titles=titles, bodies=bodies)
