"""Where a run keeps things, from the folder that it runs in."""

from pathlib import Path

ENVS = Path("envs")
RESULTS = Path("results")
MANIFEST = RESULTS / "manifest.json"
REPORT = RESULTS / "report.html"
SET_ASIDE = RESULTS / "set-aside"
WORK = RESULTS / "work"
CANDIDATES = WORK / "candidates.json"
SANDBOX = WORK / "sandbox.json"
HOSTS = WORK / "blackhole_hosts.json"
EXAMPLE = WORK / "example"
REVIEW_SCORES = RESULTS / "review/scores.json"
DOWNLOADS = WORK / "downloads"
PINS = RESULTS / "pins"
DATASET = RESULTS / "dataset"
SWEBENCH_ROWS = RESULTS / "swebench.jsonl"
# By target: the lines that it has for the user.
EXPORTS = {name: WORK / f"{name}.json" for name in ("swebench", "publish")}


def clone_of(repo_id: str) -> Path:
    return WORK / repo_id / "clone.git"


def folder_of(repo_id: str, pr: int) -> Path:
    return WORK / repo_id / str(pr)
