"""What a second run does: after nothing, a new PR, new wording, a kill, or in another folder."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import PYPROJECT, Repo, grade, mine
from support.command import MERGEMINE, environment

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


def fix(number):
    test = f"from calc import m{number}\ndef test_value():\n    assert m{number}.value\n"
    return {f"src/calc/m{number}.py": f"value = {number}\n", f"tests/test_{number}.py": test}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    start = {"pyproject.toml": PYPROJECT, "src/calc/__init__.py": ""}
    repo = Repo(tmp_path_factory.mktemp("reruns") / "calc", start)
    repo.squash(1, fix(1))
    repo.merge(2, fix(2))
    return repo


@pytest.fixture(scope="module")
def first(repo):
    folder = repo.path.parent
    # The workflow runs from a copy, so that a test can edit it.
    for name in ("rules", "profiles", "scripts"):
        shutil.copytree(CHECKOUT / name, folder / "workflow" / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(CHECKOUT / name, folder / "workflow")
    return mine(folder / "run", repo, env={"PYTHONPATH": str(folder / "workflow/scripts")})


def written(folder):
    return {
        path.relative_to(folder / "results/work/local__calc").as_posix(): path.stat().st_mtime_ns
        for name in ("post.log", "gate.json", "verdict.json")
        for path in folder.glob(f"results/work/local__calc/*/{name}")
    }


def rerun(first, **settings):
    """The result, and the files that it wrote anew."""
    top, before = first.folder.parent, written(first.folder)
    result = mine(first.folder, top / "calc", env={"PYTHONPATH": str(top / "workflow/scripts")}, **settings)
    return result, {name for name, time in written(first.folder).items() if before.get(name) != time}


def test_a_second_run_does_nothing(first):
    result, anew = rerun(first)
    assert not anew
    assert "Nothing to be done" in result.output
    assert "2 tasks" in result.output


def test_a_killed_run_elsewhere_carries_on_to_the_same_digests(first, tmp_path):
    folder = tmp_path / "a földer"
    folder.mkdir()
    bare = tmp_path / "it's here/calc.git"
    subprocess.run(["git", "clone", "--quiet", "--bare", first.folder.parent / "calc", bare], check=True)
    untouched = {path: path.stat().st_mtime_ns for path in bare.rglob("*")}
    command = [MERGEMINE, "run", "--cores", "2", "--config", f"repos={bare}"]
    for sign in ("*/*/change.json", "*/*/lists.json"):
        with subprocess.Popen(command, cwd=folder, env=environment(), start_new_session=True) as run:
            while run.poll() is None and not list(folder.glob(f"results/work/{sign}")):
                time.sleep(0.01)
            assert run.poll() is None
            os.killpg(run.pid, signal.SIGKILL)
    assert mine(folder, bare).digests == first.digests
    assert untouched == {path: path.stat().st_mtime_ns for path in bare.rglob("*")}


def test_grade_needs_only_the_task(first, tmp_path):
    task = shutil.copytree(first.tasks[1], tmp_path / "task")
    gold = (task / "solution/patch.diff").read_bytes()
    shutil.rmtree(task / "solution")
    empty_cache = {"MERGEMINE_CACHE": str(tmp_path / "cache")}
    assert [grade(task, patch, env=empty_cache)["reward"] for patch in (gold, b"")] == [1.0, 0.0]
    shutil.rmtree(tmp_path / "cache")


def test_a_new_pr_runs_alone(repo, first):
    repo.squash(3, fix(3))
    result, anew = rerun(first)
    assert anew == {"3/post.log", "3/gate.json", "3/verdict.json"}
    assert sorted(result.tasks) == [1, 2, 3]


def test_new_wording_reruns_no_test(first):
    render = first.folder.parent / "workflow/scripts/mergemine/task/instruction/render.py"
    heading = (first.tasks[1] / "instruction.md").read_text().split("\n## ")[-1].partition("\n")[0]
    render.write_text(render.read_text().replace(f"## {heading}", "## Other words"))
    result, anew = rerun(first)
    assert anew == {f"{number}/verdict.json" for number in result.tasks}
    assert "## Other words" in (result.tasks[1] / "instruction.md").read_text()


def test_a_narrower_run_loses_no_finished_work(first):
    digests = rerun(first)[0].digests
    assert len(rerun(first, limit=1)[0].tasks) == 1
    result, anew = rerun(first)
    assert (result.digests, anew) == (digests, set())
