"""The wording that templates, forges and bots add to issues and pull requests everywhere."""

import re

# Headings about the contribution. Reporters often write on under them, so what follows stays.
FORM = re.compile(
    r"(?:[\w ]{1,30} )?check ?list|(?:initial|first|[\w-]{1,20} version) checks?"
    r"|prerequisites|code of conduct"
    r"|(?:types?|kind) of (?:changes?|pr|pull request)|pr type|what (?:type|kind) of (?:pr|change) .*"
    r"|(?:are you )?willing to .*|(?:related|linked|reference) (?:issues?|prs?)(?:\(s\)|/prs| number)?"
    r"|which issues?(?:\(s\))? .*|is there an existing issue .*|before (?:you )?(?:submit|creat|merg|open).*"
    r"|pull request(?: template)?",
    re.I,
)
# Sections about the answer or its review, which go whole. A "proposed solution" is a feature's specification.
ANSWER = re.compile(
    r"testing(?: done)?|test plan|qa notes|tests? added|how (?:has|was|is) (?:this|it) (?:\w+ ){0,2}tested"
    r"|how (?:did you test|to review|to verify it|i did it)(?: \w+){0,3}|are these changes tested"
    r"|summary by \w+|who can review|(?:(?:special|additional) )?notes? (?:for|to) (?:\w+ )?reviewers?"
    r"|(?:possible|suggested|proposed|potential) (?:fix(?:es)?|patch)|files (?:changed|modified)",
    re.I,
)
# The same in a PR, though an issue may have its problem there.
PROOF = re.compile(
    r"(?:local |manual )?(?:tests?|testing|validation|verification)|how to (?:test|verify)", re.I
)
# Under these, a checklist is the author's own list of what is wanted.
DEMANDS = re.compile(r"acceptance criteria|requirements|tasks?|to ?do|goals?|expected(?: \w+)?", re.I)
# How the first choice of a form reads.
CHOICE = re.compile(r"\] (?:yes|no|bug ?(?:fix|report)?|regression|feature)\b", re.I)
LINE = re.compile(
    r"(?:[a-z-]{2,20}(?:ed|-off)-by|change-id|reviewed-on|cc|differential revision|pr-url"
    r"|git-svn-id|piperorigin-revid|fbshipit-source-id):|/?cc @|\(cherry picked from |see merge request "
    r"|this reverts commit |<\S{1,200}@\S{1,200}>$|_no response_$|(?:[-*_] ?){3,80}$|n/a\.?$"
    r"|(?:\W )?generated with \[|a clear and concise description of |(?:pr |pull request )?check ?list:?$"
    r"|(?:[-*] )?(?:fixes|closes|resolves):? #(?: ?\(issue[^()]{0,20}\)|<[^<>]{0,40}>|[a-z_.]{0,20})$"
    r"|by (?:submitting|opening) this (?:pull request|pr|issue)\b|i hereby agree to "
    r"|thanks?(?: you)? for (?:opening|submitting|contributing|sending|your contribution)\b"
    r"|before (?:submitting|creating|merging) (?:a|the|your) (?:pr|pull request)\b"
    r"|add any other context |if applicable, add screenshots|please include a summary of the change"
    r"|please (?:delete options that|remove this line) |\W{0,3}documentation preview\b|https://github\.com/user-attachments/\S+$"
    r"|/(?:label ~|(?:un)?assign(?:_reviewer)?(?: @|$)|milestone |(?:kind|area|sig|priority) [\w/-]+$)",
    re.I,
)
# A picture cannot be fetched from inside a task.
_PICTURE = r"(?:!\[[^\[\]\n]{0,200}+\]\([^()\s]{0,500}+\)|<img [^<>]{0,800}+>)"
_MARKUP = re.compile(
    rf"(`[^`\n]{{1,200}}+`)|\[{_PICTURE}\]\([^()\s]{{0,500}}+\)|{_PICTURE}"
    r"|</?(?:details(?: open)?|summary)>|^<[hb]r ?/?>$"
)


def without_markup(line: str) -> str:
    return _MARKUP.sub(lambda match: match[1] or "", line)
