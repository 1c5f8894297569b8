"""What bulk grading hands to the verifier, and what it keeps. No sandbox runs."""

import json
import os

import pytest
from mergemine.errors import BadInput
from mergemine.grading import bulk


@pytest.fixture
def grade_one(tmp_path, monkeypatch):
    (tmp_path / "a-1").mkdir()
    (tmp_path / "a-1/task.toml").touch()
    monkeypatch.setattr(bulk, "choose", lambda _: None)
    monkeypatch.setattr(bulk, "grade", lambda _, patch, __: {"resolved": 0, "reward": 0, "got": patch.hex()})

    def grade_one(model, patch):
        prediction = {"instance_id": "a-1", "model_name_or_path": model, "model_patch": patch}
        (tmp_path / "p.jsonl").write_text(json.dumps(prediction))
        bulk.grade_all(tmp_path, tmp_path / "p.jsonl", tmp_path / "out", 1, "auto")
        return list(map(json.loads, (tmp_path / "out").read_text().splitlines()))

    return grade_one


def test_a_patch_keeps_its_bytes_that_are_not_utf8(grade_one):
    assert grade_one("a", "caf\udce9 \ud83d")[0]["got"] == b"caf\xe9 ?".hex()


def test_models_with_the_same_patch_each_keep_their_verdict(grade_one):
    for model in "abc":
        grade_one(model, "")
    assert [row["model_name_or_path"] for row in grade_one("a", "")] == ["a", "c", "b"]


def test_the_output_replaces_no_link_or_special_file(grade_one, tmp_path):
    (tmp_path / "out").symlink_to(tmp_path / "real")
    assert grade_one("a", "") and (tmp_path / "out").is_symlink()
    (tmp_path / "out").unlink()
    os.mkfifo(tmp_path / "out")
    with pytest.raises(BadInput, match="not a plain file"):
        grade_one("a", "")
