"""A stand-in for a self-hosted GitLab's REST API, version 4."""

import re
from urllib.parse import parse_qs, unquote, urlsplit

from .project import stamp
from .server import TOKEN, Server


class GitLab(Server):
    kind = "gitlab"

    def api(self, request):
        url = urlsplit(request.target)
        # A project's path is one segment, so its slashes must come encoded.
        route = re.fullmatch(r"/api/v4/projects/([^/]+)(?:/(\w+)(?:/(\d+)(?:/(\w+))?)?)?", url.path)
        if request.method != "GET" or not route:
            return 404, {"error": "404 Not Found"}, {}
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"message": "401 Unauthorized"}, {}
        ids = {name: number for number, name in enumerate(self.projects, 1)}
        name = {str(number): name for name, number in ids.items()}.get(route[1], unquote(route[1]))
        if name in self.renamed:
            location = self.url + request.target.replace(route[1], str(ids[self.renamed[name]]))
            return 301, f"This resource has been moved permanently to {location}", {"Location": location}
        if name not in self.projects:
            return 404, {"message": "404 Project Not Found"}, {}
        project, query, number = self.projects[name], parse_qs(url.query), int(route[3] or 0)
        pull, issue = project.pulls.get(number), project.issues.get(number)
        match route[2], route[4]:
            case None, None:
                return 200, {"id": ids[name], "path_with_namespace": name}, {}
            case "merge_requests", None if not number:
                return _paged(_listed(project, query), query)
            case "merge_requests", "commits" if pull:
                return _paged([_commit(commit) for commit in reversed(pull.commits)], query)
            case "merge_requests", "closes_issues" if pull:
                closes = [each if isinstance(each, tuple) else (name, each) for each in pull.closes]
                issues = [{"iid": iid, "project_id": ids.get(where, 999)} for where, iid in closes]
                return _paged([*issues, {"id": "JIRA-1", "title": "External Issue JIRA-1"}], query)
            case "issues", None if issue:
                return 200, _issue(number, issue), {}
            case "issues", "notes" if issue:
                return _paged(_notes(issue), query)
        return 404, {"message": "404 Not found"}, {}


def _paged(items, query):
    size, page = min(int(query.get("per_page", [20])[0]), 100), int(query.get("page", [1])[0])
    headers = {
        "x-page": page,
        "x-per-page": size,
        "x-next-page": page + 1 if len(items) > page * size else "",
    }
    return 200, items[(page - 1) * size : page * size], headers


def _listed(project, query):
    assert query["state"] == ["merged"]
    order = {"created_at": "created", "updated_at": "updated"}[query.get("order_by", ["created_at"])[0]]
    pulls = sorted(project.pulls.values(), key=lambda pull: (getattr(pull, order), pull.number))
    pulls = pulls if query.get("sort") == ["asc"] else pulls[::-1]
    return [
        _merge_request(pull) for pull in pulls if str(pull.number) in query.get("iids[]", [str(pull.number)])
    ]


def _time(seconds):
    return stamp(seconds).replace("Z", ".000Z")


def _merge_request(pull):
    return {
        "id": 7000 + pull.number,
        "iid": pull.number,
        "state": "merged",
        "title": pull.title,
        "description": pull.body,
        "draft": pull.draft,
        "work_in_progress": pull.draft,
        "target_branch": pull.branch,
        "created_at": _time(pull.created),
        "merged_at": _time(pull.merged),
        "updated_at": _time(pull.updated),
        "sha": pull.commits[-1].oid,
        "merge_commit_sha": pull.landing if "merge" in pull.how else None,
        "squash_commit_sha": pull.squash,
    }


def _commit(commit):
    return {
        "id": commit.oid,
        "created_at": _time(commit.authored),
        "authored_date": _time(commit.authored),
        "parent_ids": commit.parents,
        "title": commit.message.partition("\n")[0],
        "message": commit.message,
    }


def _issue(number, issue):
    return {
        "iid": number,
        "title": issue.titles[-1][1],
        "description": issue.bodies[-1][1],
        "created_at": _time(issue.bodies[0][0]),
        "confidential": issue.confidential,
    }


def _notes(issue):
    edits = [(at, f"changed title from **old** to **{title}**") for at, title in issue.titles[1:]]
    edits += [(at, "changed the description") for at, _ in issue.bodies[1:]]
    return [
        {"body": body, "system": True, "created_at": _time(at), "updated_at": _time(at)}
        for at, body in sorted(edits, reverse=True)
    ]
