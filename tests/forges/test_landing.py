"""Where each PR starts and ends, however it was merged."""

from dataclasses import replace

import pytest
from forges.project import Commit, Project, fix
from forges.reading import KINDS
from support import Repo


@pytest.fixture
def project(tmp_path):
    return Project(Repo(tmp_path / "repo", {"README.md": "Sums.\n"}))


def span(pull):
    return pull.base, pull.landing


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_of_merging(serve, project, kind):
    ways = ["merge", "squash", "rebase", "fast-forward", *["squash and merge"] * (kind == "gitlab")]
    for number, how in enumerate(ways, 1):
        project.land(number, how, *fix(number), {f"more{number}.txt": "More.\n"})
        project.land(10 + number, how, fix(10 + number)[1])
    assert serve(kind, project).spans() == {number: span(pull) for number, pull in project.pulls.items()}


def test_a_rebase_leaves_out_merges_and_empty_commits(serve, project):
    pull = project.land(1, "rebase", *fix(1))
    first = pull.commits[0]
    empty = replace(first, oid="e" * 40, message="Run CI again")
    pull.commits[1:1] = [
        empty,
        Commit("f" * 40, "a" * 40, first.authored, [], "Merge branch 'main' into pr-1"),
    ]
    assert serve("github", project).spans() == {1: span(pull)}


def test_a_rebase_that_matches_only_in_part_is_not_guessed(serve, project):
    pull = project.land(1, "rebase", *fix(1))
    pull.commits[0].message = "Some other commit"
    assert serve("github", project).spans() == {1: "ambiguous_base"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_squash_of_more_commits_than_one_page_holds(serve, project, kind):
    pull = project.land(1, "squash", *fix(1))
    pull.commits[:0] = [Commit(f"{n:040}", f"{n:040}", n, [], f"Try {n}") for n in range(150)]
    assert serve(kind, project).spans() == {1: span(pull)}


def test_a_pull_request_that_came_in_with_another_keeps_its_own_commits(serve, project):
    outer = project.land(2, "merge", *fix(1), *fix(2))
    project.pulls[1] = replace(outer, number=1, commits=outer.commits[:2])
    assert serve("github", project).spans()[1] == (outer.commits[0].parents[0], outer.commits[1].oid)


@pytest.mark.parametrize("kind", KINDS)
def test_other_branches_drafts_and_unknown_numbers(serve, project, kind):
    project.repo.git("branch", "stable")
    project.land(1, "merge", *fix(1), into="stable")
    draft = project.land(2, "squash", *fix(2), draft=True)
    reading = serve(kind, project)
    assert reading.spans(prs=[1, 2, 3, 2**40]) == {
        1: "not_in_history",
        2: "draft",
        3: "unknown_pr",
        2**40: "unknown_pr",
    }
    assert reading.spans(prs=[2], skip_drafts=False) == {2: span(draft)}
    later = project.land(3, "rebase", *fix(3))
    assert reading.spans(prs=[3]) == {3: span(later)}


def test_an_issue_number_on_a_rebased_commit_is_no_pull_request(serve, project):
    base = project.log("-1")[0].oid
    project.repo.commit("Start on the sums (#9)", fix(1)[0])
    pull = project.land(1, "fast-forward", fix(1)[1])
    pull.commits = project.log(f"{base}..")
    assert serve("github", project).spans() == {1: (base, pull.landing)}


def test_a_fork_keeps_its_parent_s_pull_request_of_the_same_number(serve, project):
    inherited = project.repo.squash(1, fix(1)[1])
    project.repo.git("branch", "other")
    own = project.land(1, "merge", *fix(2), into="other", title="Something of the fork's own")
    own.merged += 10**6
    reading = serve("github", project)
    assert reading.spans()[1][1] == inherited
    assert reading.texts()[1].title == ""
