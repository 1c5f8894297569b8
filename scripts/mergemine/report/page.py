"""Writes `results/report.html`. Its script shows the data as text, and it may load nothing."""

import base64
import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

from ..files import read_json, write_file
from ..paths import MANIFEST, REPORT, REVIEW_SCORES, WORK
from .outcomes import outcomes, sections, usage

_HERE = Path(__file__).parent
# Past this much text, further PRs name their folder instead, so that a browser can still open the page.
MOST_TEXT = 40 << 20
# So that no text can end the element that holds the data.
_LESS_THAN = "\\u003c"


def write_report() -> None:
    data = _mining(read_json(MANIFEST)) if MANIFEST.exists() else {}
    data["review"] = _without_details(read_json(REVIEW_SCORES)) if REVIEW_SCORES.exists() else None
    script = (_HERE / "page.js").read_text()
    signature = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = f"""\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{signature}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mergemine report</title>
<style>{(_HERE / "page.css").read_text()}</style>
<h1>mergemine report</h1>
<noscript>This page needs JavaScript. manifest.json has the same outcomes.</noscript>
<script type="application/json" id="data">{json.dumps(data).replace("<", _LESS_THAN)}</script>
<script>{script}</script>
</html>
"""
    write_file(REPORT, page.encode())


def _mining(manifest: dict[str, Any]) -> dict[str, Any]:
    steps = Counter({step: used["seconds"] for step, used in usage(WORK).items() if step == "candidates"})
    prs, room = list(outcomes(manifest)), MOST_TEXT
    for entry in prs:
        if folder := entry.pop("folder"):
            seconds = {step: used["seconds"] for step, used in usage(folder).items()}
            steps.update(seconds)
            entry["seconds"] = sum(seconds.values())
            entry["sections"] = (sections(folder) if room > 0 else {}) | {"Files": str(folder)}
            room -= sum(map(len, entry["sections"].values()))
    return {"funnel": manifest["funnel"], "steps": steps, "llm": manifest["llm"], "prs": prs}


def _without_details(scores: dict[str, Any]) -> dict[str, Any]:
    for agent in scores["agents"]:
        if agent["scores"]:
            agent["scores"] |= {"per_pr": [], "per_round": []}
    return scores
