"""Where a `review` run keeps things."""

from pathlib import Path

from .. import paths

RESULTS = paths.RESULTS / "review"
CORPUS = RESULTS / "corpus.json"
GOLDEN = RESULTS / "golden"
FINDINGS = RESULTS / "findings"
SCORES = paths.REVIEW_SCORES

WORK = paths.WORK / "review"
SETUP = WORK / "setup.json"
SCHEDULE = WORK / "schedule.json"
AGENTS = WORK / "agents"
PULLS = WORK / "pulls"
GOLDEN_COPIES = WORK / "golden"
CLONES = WORK / "clones"
RUNS = WORK / "runs"
SCRATCH = WORK / "tmp"

# In each run's folder.
OUTCOME = "outcome.json"
JUDGEMENT = "judgement.json"


def run_folder(agent: str, round_: int | str, key: str) -> Path:
    return RUNS / agent / f"round-{round_}" / key
