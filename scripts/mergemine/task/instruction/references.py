"""Remove what would lead an agent to the fix or to a person: commits, numbers, links and addresses.

Every repeat below is bounded or possessive, or starts only at the edge of a word, so each scan is linear.
"""

import re
from collections.abc import Container

GAP = "[…]"
ADDRESS = "user@example.com"

_URL_CHAR = r"[^\s<>()\[\]\"'`]"
_URL_END = rf"{_URL_CHAR}{{0,300}}(?<![.,;:!?])"
_SITE = r"(?:https?://|(?<![\w./@-])(?:www\.)?git(?:hub|lab)\.com(?=/))"
_LINK = (
    rf"{_SITE}{_URL_CHAR}{{0,200}}?"
    r"(?:/(?:pulls?|pull-requests|issues|merge_requests|discussions|work_items)/\d"
    r"|/(?:commits?|compare|actions/runs|-/(?:jobs|pipelines))/\w|\.readthedocs\.build\b"
    rf"|\.(?:patch|diff)\b|/[0-9a-f]{{40}}\b){_URL_END}"
)
_COUNTED = "".join(
    rf"(?<!\b(?i:{noun}) )"
    for noun in ["step", "case", "option", "argument", "line", "item", "row", "example"]
)
_NUMBER = (
    rf"(?<![\w&/.#`'\"-])(?=[\w.#-]){_COUNTED}"
    r"(?:(?:[\w.-]{1,100}+/){0,8}+[\w.-]{1,100}+)?#[1-9]\d{0,6}+(?![\w-])"
    r"|(?<![\w/.-])(?:[\w.-]{1,100}+/){1,8}+[\w.-]{1,100}+![1-9]\d{0,6}+\b"
    r"|(?<![^\s(])![1-9]\d{0,6}+\b"
    r"|\b(?i:gh-|(?:pr|mr|issue|pull request|merge request)[ -])[1-9]\d{0,6}+\b(?!\.\d)"
)
_HEX = r"(?=[0-9]{0,39}+[a-f])(?=[a-f]{0,39}+[0-9])(?!\d+e\d+\b)(?:[0-9a-f]{40}|[0-9a-f]{7,12})"
_SHA = (
    rf"(?<![\w#/.=\\-])(?:[\w.-]{{1,100}}+/[\w.-]{{1,100}}+@)?{_HEX}(?:\.{{2,3}}{_HEX})?(?![\w-]|\.\w)"
    r"|(?<=\b[Cc]ommit )(?=[a-f]{0,63}+\d)[0-9a-f]{7,64}+\b"
)
_REFERENCE = rf"(?:<{_LINK}>|{_LINK}|{_NUMBER}|`(?:{_SHA})`|{_SHA})"
_NOUN = r"(?i:(?:the )?(?:issues?|bugs?|prs?|mrs?|pull requests?|merge requests?|commits?|tickets?):? ?)?"
_LIST = rf"{_NOUN}{_REFERENCE}(?:(?:,? and |,? & |, ?| ){_NOUN}{_REFERENCE})*+"
_CLOSING = r"(?i:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implements?|address(?:es)?)"
_POINTING = (
    r"(?i:refs?|references?|see(?: also)?|cf\.?|re|related(?: to)?|relates to|part of"
    r"|follow[ -]?up(?: to| of)?|supersedes|replaces|for)"
)
_VERB = rf"\b(?:{_CLOSING}|{_POINTING}):? {{0,3}}"

_FILE_LINK = re.compile(rf"{_SITE}{_URL_CHAR}{{1,200}}?/(?:blob|blame)/[\w.-]{{1,100}}+/({_URL_END})")
_MARKDOWN_LINK = re.compile(rf"\[([^\[\]\n]{{0,200}}+)\]\({_LINK}\)")
_ASIDE = re.compile(rf" ?(?<![\w\]])[(\[](?:{_VERB})?{_LIST}(?: (?i:follow[ -]?up))?[)\]]")
# "Closes #1" as a sentence, or as the start or the end of one.
_OPENING = re.compile(
    r"(?:^|(?<=[.!?] )|(?<=[.!?]  )|(?<=^[-*] ))(?:(?i:this) )?"
    rf"(?:{_VERB})?{_LIST}(?:[.:;,]| [-&]|$)(?: ++|$)"
)
_ENDING = re.compile(rf"(?:(?:[,;]? and|[,;]| -) {_CLOSING}| (?:Closes|Fixes|Resolves)):? {_LIST}(?=[.;]|$)")
_ANY = re.compile(_REFERENCE)
# In code, short hex and `#1` are the reporter's data.
_IN_CODE = re.compile(
    rf"{_LINK}|(?<![0-9A-Za-z])[0-9a-f]{{40}}(?![0-9A-Za-z])|(?<=\b[Cc]ommit )[0-9a-f]{{7,64}}+\b"
    rf"|\b{_CLOSING}:? #\d++|(?<= )\(#\d++\)|(?<![\w/.:-])[\w-]++/[\w-]++#\d++\b"
)
_EMAIL = re.compile(
    r"(?<![\w.+\[\]-])\w[\w.+\[\]-]{0,63}+@(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+(?![\w(-])"
)
_NOBODY = re.compile(r"^git@|[@.]example\.(?:com|org|net)$|\.(?:test|example|invalid|localhost|png|jpg|svg)$")
_MAY_REFER = re.compile(r"[\d@]|://|\.com/")


def without_references(prose: str, data: Container[str] = ()) -> str:
    """`data` holds the look-alikes that are the problem's own, such as a digest that the tests expect."""
    if not _MAY_REFER.search(prose):
        return prose
    text = _MARKDOWN_LINK.sub(r"\1", prose)
    text = _FILE_LINK.sub(lambda link: link[1].partition("#")[0], text)
    if _ANY.search(text):
        for pattern, gap in ((_ASIDE, ""), (_OPENING, ""), (_ENDING, ""), (_ANY, GAP)):
            text = _replace(pattern, gap, text, data)
    return _without_addresses(text, data)


def code_without_references(code: str, data: Container[str] = ()) -> str:
    return _without_addresses(_replace(_IN_CODE, GAP, code, data), data)


def _replace(pattern: re.Pattern[str], gap: str, text: str, data: Container[str]) -> str:
    def is_data(found: str) -> bool:
        return all(each.strip("`") in data for each in _ANY.findall(found) or [found])

    return pattern.sub(lambda match: match[0] if is_data(match[0]) else gap, text)


def _without_addresses(text: str, data: Container[str]) -> str:
    if "@" not in text:
        return text
    return _EMAIL.sub(
        lambda match: match[0] if match[0] in data or _NOBODY.search(match[0]) else ADDRESS, text
    )
