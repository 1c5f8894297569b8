"""Each gets one clear message. `mine` itself checks that there is no traceback."""

import socket
import subprocess

import pytest
from support import PYPROJECT, Repo, mine
from support.command import MERGEMINE

pytestmark = pytest.mark.slow

START = {"pyproject.toml": PYPROJECT, "src/calc/__init__.py": ""}
FIX = {
    "src/calc/__init__.py": "ok = True\n",
    "tests/test_a.py": "import calc\ndef test_ok():\n    assert calc.ok\n",
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("bad") / "calc", START)
    repo.squash(1, FIX)
    return repo


def test_an_unknown_setting_stops_the_run_before_any_work(tmp_path):
    assert "Did you mean `repos`" in mine(tmp_path, repo="a/b", status=2).output
    assert not (tmp_path / "results").exists()


def test_a_target_among_the_settings_is_named(tmp_path):
    assert "put it before --config" in mine(tmp_path, None, "--config", "limit=1", "publish", status=2).output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["publsh"], "No rule to produce publsh"),
        (["limit=1"], "Put settings after --config"),
        (["--config", "limit=1", "--config", "prs=2"], "Give it once"),
    ],
)
def test_a_mistyped_command_is_named(tmp_path, arguments, words):
    result = mine(tmp_path, None, *arguments, status=None)
    assert result.status
    assert words in result.output


def test_another_settings_file_is_read_as_config_yaml_is(tmp_path):
    (tmp_path / "mine.yaml").write_text("limit: 1\nlimit: 2\n")
    assert "has `limit` twice" in mine(tmp_path, None, "--configfile", "mine.yaml", status=2).output


def test_no_mistake_takes_a_task_away(repo, tmp_path):
    (own := tmp_path / "results/tasks/own-1").mkdir(parents=True)
    (own / "task.toml").write_text("mine")
    first = mine(tmp_path, repo)
    task = first.tasks[1]
    assert "results/set-aside/" in first.output
    assert (tmp_path / "results/set-aside/own-1/task.toml").read_text() == "mine"
    mine(tmp_path, tmp_path / "mistyped", status=1)
    assert list(task.parent.iterdir()) == [task]


def test_a_forgotten_repos_passes_no_example_on(repo, tmp_path):
    before = mine(tmp_path, repo).digests
    for target in ("publish", "swebench", "review_cases"):
        result = mine(tmp_path, None, target, status=2)
        assert "local__calc was mined in this folder" in result.output
        assert result.digests == before != {}
        assert result.tasks[1].is_dir()


def test_two_repositories_with_one_id_are_refused(tmp_path):
    twins = [Repo(tmp_path / folder / "calc", START) for folder in "ab"]
    assert "both have the ID local__calc" in mine(tmp_path, twins, status=2).output


def test_bad_repositories_do_not_stop_a_good_one(repo, tmp_path):
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo}", tmp_path / "shallow")
    (tmp_path / "plain").mkdir()
    bad = [tmp_path / "missing", Repo(tmp_path / "empty"), tmp_path / "shallow", tmp_path / "plain"]
    result = mine(tmp_path / "run", [*bad, repo], status=1)
    assert list(result.tasks) == [1]
    assert not result.reasons
    for message in ("There is no folder", "is empty", "git fetch --unshallow", "is not a git repository"):
        assert result.output.count(message) == 1


def test_a_dead_network_is_no_verdict(repo, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = {"UV_DEFAULT_INDEX": f"http://127.0.0.1:{closed.getsockname()[1]}/simple"}
        result = mine(tmp_path, repo, "--retries=0", status=1, env=index)
    assert (result.tasks, result.reasons) == ({}, {})
    assert "Check the network" in result.output
    assert list(mine(tmp_path, repo).tasks) == [1]


@pytest.mark.extended
def test_a_hanging_test_is_a_rejection(tmp_path):
    repo = Repo(tmp_path / "calc", START)
    repo.squash(1, FIX | {"tests/test_a.py": "import time\ndef test_hangs():\n    time.sleep(600)\n"})
    assert mine(tmp_path / "run", repo, validation_timeout_sec=5).reasons == {1: "tests_did_not_finish"}


def test_without_a_sandbox_nothing_runs(repo, tmp_path):
    no_daemon = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
    result = mine(tmp_path, repo, "--retries=0", sandbox="docker", status=1, env=no_daemon)
    assert "never runs without a sandbox" in result.output
    assert not list(tmp_path.glob("results/work/*/1/lists.json"))


def test_grade_gives_no_reward_for_what_is_no_task(tmp_path):
    done = subprocess.run([MERGEMINE, "grade", tmp_path, "/dev/null"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Give one whole folder" in done.stderr
