"""Runs real Harbor, which `.ci/with-docker` puts on PATH."""

import json
import os
import subprocess
from pathlib import Path


def for_harbor():
    """The settings of tasks that Harbor can run with no image registry."""
    image = os.environ.get("MERGEMINE_TEST_BASE_IMAGE", "debian:bookworm-slim")
    return {"base_image": image, "egress": "blackhole", "blackhole_hosts": ["forge.example"]}


def harbor_run(tasks, agent, jobs):
    """Each trial's reward details, by the name of its task's folder. Harbor's exit code says nothing."""
    command = ["harbor", "run", "-p", str(tasks), "-a", agent, "-o", str(jobs), "-n", "4", "-y", "-q"]
    done = subprocess.run(command, capture_output=True, text=True)
    found = {}
    for path in Path(jobs).glob("*/*/result.json"):
        trial = json.loads(path.read_text())
        assert not trial["exception_info"], trial["exception_info"]
        details = json.loads((path.parent / "verifier/reward-details.json").read_text())
        assert trial["verifier_result"]["rewards"] == {"reward": details["reward"]}
        found[Path(trial["config"]["task"]["path"]).name] = details
    assert found, done.stdout + done.stderr
    return found
