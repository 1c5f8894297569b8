"""Finding PRs, their bases, branch syncs and duplicates in git alone."""

import pytest
from mergemine.errors import BadInput
from mergemine.forges.access import Access
from mergemine.history.change import list_edits
from mergemine.history.duplicates import find_duplicates
from mergemine.history.git import Git
from mergemine.history.graph import Graph
from mergemine.history.pulls import find_pulls
from mergemine.history.selection import change_of
from mergemine.history.source import Source
from support import Repo


def fix(name):
    return {f"src/{name}.py": name, f"tests/test_{name}.py": "def test(): pass"}


def pulls_of(repo):
    git = Git(repo.path / ".git")
    return {pull.number: pull for pull in find_pulls(Graph(git, git.text("rev-parse", "HEAD")))}


def duplicates_in(repo):
    git, pulls = Git(repo.path / ".git"), list(pulls_of(repo).values())
    edits = list_edits(git, [(pull.base, pull.merged.oid) for pull in pulls])
    changes = {p.number: change_of(p, e, git, {}, "python") for p, e in zip(pulls, edits, strict=True)}
    return list(find_duplicates(git, changes, pulls))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo", {"keep": ""})


def test_the_base_is_where_main_stood_at_the_merge(repo):
    repo.git("checkout", "-qb", "topic")
    repo.commit("Fix", fix("a"))
    repo.git("checkout", "-q", "main")
    unrelated = repo.commit("Unrelated", {"other.py": ""})
    merge = repo.merge_branch(1, "topic")
    repo.squash(2, fix("b"))
    assert {number: pull.base for number, pull in pulls_of(repo).items()} == {2: merge, 1: unrelated}


def test_prs_off_the_main_line_are_found_and_their_carrier_is_a_sync(repo):
    repo.git("checkout", "-qb", "stable")
    repo.merge(1, fix("a"))
    repo.git("checkout", "-q", "main")
    repo.merge_branch(2, "stable", "Harmless words")
    repo.squash(3, fix("b"), "Merge stable into main, release and revert")
    assert {number: bool(pull.sync) for number, pull in pulls_of(repo).items()} == {
        3: False,
        2: True,
        1: False,
    }


def test_an_issue_number_on_a_prs_own_branch_is_no_pr(repo):
    repo.merge(5, fix("a"), "Mend the crash (#4)")
    assert [(number, pull.sync) for number, pull in pulls_of(repo).items()] == [(5, "")]


def test_a_backport_is_a_duplicate_of_the_first_landing(repo):
    repo.git("branch", "stable")
    repo.squash(1, fix("a"))
    repo.git("checkout", "-q", "stable")
    repo.squash(2, fix("a") | {"CHANGES.md": "Backported"}, "Other words")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "stable", "--message", "Sync")
    assert duplicates_in(repo) == [2]


@pytest.mark.parametrize(("is_reverted", "duplicates"), [(False, [1]), (True, [])])
def test_a_copy_of_a_commit_is_a_duplicate_unless_that_was_reverted(repo, is_reverted, duplicates):
    written = {"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z"}
    repo.git("checkout", "-qb", "stable")
    repo.commit("Fix", fix("a"), **written, GIT_COMMITTER_DATE="2020-01-02T00:00:00Z")
    if is_reverted:
        repo.git("revert", "--no-edit", "HEAD")
    repo.git("checkout", "-q", "main")
    repo.commit("Fix (#1)", fix("a"), **written, GIT_COMMITTER_DATE="2020-01-03T00:00:00Z")
    repo.git("merge", "-q", "stable", "--message", "Sync")
    assert duplicates_in(repo) == duplicates


def test_a_local_repository_is_copied_with_its_gaps_and_what_it_borrows(repo, tmp_path):
    repo.commit("Add a large file", {"large": "gone"})
    repo.commit("Drop it", {"large": None})
    repo.git("tag", "--annotate", "--message=Release", "v1.0")
    repo.squash(1, fix("a"))
    repo.git("clone", "--quiet", "--shared", ".", tmp_path / "shared")
    repo.git("-C", tmp_path / "shared", "worktree", "add", "--quiet", "--detach", tmp_path / "tree")
    gone = repo.git("rev-parse", "HEAD~2:large").decode().strip()
    (repo.path / ".git/objects" / gone[:2] / gone[2:]).unlink()
    git, problem = Source.parse(str(tmp_path / "tree")).update(tmp_path / "clone.git", Access())
    assert (git.text("describe").partition("-g")[0], git("show", "HEAD:src/a.py"), problem) == (
        "v1.0-1",
        b"a",
        "",
    )


@pytest.mark.parametrize(
    "text",
    [
        *("owner/name", "owner/name/", "owner/name.git", "https://github.com/owner/name"),
        *("https://github.com/owner/name.git/", "git@github.com:owner/name.git"),
        *("ssh://git@github.com:22/owner/name", "https://user:secret@github.com/owner/name"),
        *("github.com/owner/name", "https://github.com/owner/name?tab=readme-ov-file#readme"),
    ],
)
def test_a_repository_as_people_type_it(text):
    source = Source.parse(text)
    assert (source.id, source.url) == ("owner__name", "https://github.com/owner/name")


@pytest.mark.parametrize("page", ["github.com/a/b/pull/12", "https://gitlab.com/g/a/b/-/tree/stable"])
def test_a_page_is_not_taken_for_a_repository(page):
    with pytest.raises(BadInput, match=r"Give https://\S+/a/b, and"):
        Source.parse(page)
