"""Docker's daemon stops in the middle of a test run. The daemon is this test's own."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import docker
import pytest
from faults.trial import START, Trial, fix, no_process_left, wait_for
from support import Repo, for_harbor

pytestmark = [
    pytest.mark.slow,
    pytest.mark.extended,
    pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("dockerd"), reason="needs root and dockerd"),
    pytest.mark.skipif(
        "MERGEMINE_TEST_DOCKERD_PID" in os.environ, reason="stops its daemon: run it outside .ci/with-docker"
    ),
]

WITH_DOCKER = Path(__file__).parents[2] / ".ci/with-docker"
SHOW = "import json, os; print(json.dumps(dict(os.environ)), flush=True); os.read(0, 1)"


@contextmanager
def daemon(monkeypatch):
    """Its process and its client."""
    with subprocess.Popen(
        [WITH_DOCKER, "python3", "-c", SHOW], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as script:
        variables = json.loads(script.stdout.readline())
        for name in ("DOCKER_HOST", "DOCKER_CONFIG", "MERGEMINE_TEST_BASE_IMAGE"):
            monkeypatch.setenv(name, variables[name])
        yield int(variables["MERGEMINE_TEST_DOCKERD_PID"]), docker.from_env().api


def is_testing(client):
    try:
        return any("sleep 1.5" in str(client.top(container)) for container in client.containers())
    except docker.errors.APIError:
        return time.sleep(0.1)


def test_the_same_command_carries_on_once_the_daemon_is_back(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "calc", START)
    repo.squash(1, fix(1, "m.value and not __import__('os').system('sleep 1.5')"))
    with no_process_left(patience=90):
        with daemon(monkeypatch) as (pid, client):
            trial = Trial(repo, **for_harbor())
            trial.settings["sandbox"] = "docker"
            folder = trial.prepare(tmp_path / "run")
            with trial.start(folder, subprocess.PIPE) as run:
                wait_for(lambda: run.poll() is not None or is_testing(client))
                os.kill(pid, signal.SIGTERM)
                said = run.communicate()[0]
            assert run.returncode == 1, said
            assert "Start its daemon" in said
            assert not json.loads((folder / "results/manifest.json").read_text())["rejected"]
        with daemon(monkeypatch) as (_, client):
            trial.finish(folder)
            # The script prunes as it starts, so test_signs.py has the container that the daemon kept.
            assert not client.containers(all=True)
    trial.check_nothing_is_left(folder)
