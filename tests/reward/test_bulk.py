"""Grading many patches: a predictions file, threads, and a cache that is freed meanwhile."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from mergemine.errors import BadInput
from mergemine.files import read_folder
from mergemine.grading import grade
from mergemine.grading.predictions import read_predictions
from mergemine.sandbox import choose
from mergemine.sandbox.layers import Layers, held
from mergemine.verifier.launch import Launch
from reward.submissions import FIX, START
from support import Repo, mine
from support.command import MERGEMINE

ROWS = [{"instance_id": "a-1", "model_patch": "é\r\n"}, {"instance_id": "a-2", "model_patch": None}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.jsonl", LINES.encode()),
        ("p.jsonl", f"\n{LINES}".replace("\n", "\r\n").rstrip().encode("utf-8-sig")),
        ("p.json", LINES.encode()),
        ("p.json", json.dumps(ROWS, indent=1).encode("utf-16")),
        (
            "p.json",
            json.dumps({row["instance_id"]: {"model_patch": row["model_patch"]} for row in ROWS}).encode(),
        ),
    ],
)
def test_predictions_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    entries, problems = read_predictions(tmp_path / name, {"a-1": tmp_path, "a-2": tmp_path})
    assert ([entry.prediction.model_dump(exclude_unset=True) for entry in entries], problems) == (ROWS, [])


def test_a_held_layer_is_not_removed(tmp_path):
    layers = Layers(tmp_path)
    folder = layers.get("project", "key", lambda folder: (folder / "file").touch())
    with held([folder]):
        layers.remove("project", "key")
        assert (folder / "file").exists()
    layers.remove("project", "key")
    assert not folder.exists()


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("bulk") / "calc", START | {"own": "layer"})
    repo.squash(1, FIX)
    return mine(repo.path.parent / "run", repo).tasks[1]


@pytest.fixture(scope="module")
def gold(task):
    return (task / "solution/patch.diff").read_text()


@pytest.mark.slow
def test_a_dataset_is_graded_and_resumed(task, gold, tmp_path):
    def grade_file(*lines):
        (tmp_path / "p.jsonl").write_text("\n".join(lines))
        done = subprocess.run([MERGEMINE, "grade", task.parent, tmp_path / "p.jsonl"], capture_output=True)
        return done.returncode, json.loads(done.stdout)

    good = [
        json.dumps({"instance_id": task.name, "model_name_or_path": model, "model_patch": patch})
        for model, patch in (("a", gold), ("a", None), ("b", "nonsense"))
    ]
    status, summary = grade_file(*good[:2], "{", '{"instance_id": "x"}', good[2].replace(task.name, "other"))
    assert (status, summary["models"]["a"]["resolved_rate"], summary["models"]["a"]["mean_reward"]) == (
        1,
        0.5,
        0.5,
    )
    for problem, words in zip(
        summary["not_graded"], ("line 3", "model_patch", "no task 'other'"), strict=True
    ):
        assert words in problem

    # A verdict that is there is believed, and a line that a kill cut short is not.
    verdicts = tmp_path / "p.graded.jsonl"
    verdicts.write_text(
        verdicts.read_text().replace('"reward": 1.0', '"reward": 0.8') + '{"instance_id": "lo'
    )
    status, summary = grade_file(*good)
    assert (status, [model["mean_reward"] for model in summary["models"].values()]) == (0, [0.4, 0.0])
    assert [json.loads(line)["reward"] for line in verdicts.read_text().splitlines()] == [0.8, 0.0, 0.0]

    # A model's new patch replaces its old ones. One that has left the file keeps its verdict.
    grade_file(json.dumps({"instance_id": task.name, "model_name_or_path": "a", "model_patch": f"{gold}\n"}))
    rows = map(json.loads, verdicts.read_text().splitlines())
    assert [(row["model_name_or_path"], row["reward"]) for row in rows] == [("a", 1.0), ("b", 0.0)]


@pytest.mark.slow
def test_predictions_are_not_scored_as_one_patch(task, gold, tmp_path):
    (path := tmp_path / "p.jsonl").write_text(json.dumps({"instance_id": task.name, "model_patch": gold}))
    done = subprocess.run([MERGEMINE, "grade", task, path], capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"give the folder of tasks" in done.stderr


@pytest.mark.slow
def test_the_output_never_overwrites_another_file(task, gold, tmp_path):
    line = json.dumps({"instance_id": task.name, "model_patch": gold})
    (path := tmp_path / "p.jsonl").write_text(line)
    done = subprocess.run([MERGEMINE, "grade", task.parent, path, "--output", path], capture_output=True)
    assert (done.returncode, path.read_text()) == (1, line)


@pytest.mark.slow
def test_threads_grade_at_once(task, gold):
    with ThreadPoolExecutor(6) as pool:
        assert [details["reward"] for details in pool.map(grade, [task] * 6, [gold, ""] * 3)] == [
            1.0,
            0.0,
        ] * 3
    with pytest.raises(BadInput, match="lacks environment"):
        grade(task.parent, gold)


@pytest.mark.slow
def test_a_layer_that_another_run_freed_is_built_again(task):
    environment = read_folder(task / "environment")
    launcher = choose("local").open(environment)
    choose("local").discard(environment)
    assert launcher(Launch("cat /workspace/repo/own", 60)).stdout == b"layer"
