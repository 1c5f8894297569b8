"""`reproduce=<manifest>`, and the `publish` target as far as it needs no Docker."""

import hashlib
import json
import shutil
import subprocess
import tomllib

import pytest
import yaml
from mergemine.errors import BadInput
from mergemine.files import read_folder
from publishing.hub import Hub
from publishing.project import MIT, RECIPES, calc_repository
from publishing.steps import candidates, failures, numbers
from support import mine

pytestmark = pytest.mark.slow
PIN = "pins/local__calc-1.json"


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    """Mined with settings of its own and published. Then the repository moves on, and is moved away."""
    top = tmp_path_factory.mktemp("mined")
    repo = calc_repository(top)
    settings = {"recipes": RECIPES, "validation_timeout_sec": 555, "base_image": "base.example/debian:12"}
    result = mine(top / "run", repo, "publish", **settings)
    assert sorted(result.tasks) == [1, 2]
    repo.git("tag", "v7.0", "v1.0")
    repo.git("tag", "--delete", "v1.0")
    repo.squash(
        4, {"calc/more.py": "X = 1\n", "tests/test_more.py": "def test_more():\n    import calc.more\n"}
    )
    (top / "clones").mkdir()
    repo.path.rename(top / "clones/calc")
    result.clones, result.dataset, result.settings = (
        top / "clones",
        result.folder / "results/dataset",
        settings,
    )
    return result


class Copy:
    """The manifest and its pins, without the tasks, to be tampered with."""

    def __init__(self, mined, folder):
        shutil.copytree(mined.folder / "results/pins", folder / "pins")
        self.folder, self.path, self.manifest = folder, folder / "manifest.json", mined.manifest
        self.task = next(task for task in self.manifest["tasks"] if task["pr"] == 1)
        self.save()

    def save(self):
        self.path.write_text(json.dumps(self.manifest))
        return self.path

    def edit(self, name, change):
        document = json.loads((self.folder / name).read_text())
        change(document)
        (self.folder / name).write_text(json.dumps(document))
        self.manifest["checksums"][name] = hashlib.sha256((self.folder / name).read_bytes()).hexdigest()
        return self.save()

    @property
    def lock(self):
        return json.loads((self.folder / PIN).read_text())["lock"]


@pytest.fixture
def copy(mined, tmp_path, monkeypatch):
    (tmp_path / "run").mkdir()
    monkeypatch.chdir(tmp_path / "run")
    return Copy(mined, tmp_path / "my données")


def test_the_pins_alone_give_the_same_bytes(mined, copy, tmp_path):
    result = mine(tmp_path / "run", reproduce=str(copy.path), validation_timeout_sec=1)
    assert result.digests == mined.digests
    assert read_folder(result.folder / "results/tasks") == read_folder(mined.folder / "results/tasks")
    assert "2 identical" in result.output and result.manifest["reproduction"]["holds"]
    # Nothing was resolved, the tests did run, and the one that crashes was not started again.
    assert not (result.folder / "envs/.resolved").exists()
    log = (result.folder / "results/work/local__calc/1/post.log").read_text()
    assert "passed" in log and "running again" not in log
    assert str(tmp_path) not in json.dumps(result.manifest)
    # So the reproduction can be reproduced.
    assert result.manifest["checksums"][PIN] and len(result.manifest["checksums"]) == len(
        copy.manifest["checksums"]
    )
    assert "Nothing to be done" in mine(result.folder, reproduce=str(copy.path)).output


