"""The issues that a pull request closes, as they stood before work on it began."""

import re

from ..forges.forge import Forge
from ..forges.records import Details, IssueHistory, Merged
from .text import Issue, PullText

MOST_ISSUES = 5
# Templates have "Fixes #123" as an example, in a comment or as code.
_NOT_PROSE = re.compile(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|`[^`\n]{0,200}`", re.DOTALL)
_KEYWORD = re.compile(
    r"(?<!not )(?<!n't )"
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)\b"
    r"[:*]{0,3}(?: issues?)?",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r",?[ \t]{0,3}(?:and )?\[?"
    r"(?:(?P<repo>[\w./-]{1,200})?#|GH-|https?://(?P<address>\S{1,300}?)(?:/-)?/issues/)(?P<number>\d{1,9})\b",
    re.IGNORECASE,
)


def with_forge_text(
    texts: dict[int, PullText], records: dict[int, Merged], forge: Forge
) -> dict[int, PullText]:
    known = [number for number in texts if number in records]
    details = forge.details(known)
    address = f"{forge.access.web.partition('://')[2]}/{forge.repo}"
    links = {}
    for number in known:
        # Forges link only the PRs of the default branch, so the text is read too.
        written = [records[number]["title"], records[number]["body"], *texts[number].messages]
        named = [issue for text in written for issue in closed_by(text, forge.repo, address)]
        linked = details[number]["closes"] if number in details else []
        links[number] = list(dict.fromkeys(linked + named))[: 2 * MOST_ISSUES]
    histories = forge.issues(issue for issues in links.values() for issue in issues)
    found = dict(texts)
    for number in known:
        record, start = records[number], _start(records[number], details.get(number))
        issues = [as_of(issue, histories[issue], start) for issue in links[number] if issue in histories]
        found[number] = PullText(
            texts[number].messages, record["title"], record["body"], issues[:MOST_ISSUES]
        )
    return found


def closed_by(text: str, repo: str, address: str) -> list[int]:
    """The numbers after a closing keyword. Another repository's issue may be private, and is left out."""
    prose, found = _NOT_PROSE.sub("\n", text), []
    for keyword in _KEYWORD.finditer(prose):
        position = keyword.end()
        while match := _REFERENCE.match(prose, position):
            position = match.end()
            if (match["repo"] or match["address"] or repo).lower() in (repo.lower(), address.lower()):
                found.append(int(match["number"]))
    return found


def as_of(number: int, history: IssueHistory, start: int) -> Issue:
    """Where no version is that old, it is the oldest there is, and marked."""
    title, body = (
        next((version for version in reversed(versions) if version[0] <= start), versions[0])
        for versions in (history["titles"], history["bodies"])
    )
    return Issue(number, title[1], body[1], edited_later=max(title[0], body[0]) > start)


def _start(record: Merged, details: Details | None) -> int:
    if not details or not details["complete"]:
        return 0
    # A PR whose commits were all made anew is older than they are.
    return min([record["created"], *(commit["authored"] for commit in details["commits"])])
