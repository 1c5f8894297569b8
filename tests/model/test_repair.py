"""A model repairs environments: one folder, mined again and again as a user would."""

import json
import shutil
from types import SimpleNamespace

import pytest
import yaml
from model.projects import FIX, HIDDEN, INSTALL, answers, needs_generating, recipe, shell
from support import PYPROJECT, Repo, for_harbor, grade, mine
from support.model import KEY, NAME, ModelServer, Raw

pytestmark = [pytest.mark.slow, pytest.mark.extended]

LOOK = "cat tools/generate.py calc/__init__.py tests/*; git log --oneline; env; cat /proc/*/environ"
# The kernel's own list of network interfaces.
INTERFACES = "echo interfaces: $(awk -F: 'NR > 2 { print $1 }' /proc/net/dev)"
SCRIPT = [shell(f"{LOOK}; {INTERFACES}"), Raw(429), Raw(502), recipe(install=INSTALL)]


def healthy(path):
    repo = Repo(path, {"pyproject.toml": PYPROJECT, "calc/__init__.py": "ONE = 0\n"})
    test = "import calc\n\n\ndef test_one():\n    assert calc.ONE == 1\n"
    repo.squash(7, {"calc/__init__.py": "ONE = 1\n", "tests/test_one.py": test})
    return repo


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("repair")
    repos, folder = [needs_generating(root / "calc"), healthy(root / "healthy")], root / "run"
    found = SimpleNamespace(root=root, folder=folder, repos=repos)
    healthy_log = folder / "results/work/local__healthy/7/post.log"
    with ModelServer(SCRIPT) as found.server:

        def with_model(key=KEY, **options):
            config = ("--config", f"llm={NAME}", f"llm_endpoint={found.server.url}")
            return mine(folder, repos, *config, env={"OPENAI_API_KEY": key}, **options)

        found.without = mine(folder, repos).manifest
        found.offered = (folder / "results/work/local__calc/1/recipe.yaml").read_text()
        before = healthy_log.stat().st_mtime_ns
        found.wrong_key = with_model("sk-wrong-0123456789", status=1)
        found.wrong_key_manifest, found.wrong_key_requests = (
            found.wrong_key.manifest,
            len(found.server.requests),
        )
        found.server.requests.clear()
        found.first = with_model()
        found.manifest, found.digests = found.first.manifest, found.first.digests
        found.healthy_ran_again = healthy_log.stat().st_mtime_ns != before
        found.files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        found.requests = len(found.server.requests)
        shutil.rmtree(folder / "results")
        found.afresh = with_model(key="")
        yield found


def test_with_no_model_the_rejection_shows_the_log_and_the_ways_on(runs):
    assert [task["pr"] for task in runs.without["tasks"]] == [7]
    assert runs.without["llm"] is None
    for entry in runs.without["rejected"]:
        assert entry["reason"] == "environment_failed"
        assert all(text in entry["detail"] for text in ("post.log", "recipe.yaml", "`llm`"))


def test_the_offered_recipe_works_once_edited_and_pasted(runs):
    offered = yaml.safe_load(runs.offered)
    offered["recipes"]["local/calc"]["install"] = INSTALL
    assert list(mine(runs.root / "pasted", runs.repos[0], prs=1, **offered).tasks) == [1]


def test_a_wrong_key_is_one_request_one_message_and_no_verdict(runs):
    manifest = runs.wrong_key_manifest
    assert runs.wrong_key_requests == 1
    assert runs.wrong_key.output.count("OPENAI_API_KEY") == 1 and "sk-wrong" not in runs.wrong_key.output
    assert sorted(entry["pr"] for entry in manifest["failed"]) == [1, 2]
    assert (manifest["rejected"], [task["pr"] for task in manifest["tasks"]]) == ([], [7])


def test_one_conversation_repairs_both_prs(runs):
    assert sorted(task["pr"] for task in runs.manifest["tasks"]) == [1, 2, 7]
    assert runs.requests == len(SCRIPT)
    repairs = runs.manifest["llm"]["repairs"]
    assert [entry["repaired"] for entry in repairs] == [True, True]
    assert len({entry["asked_for_pr"] for entry in repairs}) == 1


def test_setting_a_model_reruns_only_the_prs_that_need_it(runs):
    assert not runs.healthy_ran_again


def test_a_repaired_task_pays_for_the_fix_alone(runs):
    assert runs.afresh.lists(1) == (
        ["tests/test_digits.py::test_negative_numbers"],
        ["tests/test_digits.py::test_plain"],
    )
    task = runs.afresh.tasks[1]
    assert grade(task, (task / "solution/patch.diff").read_bytes())["reward"] == 1
    assert grade(task, b"")["reward"] == 0


def test_the_cost_and_the_transcript_are_reported(runs):
    llm = runs.manifest["llm"]
    assert (llm["model"], llm["steps"], llm["tokens"], llm["dollars"]) == (NAME, 2, 2200, 0.007)
    assert "repaired 2 of 2 environments" in runs.first.output and "2 steps and $0.01" in runs.first.output
    transcript = runs.files[runs.folder / llm["repairs"][0]["transcript"]].splitlines()
    assert [json.loads(line)["role"] for line in transcript[-4:]] == ["assistant", "tool"] * 2


def test_the_key_is_in_no_sandbox_and_no_file(runs):
    (seen,) = answers(runs.server)
    assert "BASE = 10" in seen and "HOME=/home/agent" in seen
    assert KEY not in seen + runs.first.output
    assert [path for path, data in runs.files.items() if KEY.encode() in data or b"sk-wrong" in data] == []


def test_the_shell_has_no_network(runs):
    assert "interfaces: lo\n" in answers(runs.server)[0]


def test_a_run_without_results_asks_nothing_and_makes_the_same_tasks(runs):
    assert len(runs.server.requests) == runs.requests
    assert runs.afresh.digests == runs.digests


@pytest.mark.docker
def test_a_model_repairs_in_docker(tmp_path):
    repo = needs_generating(tmp_path / "calc", prs=1)
    with ModelServer([SCRIPT[0], SCRIPT[-1]]) as server:
        settings = {"llm": NAME, "sandbox": "docker", "env": server.env, **for_harbor()}
        result = mine(tmp_path / "run", repo, **settings)
        assert list(result.tasks) == [1]
        digests = result.digests
        shutil.rmtree(tmp_path / "run/results")
        assert mine(tmp_path / "run", repo, **settings).digests == digests
    (seen,) = answers(server)
    assert len(server.requests) == 2
    assert "BASE = 10" in seen and "interfaces: lo\n" in seen
    assert not any(secret in seen for secret in (KEY, FIX, HIDDEN))
