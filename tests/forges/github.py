"""A stand-in for GitHub Enterprise Server, which executes GraphQL against github.graphql."""

import base64
import json
import time
from itertools import pairwise
from pathlib import Path

from graphql import GraphQLError, build_schema, graphql_sync

from .project import stamp
from .server import TOKEN, Server

SCHEMA = build_schema(Path(__file__).with_suffix(".graphql").read_text())


class GitHub(Server):
    kind = "github"

    def api(self, request):
        if (request.method, request.target) != ("POST", "/api/graphql"):
            return 404, {"message": "Not Found"}, {}
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials", "status": "401"}, {}
        asked = json.loads(request.body)
        root = {"repository": self._repository}
        result = graphql_sync(SCHEMA, asked["query"], root, variable_values=asked["variables"])
        reply = {"data": result.data}
        if result.errors:
            reply["errors"] = [
                {"message": error.message, "path": error.path}
                | (error.extensions or {"extensions": {"code": "invalid"}})
                for error in result.errors
            ]
        limits = {
            "x-ratelimit-remaining": 5000 - len(self.requests),
            "x-ratelimit-reset": int(time.time()) + 3600,
        }
        return 200, reply, limits

    def _repository(self, _, owner, name):
        name = self.renamed.get(f"{owner}/{name}", f"{owner}/{name}")
        project = _find(self.projects, name, "a Repository")

        def pull_requests(_, states, orderBy, first, after=None):
            assert (states, orderBy) == (["MERGED"], {"field": "UPDATED_AT", "direction": "DESC"})
            # A cursor is a place in the order, not a count.
            place = json.loads(base64.b64decode(after)) if after else [float("inf")]
            rest = [pull for pull in project.merged_by_update() if [pull.updated, pull.number] < place]
            page = _connection(rest)(_, first)["nodes"]
            end = json.dumps([page[-1].updated, page[-1].number]).encode() if page else b""
            info = {"hasNextPage": len(rest) > first, "endCursor": base64.b64encode(end).decode() or None}
            return {"pageInfo": info, "nodes": [_pull(pull, name) for pull in page]}

        return {
            "id": name,
            "pullRequests": pull_requests,
            "pullRequest": lambda _, number: _pull(_find(project.pulls, number, "a PullRequest"), name),
            "issue": lambda _, number: _issue(_find(project.issues, number, "an Issue")),
        }


def _find(things, key, kind):
    if key not in things:
        raise GraphQLError(f"Could not resolve to {kind}: {key}.", extensions={"type": "NOT_FOUND"})
    return things[key]


def _connection(nodes):
    def resolve(_, first=None, last=None, itemTypes=None):
        if not 1 <= (first or last or 0) <= 100:
            raise GraphQLError(
                "Give `first` or `last`, from 1 to 100.", extensions={"type": "EXCESSIVE_PAGINATION"}
            )
        return {"totalCount": len(nodes), "nodes": nodes[:first] if first else nodes[-last:]}

    return resolve


def _pull(pull, repository):
    commits = [
        {
            "oid": c.oid,
            "authoredDate": stamp(c.authored),
            "message": c.message.strip(),
            "tree": {"oid": c.tree},
        }
        for c in pull.commits
    ]
    closes = [issue if isinstance(issue, tuple) else (repository, issue) for issue in pull.closes]
    return {
        "number": pull.number,
        "title": pull.title,
        "body": pull.body or "",
        "isDraft": pull.draft,
        "merged": True,
        "baseRefName": pull.branch,
        "createdAt": stamp(pull.created),
        "mergedAt": stamp(pull.merged),
        "updatedAt": stamp(pull.updated),
        "headRefOid": pull.commits[-1].oid,
        "mergeCommit": {"oid": pull.landing} if pull.landing else None,
        "commits": _connection([{"commit": commit} for commit in commits]),
        "closingIssuesReferences": _connection([{"number": n, "repository": {"id": r}} for r, n in closes]),
    }


def _issue(issue):
    # An issue that was never edited has no versions. Otherwise they come newest first.
    versions = issue.bodies[::-1] if issue.bodies[1:] else []
    renames = [
        {"__typename": "RenamedTitleEvent", "createdAt": stamp(at), "previousTitle": old, "currentTitle": new}
        for (_, old), (at, new) in pairwise(issue.titles)
    ]
    return {
        "title": issue.titles[-1][1],
        "body": issue.bodies[-1][1] or "",
        "createdAt": stamp(issue.bodies[0][0]),
        "lastEditedAt": stamp(versions[0][0]) if versions else None,
        "userContentEdits": _connection([{"editedAt": stamp(at), "diff": text} for at, text in versions]),
        "timelineItems": _connection(renames),
    }
