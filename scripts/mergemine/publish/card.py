"""The dataset card: where the tasks come from, under which licences, and how to run and reproduce them."""

import re
from collections import Counter
from pathlib import Path
from string import Template
from typing import Any

import yaml

from ..history.source import repo_id
from .licences import LicenceFile

ROWS = "swebench/test.jsonl"
_HARNESS = f"""
`{ROWS}` has the same tasks as SWE-bench rows. Each names its pushed image by digest.

```sh
swebench eval {ROWS} --gold
```
"""
_SOURCES = {"issue": "linked issues", "pull_request": "pull requests", "commits": "commit messages"}


def card(
    name: str, manifest: dict[str, Any], licences: dict[str, list[LicenceFile]], hub_name: str, has_rows: bool
) -> bytes:
    tasks, settings = manifest["tasks"], manifest["settings"]
    sources = Counter(task["instruction"]["source"] for task in tasks)
    wording = ", ".join(f"{_SOURCES.get(source, _text(source))} ({n})" for source, n in sources.most_common())
    rebuilt = f" They were rebuilt from {_text(settings['reproduce'])}." if settings.get("reproduce") else ""
    table = "\n".join(_table_row(repo, tasks, licences[repo["repo"]]) for repo in manifest["repos"])
    text = Template(Path(__file__).with_name("card.md").read_text()).substitute(
        settings | manifest["funnel"],
        metadata=_metadata(name, licences, has_rows),
        name=_text(name),
        count=len(tasks),
        version=manifest["mergemine"],
        rebuilt=rebuilt,
        harness=_HARNESS * has_rows,
        origin=hub_name or "path/to/this/folder",
        table=table,
        wording=wording,
    )
    return text.encode(errors="replace")


def _metadata(name: str, licences: dict[str, list[LicenceFile]], has_rows: bool) -> str:
    fields: dict[str, Any] = {"pretty_name": name, "tags": ["code", "harbor", "mergemine"]}
    names = [{file.spdx.lower() for file in files} - {""} or {"other"} for files in licences.values()]
    # The Hub has no name for this one.
    fields["license"] = sorted({one.replace("bsd-4-clause", "bsd") for some in names for one in some})
    rows = {"configs": [{"config_name": "default", "data_files": [{"split": "test", "path": ROWS}]}]}
    return yaml.safe_dump(fields | (rows if has_rows else {"viewer": False}), sort_keys=False)


def _table_row(repo: dict[str, Any], tasks: list[dict[str, Any]], licences: list[LicenceFile]) -> str:
    own = [task for task in tasks if task["repo"] == repo["repo"]]
    days = sorted(task["merged_at"][:10] for task in own)
    links: dict[str, str] = {}
    for file in licences:
        label = file.spdx or _text(file.name)
        links.setdefault(label, f"[{label}](licenses/{repo_id(repo['repo'])}/{file.name})")
    is_link = re.fullmatch(r"https?://[\w.:/-]+", repo["url"], re.ASCII)
    cells = [
        f"[{_text(repo['repo'])}]({repo['url']})" if is_link else _text(repo["repo"]),
        _text(repo["head"][:12]),
        str(len(own)),
        f"{days[0]} to {days[-1]}",
        ", ".join(sorted({task["language"] for task in own})),
        ", ".join(links.values()) or "No licence file was found",
    ]
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    """Stays text in Markdown, and in a table's cell."""
    return re.sub(r"[^\w ./,-]|_(?!\w)|(?<!\w)_", lambda match: f"&#{ord(match[0])};", text)
