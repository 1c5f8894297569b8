"""Which issues a PR closes, and which version of each is used."""

import pytest
from forges.project import Project, fix
from forges.reading import KINDS
from mergemine.history.linked import closed_by
from mergemine.history.text import Issue
from support import Repo


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(Repo(tmp_path_factory.mktemp("issues") / "repo", {"README.md": "Sums.\n"}))
    edited, early = project.file(10, "It fails", "Somehow."), project.file(11, "Slow", "Very.")
    project.file(12, "No body", None)
    project.file(13, "Secret", "Not for all.", confidential=True)
    project.file(14, "Unrelated", "Another repository's issue has this number.")
    for issue in (edited, early):
        issue.bodies.append((project.now + 1, "On empty input."))
    project.land(1, "merge", *fix(1), closes=[10, 11, ("other/repo", 14)])
    edited.bodies.append((project.now, "The cause is in line 3."))
    edited.titles.append((project.now, "Line 3 is wrong"))
    project.land(2, "merge", *fix(2), body="Fixes #1, #12 and #99")
    project.land(3, "merge", *fix(3), closes=[13, 15])
    project.file(15, "Filed afterwards", "For the record.")
    return project


def test_github_gives_the_version_from_before_the_first_commit(serve, project):
    texts = serve("github", project).texts()
    assert texts[1].issues == [Issue(10, "It fails", "On empty input."), Issue(11, "Slow", "On empty input.")]
    assert texts[3].issues[-1] == Issue(15, "Filed afterwards", "For the record.", edited_later=True)


def test_gitlab_keeps_no_versions_so_a_later_edit_is_marked(serve, project):
    texts = serve("gitlab", project).texts()
    assert [(issue.number, issue.edited_later) for issue in texts[1].issues] == [(10, True), (11, False)]
    assert [issue.number for issue in texts[3].issues] == [15], "a confidential issue is never used"


@pytest.mark.parametrize("kind", KINDS)
def test_a_pull_request_s_number_and_a_deleted_issue_are_no_issues(serve, project, kind):
    assert serve(kind, project).texts()[2].issues == [Issue(12, "No body", "")]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Fixes #1, #2 and #3. See #4.", [1, 2, 3]),
        ("**Closes:** acme/calc#5, resolves GH-6", [5, 6]),
        ("fix https://git.example/acme/calc/-/issues/7", [7]),
        ("Fixes [#8](https://git.example/acme/calc/issues/8)", [8]),
        ("Fixes other/repo#1 and https://git.example/other/repo/issues/2", []),
        ("<!-- Fixes #123 -->\nWrite `fixes #1234` here.\n```\ncloses #5\n```", []),
        ("It prefixes #1", []),
        ("This does not fix #1, and won't close #2.", []),
    ],
)
def test_closing_keywords(text, numbers):
    assert closed_by(text, "acme/calc", "git.example/acme/calc") == numbers
