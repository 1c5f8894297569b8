"""All or nothing, rounds, and what a second run does."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import docker
import pytest
import yaml
from review.scripted import Bench, agent_image, scripted
from support.command import MERGEMINE, environment

pytestmark = pytest.mark.slow


def runs(bench, name):
    return {log.relative_to(log.parents[2]).as_posix(): log.read_text() for log in bench.logs(name)}


def test_one_failed_pr_fails_the_run_and_a_rerun_does_only_the_rest(tmp_path):
    bench = Bench(tmp_path, prs=3)
    agents = [scripted("fails-on-two", secrets={"env": ["MENDED"]})]
    # The first PR is the one that fails, and the third comes later.
    bench.write_corpus([bench.entries[1], bench.entries[0]])
    output = bench.review(agents, env={"MENDED": "not-yet"}, status=1).output
    before = runs(bench, "fails-on-two")
    assert bench.agent("fails-on-two")["failures"][0]["attempts"] == 3
    assert bench.agent("fails-on-two")["scores"] is None
    assert not list(tmp_path.glob("results/review/findings/*"))
    assert "fails-on-two has no score" in output

    bench.write_corpus(bench.entries[::-1])
    bench.review(agents, env={"MENDED": "for-good"}, review_attempts=1)
    after = runs(bench, "fails-on-two")
    assert len(after) == 3
    assert [name for name in after if after[name] == before.get(name)] == [
        f"round-1/{bench.key(1)}/attempt-1.log"
    ]
    assert len(list(tmp_path.glob("results/review/findings/fails-on-two/round-1/*.json"))) == 3


@pytest.mark.extended
def test_agents_are_compared_over_rounds_and_only_a_changed_one_runs_again(tmp_path):
    bench = Bench(tmp_path)
    output = bench.review([scripted("finds-it"), scripted("flags-all")], review_rounds=2).output
    assert re.search(r"finds-it +100.0% +2.0 +2.0 ", output)
    assert re.search(r"flags-all +100.0% +2.0 +600.0 ", output)
    scores = bench.agent("flags-all")["scores"]
    assert (len(scores["per_round"]), scores["per_pr"][0]["lines_flagged"]) == (2, 600)
    assert scores["macro"]["overall"]["grounded_recall"] is None
    assert len(set(runs(bench, "finds-it").values())) == 2

    kept = runs(bench, "finds-it")
    golden = tmp_path / f"golden/{bench.key(1)}.json"
    golden.write_text(json.dumps(json.loads(golden.read_text())).replace("calc.py", "elsewhere.py"))
    bench.review([scripted("finds-it"), scripted("flags-all", configuration={"does": "finds-nothing"})])
    assert runs(bench, "finds-it") == kept
    assert bench.agent("finds-it")["scores"]["macro"]["overall"]["location_recall"] == 0
    assert bench.agent("flags-all")["scores"]["findings_per_pr"] == 0
    assert not (tmp_path / "results/review/findings/finds-it/round-2").exists()


def eventually(check):
    deadline = time.monotonic() + 300
    while not (found := check()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return found


def descendants(pid):
    children = [
        int(c) for task in Path(f"/proc/{pid}/task").glob("*/children") for c in task.read_text().split()
    ]
    return [pid, *(below for child in children for below in descendants(child))]


@pytest.mark.docker
def test_a_container_is_limited_and_does_not_outlive_a_killed_run(tmp_path):
    bench, api, key = Bench(tmp_path), docker.from_env().api, "sk-in-no-arguments"
    with agent_image() as image:
        agents = [scripted("hangs", image, secrets={"env": ["SERVICE_KEY"]})]
        settings = {"repos": str(bench.repo), "review_corpus": "corpus.json", "review_agents": agents}
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))
        env = environment(SERVICE_KEY=key, GIT_ALLOW_PROTOCOL="file")
        with subprocess.Popen([MERGEMINE, "run", "review"], cwd=tmp_path, env=env) as process:
            try:
                (running,) = eventually(lambda: api.containers(filters={"ancestor": image}))
                details = api.inspect_container(running["Id"])
                arguments = [Path(f"/proc/{pid}/cmdline").read_text() for pid in descendants(process.pid)]
            finally:
                for pid in descendants(process.pid):
                    os.kill(pid, signal.SIGKILL)
        limits = details["HostConfig"]
        ours = {details["Id"], limits["NetworkMode"].removeprefix("container:")}
        volumes = {mount["Name"] for mount in details["Mounts"] if mount["Type"] == "volume"}
        eventually(lambda: not ours & {one["Id"] for one in api.containers(all=True)})
        eventually(lambda: not volumes & {one["Name"] for one in api.volumes()["Volumes"] or []})
    assert any("review_pr" in line for line in arguments)
    assert not any(key in line for line in arguments)
    assert "mergemine" in details["Config"]["Labels"]
    assert sorted(mount["Destination"] for mount in details["Mounts"]) == [
        "/work/out",
        "/work/pr",
        "/work/repo",
    ]
    assert (limits["Memory"], limits["Privileged"]) == (16 << 30, False)
    assert 0 < limits["NanoCpus"] <= 4e9
    assert not limits["DeviceRequests"] and not limits["Devices"]
