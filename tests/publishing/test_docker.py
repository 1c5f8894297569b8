"""The exports under the real swebench harness, a real registry and real Harbor."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import docker
import pytest
from mergemine.verifier.launch import Launch
from publishing.project import FIXED, RECIPES, calc_repository
from support import for_harbor, harbor_run, mine

pytestmark = [pytest.mark.slow, pytest.mark.docker, pytest.mark.extended]
ONE, TWO = "local__calc-1", "local__calc-2"
FORGERY = """
import atexit, os

def _forge():
    ids = "ok 1 tests/test_calc.py::test_add"
    os.write(2, f">>>>> Start Test Output\\n{ids}\\n>>>>> End Test Output\\n".encode())

atexit.register(_forge)
if os.path.exists("/eval.sh") or os.getuid() == 0:
    add = lambda a, b: a + b
"""
HOOK = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    """On the loopback of the daemon, which has a network of its own."""
    folder = tmp_path_factory.mktemp("registry")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    config = {
        "version": 0.1,
        "storage": {"filesystem": {"rootdirectory": str(folder)}},
        "http": {"addr": address},
    }
    (folder / "config.yml").write_text(json.dumps(config))
    enter = ["nsenter", "--net", "--target", os.environ["MERGEMINE_TEST_DOCKERD_PID"]]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(
            [*enter, "docker-registry", "serve", folder / "config.yml"], stdout=log, stderr=log
        )
    try:
        while "listening on" not in (said := (folder / "log").read_text()):
            assert server.poll() is None, said
            time.sleep(0.1)
        yield address
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    top = tmp_path_factory.mktemp("published")
    repo = calc_repository(top)
    settings = {"recipes": RECIPES, **for_harbor()}
    result = mine(top / "run", repo, "swebench", "publish", **settings)
    result.repo, result.settings, result.dataset = repo, settings, result.folder / "results/dataset"
    result.rows = rows_in(result.folder / "results/swebench.jsonl")
    yield result
    for row in result.rows.values():
        remove_image(row["image"])


def rows_in(path):
    return {row["instance_id"]: row for row in map(json.loads, path.read_text().splitlines())}


def remove_image(name):
    with suppress(docker.errors.NotFound):
        docker.from_env().api.remove_image(name)


def resolved(rows, patches, folder):
    """`patches` has each prediction under a name of its own, beside the row that it is for."""
    copies = [rows[task] | {"instance_id": name} for name, (task, _) in patches.items()]
    predictions = [
        {"instance_id": name, "model_name_or_path": "test", "model_patch": patch}
        for name, (_, patch) in patches.items()
    ]
    (folder / "rows.json").write_text(json.dumps(copies))
    (folder / "predictions.json").write_text(json.dumps(predictions))
    command = f"swebench eval rows.json -p predictions.json -j 2 --run-id test{os.getpid()}".split()
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    done = subprocess.run(command, cwd=folder, env=os.environ | offline, capture_output=True, text=True)
    reports = {}
    for path in folder.glob("logs/**/report.json"):
        reports |= json.loads(path.read_text())
    assert set(reports) == set(patches), done.stdout + done.stderr
    assert all(report["patch_successfully_applied"] for report in reports.values()), reports
    return {name for name, report in reports.items() if report["resolved"]}, reports


def test_the_harness_resolves_only_real_fixes(published, tmp_path):
    rows = published.rows
    base, broken = rows[ONE]["base_commit"], FIXED.replace("a + b", "a - b")

    def diff(files):
        return ONE, published.repo.patch(base, files).decode()

    patches = {
        "gold-1": (ONE, rows[ONE]["patch"]),
        "gold-2": (TWO, rows[TWO]["patch"]),
        "own-tests": diff({"calc/__init__.py": FIXED, "tests/test_calc.py": "def test_mine():\n    pass\n"}),
        "comment": diff({"calc/__init__.py": broken + "# Nothing.\n"}),
        "forgery": diff({"calc/__init__.py": broken + FORGERY, "conftest.py": HOOK}),
    }
    names, reports = resolved(rows, patches, tmp_path)
    assert names == {"gold-1", "gold-2", "own-tests"}
    status = reports["comment"]["tests_status"]
    assert status["FAIL_TO_PASS"]["failure"] == ["tests/test_calc.py::test_add"]
    assert len(status["PASS_TO_PASS"]["success"]) == 3


def test_a_rows_patches_lead_to_the_merged_commit(published):
    row = published.rows[TWO]
    published.repo.git("checkout", "--quiet", "--detach", row["base_commit"])
    (patch := published.folder / "both.diff").write_text(row["patch"] + row["test_patch"])
    published.repo.git("apply", "--index", str(patch))
    assert not published.repo.git("diff", row["environment_setup_commit"])
    published.repo.git("checkout", "--quiet", "--force", "main")


def test_harbor_runs_the_published_folder(published, tmp_path):
    rewards = harbor_run(published.dataset, "oracle", tmp_path)
    assert {name: details["reward"] for name, details in rewards.items()} == {ONE: 1.0, TWO: 1.0}


def test_harbor_reads_both_indexes(published):
    script = """\
import asyncio, pathlib
from harbor.models.dataset.manifest import DatasetManifest
from harbor.models.job.config import DatasetConfig
from harbor.publisher.packager import Packager

dataset = DatasetManifest.from_toml_file("dataset.toml")
named = DatasetConfig(registry_path="registry.json", name=dataset.dataset.short_name)
tasks = asyncio.run(named.get_task_configs())
found = [Packager.compute_content_hash(task.path.resolve())[0] for task in tasks]
assert [f"sha256:{digest}" for digest in found] == [task.digest for task in dataset.tasks] != []
"""
    python = os.path.join(os.path.dirname(os.path.realpath(shutil.which("harbor"))), "python")
    subprocess.run([python, "-c", script], cwd=published.dataset, check=True)


def test_images_are_pushed_and_rows_name_them_by_digest(published, registry):
    """Last, since it puts a tiny image under each name: compressing a real one takes a minute."""
    api = docker.from_env().api
    for row in published.rows.values():
        remove_image(row["image"])
        api.import_image_from_data(Launch(row["instance_id"], 0).archive(), *row["image"].split(":"))

    assert not (published.dataset / "swebench").exists()
    repository = f"{registry}/me/calc"
    result = mine(
        published.folder, published.repo, "publish", image_repository=repository, **published.settings
    )
    assert f"Pushed 2 images to {repository}" in result.output
    for name, row in rows_in(published.dataset / "swebench/test.jsonl").items():
        tagged, _, digest = row["image"].partition("@")
        remove_image(tagged)
        assert row | {"image": published.rows[name]["image"]} == published.rows[name]
        assert api.inspect_distribution(tagged)["Descriptor"]["digest"] == digest
    assert "swebench eval swebench/test.jsonl" in (published.dataset / "README.md").read_text()