def test_each_difference_is_reported(mined, copy, tmp_path):
    def change(pin):
        pin["f2p"].append("tests/test_calc.py::test_gone\x1b[2J")
        pin["files"]["tests/f2p.json"] = "0" * 64

    copy.task["digest"] = "sha256:" + "0" * 64
    copy.edit(PIN, change)
    with (copy.folder / "pins/local__calc-2.json").open("a") as pin:
        pin.write(" ")
    result = mine(tmp_path / "run", reproduce=str(copy.folder), status=1)
    found = {entry["pr"]: entry for entry in result.manifest["reproduction"]["tasks"]}
    assert (found[1]["result"], found[1]["files"]) == ("other_lists", ["tests/f2p.json"])
    assert found[1]["f2p"]["missing"] == ["tests/test_calc.py::test_gone\x1b[2J"]
    assert found[2]["result"] == "not_rebuilt"
    assert "The checksum of pins/local__calc-2.json does not match" in result.output
    assert "FAIL_TO_PASS lacks tests/test_calc.py::test_gone" in result.output and "\x1b" not in result.output

    # Other bytes with the same lists are a failure, unless the manifest is another version's.
    copy.edit(PIN, lambda pin: pin["f2p"].pop())
    result = mine(result.folder, reproduce=str(copy.folder), prs=1, status=1)
    assert "1 with the same lists" in result.output and "other bytes in tests/f2p.json" in result.output
    copy.manifest["mergemine"] = "0.0.1"
    result = mine(result.folder, reproduce=str(copy.save()), prs=1)
    assert "made by mergemine 0.0.1" in result.output and "1 with the same lists" in result.output


def test_a_clone_serves_where_the_pack_is_gone(mined, copy):
    shutil.rmtree(copy.folder / "pins/commits")
    copy.manifest["repos"][0]["url"] = str(mined.clones / "calc")
    assert "name the repository in `repos` or `clones`" in failures(candidates(copy.save()))[1]
    copy.task["merged"] = "1" * 40
    index = candidates(copy.save(), clones=[str(mined.clones)])
    assert numbers(index) == [2]
    assert f"Commit {'1' * 40} is missing from local/calc" in failures(index)[1]


def test_line_ends_and_a_bom_do_no_harm(copy):
    for path in copy.folder.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    copy.path.write_bytes(b"\xef\xbb\xbf" + copy.path.read_bytes())
    assert numbers(candidates(copy.path)) == [2, 1]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format": 2}, "has format 2.*upgrade"),
        ({"format": "x"}, "is no manifest"),
        ({"checksums": None}, "field `checksums`"),
        ({"tasks": []}, "lists no usable task"),
        ({"settings": {"base_image": "x\nRUN id"}}, "In the settings of.*base_image"),
    ],
)
def test_a_bad_manifest_is_refused(copy, change, said):
    copy.manifest |= change
    with pytest.raises(BadInput, match=said):
        candidates(copy.save())


def test_a_run_does_not_overwrite_what_it_reproduces(mined, monkeypatch):
    monkeypatch.chdir(mined.folder)
    for origin in ("results/manifest.json", "."):
        with pytest.raises(BadInput, match="another folder"):
            candidates(origin)


def test_only_the_settings_that_decide_a_task_are_taken(copy):
    copy.manifest["settings"] |= {"repos": ["/x"], "hub_dataset": "a/b", "sandbox": "docker", "llm": "a/b"}
    taken = candidates(copy.save())["reproduction"]["settings"]
    assert taken["validation_timeout_sec"] == 555
    assert not {"repos", "hub_dataset", "sandbox", "llm"} & set(taken)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("base", "--output=x"),
        ("pr", "../1"),
        ("language", "..model"),
        ("repo", "a\nb/c"),
        ("merged_at", "$(id)"),
    ],
)
def test_a_malformed_task_is_named_and_the_rest_go_on(copy, field, value):
    copy.task[field] = value
    index = candidates(copy.save())
    assert numbers(index) == [2]
    assert f"Task 2 of manifest.json is malformed: field `{field}`" in index["reproduction"]["malformed"][0]


