import json
import subprocess

import pytest
from mergemine import workers

REJECTED = {"rejected": {"reason": "too_large", "detail": "Far too large."}}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results/work/calc/1").mkdir(parents=True)
    yield tmp_path.joinpath("results/work/calc/1").relative_to(tmp_path)
    while workers._idle:
        workers._idle.pop().communicate()


def gate(folder):
    workers.run_step("gate", [f"{folder}/gate.json"], "{}", [f"{folder}/gate.stderr"])
    return json.loads((folder / "gate.json").read_text())


def test_a_step_that_fails_says_why_and_its_worker_lives_on(folder):
    with pytest.raises(subprocess.CalledProcessError):
        gate(folder)
    assert "lists.json" in (folder / "gate.stderr").read_text()
    (worker,) = workers._idle
    (folder / "lists.json").write_text(json.dumps(REJECTED))
    assert gate(folder) == REJECTED
    assert workers._idle == [worker]
    assert (folder / "gate.stderr").read_text() == ""


def test_a_worker_that_died_while_idle_costs_no_job(folder):
    (folder / "lists.json").write_text(json.dumps(REJECTED))
    gate(folder)
    with workers._idle[0] as worker:
        worker.kill()
    assert gate(folder) == REJECTED
