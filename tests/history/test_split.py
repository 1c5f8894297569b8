"""Splitting a change into source, tests and other."""

import io
import random
import tarfile
from pathlib import Path

import pytest
from mergemine.errors import Rejection
from mergemine.history.archive import archive
from mergemine.history.change import list_edits
from mergemine.history.git import Git, Tree
from mergemine.history.graph import Graph
from mergemine.history.pulls import find_pulls
from mergemine.history.selection import change_of
from support import Repo

FOLDERS = ["", "src/", "src/a b/", "tests/", "tests/data/", "docs/", "é/", "tests/__snapshots__/"]
NAMES = [
    "x.py",
    "a b.txt",
    "é.py",
    'q"uote.py',
    "back\\slash",
    "new\nline",
    "-dash",
    "*",
    "tab\t",
    "\udcff.bin",
]
CONTENTS = [
    *(b"", b"one\n", b"one\ntwo", b"one\r\ntwo\r\n", b"caf\xe9\n", b"\0\1\2", b"\x89PNG\0" * 50, b"\r"),
    b"diff --git a/x b/x\n--- a/x\n+++ b/x\n",
    Path("x.py"),
]


def last_change(repo, recipe=None):
    git = Git(repo.path / ".git")
    pull = find_pulls(Graph(git, git.text("rev-parse", "HEAD")))[0]
    (edits,) = list_edits(git, [(pull.base, pull.merged.oid)])
    return change_of(pull, edits, git, recipe or {}, "python"), git


def shuffle_files(repo, chance):
    paths = chance.sample([folder + name for folder in FOLDERS for name in NAMES], 30)
    present = {path for path in paths if (repo.path / path).is_symlink() or (repo.path / path).exists()}
    repo.write(
        {
            path: None if path in present and chance.random() < 0.4 else chance.choice(CONTENTS)
            for path in paths
        }
    )
    for path in (repo.path / path for path in paths):
        if path.is_file() and not path.is_symlink():
            path.chmod(chance.choice([0o644, 0o755]))


@pytest.mark.parametrize("seed", range(20))
def test_the_base_and_all_parts_give_the_merged_tree(tmp_path, seed):
    chance = random.Random(seed)
    repo = Repo(tmp_path / "repo", {"keep": ""})
    shuffle_files(repo, chance)
    repo.commit("Base", {})
    shuffle_files(repo, chance)
    repo.squash(1, {"src/fix.py": "fix", "tests/test_fix.py": "def test_fix(): pass"})
    change, git = last_change(repo)
    gold = change.gold_patch(git)
    change.check_parts(git, gold)

    rebuilt = Repo(tmp_path / "rebuilt")
    with tarfile.open(fileobj=io.BytesIO(archive(Tree(git, change.base)))) as tar:
        tar.extractall(rebuilt.path, filter="fully_trusted")
    rebuilt.commit("Base", {})
    assert rebuilt.git("rev-parse", "HEAD:") == repo.git("rev-parse", "HEAD^:")
    (tmp_path / "gold").write_bytes(gold)
    rebuilt.git("apply", tmp_path / "gold")
    rebuilt.write(dict.fromkeys(change.deleted_tests()))
    for file in change.hidden_files(git):
        rebuilt.write({file.path: Path(file.content.decode()) if file.mode == "120000" else file.content})
        if file.mode == "100755":
            (rebuilt.path / file.path).chmod(0o755)
    rebuilt.commit("All parts", {})
    assert rebuilt.git("rev-parse", "HEAD:") == repo.git("rev-parse", "HEAD:")


def parts(change):
    return [{edit.path for edit in part} for part in (change.source, change.tests, change.other)]


def test_each_file_goes_to_its_part(tmp_path):
    source = {
        "src/latest.py",
        "pkg/testing/tools.py",
        "pkg/contest.py",
        "pkg/test_support.py",
        "pkg/data.json",
    }
    tests = {
        "conftest.py",
        "tests/a b.png",
        "pkg/testdata/x.golden",
        "src/__snapshots__/a.snap",
        "tests/README.md",
    }
    other = {"CHANGES.rst", "docs/conf.py", "pyproject.toml", "uv.lock", ".github/workflows/ci.yml"}
    repo = Repo(tmp_path / "repo", {"keep": ""})
    repo.squash(1, dict.fromkeys(source | tests | other, "x = 1\n") | {"pkg/x_test.py": "def test_x(): pass"})
    assert parts(last_change(repo)[0]) == [source, tests | {"pkg/x_test.py"}, other]


def test_each_side_of_a_rename_has_its_own_part(tmp_path):
    repo = Repo(tmp_path / "repo", {"src/util.py": "same", "tests/test_gone.py": "", "keep": ""})
    repo.squash(1, {"src/util.py": None, "tests/util.py": "same", "tests/test_gone.py": None})
    change, _ = last_change(repo)
    assert parts(change) == [{"src/util.py"}, {"tests/util.py", "tests/test_gone.py"}, set()]
    assert change.deleted_tests() == ["tests/test_gone.py"]


def test_a_recipe_moves_files_between_parts(tmp_path):
    repo = Repo(tmp_path / "repo", {"keep": ""})
    repo.squash(1, {"tests/shipped.py": "", "checks/one.py": ""})
    change, _ = last_change(repo, {"test_paths": ["checks/**"], "source_paths": ["tests/shipped.py"]})
    assert parts(change) == [{"tests/shipped.py"}, {"checks/one.py"}, set()]


def test_a_link_out_of_the_tree_is_refused(tmp_path):
    repo = Repo(tmp_path / "repo", {"keep": ""})
    repo.squash(1, {"src/a.py": "", "tests/secret": Path("../../etc/passwd")})
    change, git = last_change(repo)
    with pytest.raises(Rejection, match="link_leaves_tree"):
        change.check_supported(Tree(git, change.merged))
