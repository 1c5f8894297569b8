"""The Slurm profile, on a real cluster that the test starts."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import PYPROJECT, Repo, mine
from support.command import MERGEMINE, environment

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() or not shutil.which("slurmctld"), reason="needs root and Debian's Slurm"),
]


def test_slurm_makes_the_tasks_of_a_local_run_in_one_submission(tmp_path):
    repo = Repo(tmp_path / "calc", {"pyproject.toml": PYPROJECT, "src/calc/__init__.py": ""})
    for number in (1, 2):
        test = f"def test_new():\n    import calc.m{number}\n"
        repo.squash(number, {f"src/calc/m{number}.py": "", f"tests/test_{number}.py": test})
    local = mine(tmp_path / "local", repo)
    (folder := tmp_path / "cluster").mkdir()
    shutil.copy(local.folder / "config.yaml", folder)
    script = '"$0" run --workflow-profile slurm && cp "$MERGEMINE_TEST_SLURM_JOBS" submissions'
    with_slurm = Path(__file__).parents[2] / ".ci/with-slurm"
    subprocess.run([with_slurm, "bash", "-c", script, MERGEMINE], cwd=folder, env=environment(), check=True)
    tasks = json.loads((folder / "results/manifest.json").read_text())["tasks"]
    assert {task["id"]: task["digest"] for task in tasks} == local.digests != {}
    # The other is the check of the sandbox on a node.
    assert len((folder / "submissions").read_text().splitlines()) == 2