def test_nothing_outside_the_manifests_folder_is_read(copy, tmp_path):
    outside = shutil.move(copy.folder / PIN, tmp_path / "outside.json")
    (copy.folder / PIN).symlink_to(outside)
    for name in (PIN, "../outside.json", str(outside)):
        copy.task["pin"], copy.manifest["checksums"][name] = name, copy.manifest["checksums"][PIN]
        assert "leads out of its folder" in failures(candidates(copy.save()))[1]


def test_a_repositorys_name_is_no_path(copy, tmp_path):
    copy.task["repo"] = "../../../x"
    copy.manifest["repos"].append({**copy.manifest["repos"][0], "repo": "../../../x"})
    assert candidates(copy.save())["candidates"][1]["repo_id"] == "..-..-..__x"
    assert {path.name for path in tmp_path.iterdir()} == {"run", copy.folder.name}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda pinned: pinned["lock"]["files"].update({"../../x": ""}), "leaves its folder"),
        (lambda pinned: pinned["lock"]["variables"].update({"A": "b\nRUN id"}), "a value of one line"),
        (lambda pinned: pinned["lock"]["toolchain"][0].update(file="../a-1-0.conda"), "conda-forge file"),
        (lambda pinned: pinned["common_packages"]["tools"][0].update(sha256=""), "has no SHA-256"),
    ],
)
def test_a_lock_stays_inside_its_task(copy, change, said):
    assert said in failures(candidates(copy.edit(copy.lock, change)))[1]


def test_the_published_folder(mined):
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=mined.dataset, check=True)
    files = read_folder(mined.dataset)
    listed = {line.split("  ")[1] for line in files.pop("SHA256SUMS").decode().splitlines()}
    assert listed == set(files)
    references = tomllib.loads(files["dataset.toml"].decode())["tasks"]
    assert {task["name"].split("/")[1]: task["digest"] for task in references} == mined.digests
    assert files["licenses/local__calc/LICENSE"] == MIT.encode()
    card = files["README.md"].decode()
    assert yaml.safe_load(card.split("---\n")[1])["license"] == ["mit"]
    assert "[MIT](licenses/local__calc/LICENSE)" in card and "--config reproduce=" in card
    assert not any(str(mined.folder.parent).encode() in content for content in files.values())
    assert "not uploaded" in mined.output


@pytest.mark.extended
def test_upload_and_reproduce_from_the_hub(mined, tmp_path):
    with Hub(tmp_path / "home") as hub:
        wrong = hub.env | {"HF_TOKEN": "hf_wrong"}
        first = {"reproduce": str(mined.dataset), "hub_dataset": "me/calc"}
        result = mine(tmp_path / "a", None, "publish", env=wrong, status=1, **first)
        assert "hf auth login" in result.output and "hf_wrong" not in result.output
        result = mine(result.folder, None, "publish", env=hub.env, **first)
        uploaded = hub.datasets["me/calc"]
        assert uploaded["private"] and "which is private" in result.output
        assert uploaded["files"] == read_folder(result.folder / "results/dataset")
        assert b"mergemine run --config reproduce=me/calc\n" in uploaded["files"]["README.md"]

        # The second upload takes away the task that is gone, and leaves the owner's own file.
        uploaded["files"]["notes.txt"] = b"Mine."
        hub.requests.clear()
        result = mine(
            tmp_path / "b", None, "publish", env=hub.env, reproduce="me/calc", prs=2, hub_dataset="me/calc"
        )
        assert result.digests == {"local__calc-2": mined.digests["local__calc-2"]}
        assert not any("base.tar" in request for request in hub.requests)
        assert uploaded["files"] == read_folder(result.folder / "results/dataset") | {"notes.txt": b"Mine."}

        settings = {"reproduce": "me/calc", "prs": 2, "hub_dataset": "me/open", "hub_private": False}
        assert "which is public" in mine(result.folder, None, "publish", env=hub.env, **settings).output

        (result.tasks[2] / "instruction.md").write_text("Edited.")
        assert (
            "has changed since"
            in mine(result.folder, None, "publish", env=hub.env, status=1, **settings).output
        )
