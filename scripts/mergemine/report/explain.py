"""`mergemine explain`: why a PR was rejected, and what to change."""

import re

from ..errors import BadInput
from ..files import read_json
from ..history.source import Source, repo_id
from ..paths import MANIFEST
from .outcomes import excerpt, outcomes

# A title or a log must not steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def explain(repo: str, pr: str) -> str:
    if not MANIFEST.exists():
        raise BadInput(f"There is no {MANIFEST} here. Go to the folder of a run, or start one.")
    known = list(outcomes(read_json(MANIFEST)))
    names = {name: repo_id(name) for name in sorted({entry["repo"] for entry in known})}
    wanted = Source.parse(repo).id
    fitting = [name for name, own in names.items() if own in (repo, wanted)] or [
        name for name in names if name.endswith(f"/{repo}")
    ]
    if len(fitting) != 1:
        raise BadInput(f"Which repository is {repo}? The last run has {', '.join(names) or 'none'}.")
    number = pr.lstrip("#!")
    if not number.isdecimal():
        raise BadInput(f"`{pr}` is no PR's number. Give one, such as 123.")
    # A repository that failed has one entry, with no number.
    found = [
        e for wanted in (number, "None") for e in known if (e["repo"], str(e["pr"])) == (fitting[0], wanted)
    ]
    if not found:
        raise BadInput(
            f"The last run did not take in {fitting[0]}#{number}. "
            f"Add `prs={number}` to the settings that you mined with."
        )
    entry = found[0]
    lines = [f"{entry['repo']}#{number} {entry['title']}".strip(), f"{entry['outcome']}: {entry['detail']}"]
    if entry["remedy"]:
        if folder := entry["folder"]:
            log = folder / ("pre.log" if entry["outcome"] == "no_fail_to_pass" else "post.log")
            lines += [f"\n{log}:\n{excerpt(log, 1500)}\n"] if log.exists() else []
        lines.append(f"Next: {entry['remedy']}")
    return _CONTROL.sub("?", "\n".join(lines))
