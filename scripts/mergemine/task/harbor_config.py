"""A task's `task.toml`."""

import re
from typing import Any

import tomli_w

from .. import __version__
from ..history.change import Change
from ..history.git import Git
from ..sandbox.dockerfile import COLLECT
from ..verifier.layout import PYTHON, REPO, SUBMISSION, USER
from .egress import OFFLINE_VARIABLE

AGENT_TIMEOUT = 3600
# Beyond the tests' own limit, so that the verifier scores a hang before Harbor drops the trial.
VERIFIER_MARGIN = 300
_RESOURCES = {"cpus": 2, "memory_mb": 8192, "build_timeout_sec": 3600}


def calibration(change: Change, git: Git, f2p: list[str], p2p: list[str]) -> dict[str, Any]:
    source = {edit.path.encode(errors="surrogateescape") for edit in change.source}
    counts = git("diff-tree", "-r", "-z", "--numstat", "--no-renames", change.base, change.fixed(git)).split(
        b"\0"
    )[:-1]
    rows = (row.split(b"\t", 2) for row in counts)
    lines = sum(
        int(added) + int(removed) for added, removed, path in rows if path in source and added != b"-"
    )
    # Repo2RLEnv's buckets, so that datasets from both can be sliced alike.
    sizes = {"trivial": 5 if len(f2p) <= 1 else -1, "small": 20, "medium": 80}
    return {
        "f2p_count": len(f2p),
        "p2p_count": len(p2p),
        "source_files": len(source),
        "loc_changed": lines,
        "difficulty": next((name for name, most in sizes.items() if lines <= most), "large"),
    }


def task_toml(
    facts: dict[str, Any], f2p: list[str], p2p: list[str], timeout: float, *, blackhole: bool
) -> bytes:
    offline: dict[str, Any] = {} if blackhole else {"network_mode": "no-network"}
    collect = f"{PYTHON} {COLLECT}/collect.py {COLLECT}/base.git {REPO} {SUBMISSION}"
    document = {
        "schema_version": "1.4",
        "artifacts": [SUBMISSION],
        # Harbor wants a name that starts with a letter or digit, and has no `..`.
        "task": {"name": "mergemine/" + re.sub(r"\.(?=\.)", "-", facts["id"]).lstrip("._-")},
        "agent": {"user": USER, "timeout_sec": AGENT_TIMEOUT, **offline},
        "environment": _RESOURCES,
        "verifier": {
            "user": "root",
            "timeout_sec": timeout + VERIFIER_MARGIN,
            "environment_mode": "separate",
            "collect": [{"user": "root", "command": collect, "timeout_sec": 600}],
            "environment": {**_RESOURCES, **(offline or {"env": {OFFLINE_VARIABLE: "offline"}})},
        },
        "metadata": {
            "category": "software-engineering",
            "difficulty": facts["calibration"]["difficulty"],
            "mergemine": {
                "version": __version__,
                "language": facts["language"],
                "instruction": facts["instruction"],
            },
            "repo2env": {
                "pipeline": "pr_runtime",
                "repo": facts["repo"],
                "ref": facts["base"],
                "reference": facts["url"],
                "reward_kinds": ["test_execution", "diff_similarity"],
                "pr_runtime": {
                    "pr_url": facts["url"],
                    "pr_merged_at": facts["merged_at"],
                    "base_commit": facts["base"],
                    "reward_mode": "graded",
                    "fail_to_pass": f2p,
                    "pass_to_pass": p2p,
                },
                "reward_calibration": facts["calibration"],
            },
        },
    }
    return tomli_w.dumps(document).encode(errors="replace")
