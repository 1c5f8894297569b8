"""Where a PR's commits come from, and what its frozen clone holds."""

import subprocess
from pathlib import Path

import pytest
from mergemine.errors import BadInput
from mergemine.review.commits import locate
from mergemine.review.records import PullInfo
from mergemine.review.runner import frozen
from support import Repo


def pull(base, head, repo=""):
    return PullInfo(repo=repo, nwo="acme/calc", pr_number=1, base=base, head=head)


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_history_is_cut_but_base_and_head_relate_as_they_did(tmp_path, monkeypatch):
    monkeypatch.setattr(frozen, "DEPTH", 2)
    repo = Repo(tmp_path / "a:b é", {"link": Path("../outside"), ".gitattributes": "old -diff\n"})
    for number in range(5):
        repo.commit(f"Old {number}", {"old": str(number)})
    repo.git("checkout", "--quiet", "-b", "pr")
    repo.commit("Begin", {"new é.txt": "one\r\n", "image": b"\0\1"})
    repo.git("checkout", "--quiet", "main")
    for number in range(5):
        repo.commit(f"Meanwhile {number}", {"main": str(number)})
    repo.git("checkout", "--quiet", "pr")
    repo.git("merge", "--quiet", "--no-edit", "main")
    head = repo.commit("Finish", {"old": None})
    repo.git("checkout", "--quiet", "main")
    base = repo.commit("Moved on", {"main": "later"})
    repo.commit("Future", {"fix": "the answer"})
    repo.git("tag", "v2")
    repo.git("gc", "--quiet")

    # The attributes of the folder that the run starts in have no say.
    monkeypatch.chdir(tmp_path)
    Path(".gitattributes").write_text("* -diff\n")
    frozen.build_mounts(tmp_path / "work", repo.path / ".git", pull(base, head))
    clone = tmp_path / "work/repo"
    for question in (["log", "--format=%H", f"{base}..{head}"], ["merge-base", "--all", base, head]):
        assert git(clone, *question) == git(repo.path, *question)
    assert (tmp_path / "work/pr/diff.patch").read_bytes() == repo.git("diff", f"{base}...{head}")
    assert git(clone, "rev-parse", "--is-shallow-repository") == "true\n"
    assert "Old 0" not in git(clone, "log", "--all", "--format=%s")
    stored = git(clone, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()
    assert set(stored) == set(git(clone, "rev-list", "--objects", "--no-object-names", base, head).split())
    assert git(clone, "for-each-ref", "refs/heads", "refs/tags", "refs/remotes") == ""
    assert git(clone, "fsck", "--no-progress") + git(clone, "status", "--porcelain") == ""
    assert (clone / "link").readlink() == Path("../outside")
    assert not [path for path in clone.rglob("*") if path.is_file() and b"a:b" in path.read_bytes()]


@pytest.fixture
def github(tmp_path, monkeypatch):
    """A folder that git takes for github.com."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.file://{tmp_path}/forge/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    return tmp_path / "forge"


OFF = {"*": {"kind": "off"}}


@pytest.mark.parametrize("place", ["acme/calc", "review-bench/acme_calc.git"])
def test_commits_are_fetched_once_from_the_repository_or_its_mirror(github, tmp_path, place):
    repo = Repo(tmp_path / "whole", {"a": "0"})
    repo.commit("Older", {"a": "00"})
    base, head = (repo.commit("Change", {"a": text}) for text in "12")
    repo.git("clone", "--quiet", "--bare", "--depth=2", f"file://{repo.path}", str(github / place))
    wanted = pull(base, head, "https://github.com/acme/calc")
    found = locate([wanted], [], OFF)
    github.rename(tmp_path / "gone")
    assert locate([wanted], [], OFF) == found
    frozen.build_mounts(tmp_path / "work", Path(found[wanted.key]), wanted)
    assert git(tmp_path / "work/repo", "log", "--format=%H").split() == [head, base]


def test_missing_or_unrelated_commits_are_refused(github, tmp_path):
    repo = Repo(tmp_path / "calc")
    base = repo.commit("One", {"a": "1"})
    repo.git("checkout", "--quiet", "--orphan", "other")
    head = repo.commit("Two", {"a": "2"})
    with pytest.raises(BadInput, match=r"acme_calc_1-ffffffff were not found.*`repos`"):
        locate([pull(base, "f" * 40, "https://github.com/acme/calc")], [str(repo)], OFF)
    with pytest.raises(BadInput, match="share no history"):
        locate([pull(base, head, str(repo))], [], OFF)


def test_a_partial_clone_serves_only_when_nothing_is_missing(github, tmp_path):
    repo = Repo(tmp_path / "calc")
    wanted = pull(repo.commit("One", {"a": "1"}), repo.commit("Two", {"a": "2"}))
    repo.git("config", "uploadpack.allowFilter", "true")
    for name, rule in (("whole", "blob:limit=1m"), ("hollow", "blob:none")):
        repo.git("clone", "--quiet", "--bare", f"--filter={rule}", f"file://{repo.path}", str(github / name))
    found = locate([wanted], [str(github / "hollow"), str(github / "whole")], OFF)
    assert found == {wanted.key: str(github / "whole")}
