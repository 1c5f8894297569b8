"""A title and a body out of commit messages, less what git, forges and review rounds add."""

import re
from typing import NamedTuple

from mergemine.task.instruction.references import without_references

_MERGE = re.compile(
    r"Merged? (?:pull request|branch|remote-tracking|tag|commit|in |PR |[0-9a-f]{7}|\S+ into )"
)
_TITLED_MERGE = re.compile(r"Merged? (?:pull request|PR) (?:#?\d+[,:] (.+)|'(.+)' \(#\d+\) from )")
_REVERT = re.compile(r'Revert "(.+)"$')
_NUMBER = re.compile(r" \([#!]\d+\)$")
_DRAFT = re.compile(r"^(?:\[(?:wip|draft)\]:?|(?:wip|draft):) *", re.I)
_SQUASHED = re.compile(r"(?:\A|\n\n)\* ")
_HOUSEKEEPING = re.compile(
    r"(?:fixup|squash|amend)!|\[pre-commit|(?:docs?|tests?|ci|style|chore|ruff|lint)(?:\([^)]{0,40}\))?:"
    r"|(?:appl(?:y|ied)|address(?:ed|ing)?) (?:\w+ ){0,2}(?:suggestion|comment|review|feedback)|bump "
    r"|(?:update|create|delete) \S+\.(?:md|rst|txt|pyi?|toml|ya?ml|cfg|go|rs|[jt]sx?)$",
    re.I,
)
# What a commit is about when it is not about the product.
_CHORES = frozenset(
    """test tests testing coverage doc docs documentation document docstring docstrings doctest readme
    changelog changes news fragment fragments typo typos grammar wording phrasing comment comments lint linter
    linting flake8 ruff mypy pyright isort gofmt rustfmt clippy eslint prettier pre-commit ci review feedback
    nit nits cleanup versionchanged versionadded hints pytest example""".split()  # noqa: SIM905
)
# Words that say nothing about which change this is.
_EMPTY = frozenset(
    """a an the and or to for of in on as with it is this that some more too also well new missing minor small
    add adds added fix fixes fixed update updates updated remove removed improve initial change commit
    implement implementation unit code style format formatting bug issue pr wip recreate rebase
    entry""".split()  # noqa: SIM905
)


class _Commit(NamedTuple):
    subject: str
    body: str


def read_commits(messages: list[str]) -> tuple[str, str]:
    commits = _commits(messages)
    undone = {match[1] for commit in commits[1:] if (match := _REVERT.match(commit.subject))}
    title, title_topic = "", frozenset[str]()
    paragraphs: list[str] = []
    seen: set[frozenset[str]] = set()
    for index, (subject, body) in enumerate(commits):
        topic = _topic(subject)
        if index and (subject in undone or _REVERT.match(subject) or _HOUSEKEEPING.match(subject)):
            continue
        is_chore = topic & _CHORES or any(word.startswith("test_") for word in topic)
        if index == 1 and title and is_chore and not body and len(topic & title_topic) < 2:
            continue
        # The title and the first commit name the change; the later ones mostly answer its review.
        if index > 1 and (title or paragraphs) and (is_chore or not (body or _is_specific(subject))):
            continue
        if topic <= _CHORES or topic in seen or subject.lower().startswith("rebase of"):
            pass
        elif not title or (title_topic < topic and index == 1):
            title, title_topic = subject, topic
        elif len(topic - title_topic) > len(topic) / 5:
            paragraphs.append(subject)
        seen.add(topic)
        for paragraph in body.split("\n\n"):
            said = _topic(paragraph)
            if paragraph and not (said and (said <= _CHORES or said == title_topic)):
                paragraphs.append(paragraph)
    fallback = commits[0].subject if commits and not paragraphs else ""
    return title or fallback, "\n\n".join(paragraphs)


def _topic(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w[\w-]*", without_references(text).lower())) - _EMPTY


def _is_specific(subject: str) -> bool:
    return len(_topic(subject)) >= 4 or bool(re.search(r"`|\w[_.(]\w|\(\)|[a-z][A-Z]", subject))


def _commits(messages: list[str]) -> list[_Commit]:
    """The PR's title first, then its commits, whether they were kept or squashed into a list."""
    if not messages:
        return []
    landing = _split(messages[0])
    if titled := _TITLED_MERGE.match(landing.subject):
        landing = landing._replace(subject=titled[1] or titled[2])
    elif _MERGE.match(landing.subject) and not _NUMBER.search(landing.subject):
        numbers = re.findall(r"\d+", landing.subject)
        landing = _split(landing.body)
        # A title made from a branch's name starts with the number.
        if (numbered := re.match(r"(?:\w+[/ ])?(\d+)[ :-]+", landing.subject)) and numbered[1] in numbers:
            landing = landing._replace(subject=landing.subject[numbered.end() :])
    title = _DRAFT.sub("", _NUMBER.sub("", landing.subject)).strip()
    if title.startswith("See merge request "):
        title = ""
    own = messages[1:]
    body = landing.body
    if body.startswith("* ") and not body.partition("\n")[2].startswith("* "):
        body, own = "", _SQUASHED.split(body)[1:] + own
    return [
        _Commit(title, body),
        *(commit for commit in map(_split, own) if not _MERGE.match(commit.subject)),
    ]


def _split(message: str) -> _Commit:
    subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
    # GitHub closes a squashed list with a rule, and git comments out a merge's conflicts.
    body = re.sub(r"^(?:-{9}|# Conflicts:|#\t.*|Co-authored-by:.*)$", "", body, flags=re.M | re.I)
    return _Commit(subject.strip(), body.strip("\n") if body.strip() else "")
