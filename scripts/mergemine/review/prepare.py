"""Checks all that a run needs before any agent starts, and writes each job's own input files.

A file is rewritten only when it differs, so that a new PR or a changed agent reruns only its own jobs.
"""

import shutil
import time
from pathlib import Path
from typing import Any

from ..errors import BadInput
from ..files import read_json, remove_folder, to_json, update_file
from . import layout
from .agents import Agent
from .commits import locate
from .records import PullInfo, read_corpus, read_golden
from .runner import in_bubblewrap
from .runner.images import pin_image
from .runner.relay import relay_folder
from .runner.secrets import Secrets


def prepare(settings: dict[str, Any]) -> dict[str, Any]:
    corpus = Path(settings["review_corpus"]).expanduser()
    pulls = read_corpus(corpus)[: settings["review_limit"]]
    if not pulls:
        raise BadInput(f"{corpus} lists no pull request, so there is nothing to review.")
    golden = _golden_folder(corpus, settings["review_golden"])
    answers = {pull.key: read_golden(golden, pull).findings if golden else [] for pull in pulls}
    agents = [Agent.model_validate(entry) for entry in settings["agents"]]
    for agent in agents:
        Secrets.of(agent)
    clones = locate(pulls, settings["local_repos"], settings["forges"])
    versions = [pin_image(agent) if agent.image else in_bubblewrap.pin_command(agent) for agent in agents]
    relay_folder()

    for pull in pulls:
        told = pull.model_dump(include=set(PullInfo.model_fields))
        update_file(layout.PULLS / f"{pull.key}.json", to_json(told))
        known = [finding.model_dump() for finding in answers[pull.key]]
        update_file(layout.GOLDEN_COPIES / f"{pull.key}.json", to_json(known))
    for agent, version in zip(agents, versions, strict=True):
        identity = {"agent": agent.model_dump(exclude={"display_name"}), "version": version}
        update_file(layout.AGENTS / f"{agent.name}.json", to_json(identity))
    _forget_failures()
    remove_folder(layout.SCRATCH)
    return {
        # Given the same bytes as last time, Snakemake would skip the schedule, and so every job that is due.
        "started": time.time(),
        "agents": {agent.name: agent.display_name or agent.name for agent in agents},
        "clones": clones,
        "keys": [pull.key for pull in pulls],
        "has_golden": golden is not None,
        "rounds": settings["review_rounds"],
        "attempts": settings["review_attempts"],
        "hosts": {host.lower(): address for host, address in settings["review_hosts"].items()},
        # What holds the answers.
        "hidden": sorted({str(layout.RESULTS.parent), *([str(golden)] if golden else []), *clones.values()}),
    }


def _golden_folder(corpus: Path, setting: str | None) -> Path | None:
    if setting:
        if not Path(setting).expanduser().is_dir():
            raise BadInput(f"There is no folder {setting}. Give the golden files' folder in `review_golden`.")
        return Path(setting).expanduser()
    # ReviewBench has corpus/manifest.json, corpus/test/test.json and golden/.
    return next(filter(Path.is_dir, (up / "golden" for up in corpus.resolve().parents[:3])), None)


def _forget_failures() -> None:
    for path in layout.RUNS.glob(f"*/*/*/{layout.OUTCOME}"):
        if not read_json(path)["accepted"]:
            shutil.rmtree(path.parent)
