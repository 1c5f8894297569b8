"""Limits, outages, refusals and redirects: each gets a retry or one clear message."""

from copy import deepcopy

import pytest
from forges.project import Project, fix
from forges.reading import KINDS, NAME
from forges.server import TOKEN, Server
from mergemine.errors import BadInput, MachineFault
from mergemine.history.source import Source
from support import Repo

# The server's clock is years off.
RESET = {"Date": "Sun, 09 Sep 2001 01:46:40 GMT", "x-ratelimit-remaining": 0, "x-ratelimit-reset": 10**9 + 40}
PRIMARY = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1."}]}
SECONDARY = {"message": "You have exceeded a secondary rate limit."}
GITLAB_RESET = {name.removeprefix("x-"): value for name, value in RESET.items()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(Repo(tmp_path_factory.mktemp("one") / "repo", {"README.md": "Sums.\n"}))
    project.file(2, "No answer", "It is missing.")
    project.land(1, "rebase", *fix(1), closes=[2])
    return project


@pytest.fixture
def project(original):
    return deepcopy(original)


@pytest.mark.parametrize(
    ("kind", "replies", "pauses"),
    [
        ("github", [(200, PRIMARY, RESET)], [41]),
        ("github", [(403, SECONDARY, {"Retry-After": 7})], [7]),
        ("github", [(403, SECONDARY, {})] * 2, [60, 120]),
        ("github", [(200, {"errors": [SECONDARY]}, {})], [60]),
        ("github", [(200, {"data": None, "errors": [{"message": "Something went wrong."}]}, {})], [1]),
        ("github", [(502, "<html>", {}), (503, "", {}), (0, "", {})], [1, 2, 4]),
        ("gitlab", [(429, "Retry later", {"Retry-After": 30})], [30]),
        ("gitlab", [(429, "Retry later", GITLAB_RESET)], [41]),
        ("gitlab", [(502, "<html>", {}), (500, {"message": "500"}, {})], [1, 2]),
    ],
)
def test_a_setback_in_mid_run_is_waited_out(serve, project, waits, kind, replies, pauses):
    reading = serve(kind, project)
    reading.server.fail(*replies, after=2)
    assert reading.texts()[1].issues[0].body == "It is missing."
    assert waits == pauses


def test_the_last_point_of_a_limit_is_noticed_before_it_is_passed(serve, project, waits):
    reading = serve("github", project)
    server = reading.server
    server.interfere = lambda request: len(server.requests) == 1 and (*server.api(request)[:2], RESET)
    assert reading.texts()[1].issues and waits == [41]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        ((502, "<html>", {}), MachineFault, "kept failing: HTTP 502"),
        ((401, {"message": f"Bad credentials {TOKEN}\x1b[2J"}, {}), BadInput, r"refused the token .* \*\*\*"),
        ((403, {"message": "Forbidden"}, {}), BadInput, "refused the token"),
        ((200, "<html>Sign in</html>", {}), BadInput, "did not answer as"),
    ],
)
def test_an_issue_that_cannot_be_read_is_an_error_and_is_asked_for_again(
    serve, project, kind, reply, error, words
):
    reading = serve(kind, project)
    reading.server.interfere = lambda asked: (b"issue(" in asked.body or "/issues/" in asked.target) and reply
    with pytest.raises(error, match=words) as raised:
        reading.texts()
    assert TOKEN not in str(raised.value) and str(raised.value).isprintable()
    reading.server.fail()
    before = len(reading.server.requests)
    assert reading.texts()[1].issues[0].title == "No answer"
    assert len(reading.server.requests) - before == {"github": 1, "gitlab": 2}[kind]


def test_a_token_that_may_not_read_issues(serve, project):
    reading = serve("github", project)
    error = {"type": "FORBIDDEN", "path": ["repository", "n2"], "message": "Resource not accessible"}
    reading.server.fail(
        (200, {"data": {"repository": {"id": "1", "n2": None}}, "errors": [error]}, {}), after=2
    )
    with pytest.raises(BadInput, match="Resource not accessible"):
        reading.texts()


@pytest.mark.parametrize("kind", KINDS)
def test_a_repository_that_the_token_cannot_see(serve, project, kind):
    reading = serve(kind, project)
    reading.listing()
    reading.server.projects.clear()
    with pytest.raises(BadInput, match=f"shows no repository {NAME} to the token"):
        reading.texts()


@pytest.mark.parametrize("kind", KINDS)
def test_a_renamed_repository_is_read_under_its_old_name(serve, project, kind, tmp_path):
    reading = serve(kind, project)
    reading.name, reading.server.renamed["old/name"], project.private = "old/name", NAME, True
    git, problem = Source.parse(f"{reading.server.url}/old/name").update(tmp_path / "clone", reading.access)
    assert (git.text("rev-parse", "HEAD"), problem) == (project.pulls[1].landing, "")
    assert reading.texts()[1].issues[0].number == 2


@pytest.mark.parametrize("kind", KINDS)
def test_the_api_s_redirect_to_another_host_is_not_followed(serve, project, kind):
    reading = serve(kind, project)
    with Server() as other:
        reading.server.fail((307, "", {"Location": f"{other.url}/api/graphql"}))
        with pytest.raises(BadInput, match=f"redirects to {other.host}, which gets no token"):
            reading.listing()
    assert other.requests == []


def test_git_takes_no_token_along_to_another_host(serve, project, tmp_path):
    reading, project.private = serve("github", project), True
    with Server({NAME: project}) as other:
        reading.server.moved[NAME] = other.url
        with pytest.raises(BadInput, match="cannot clone"):
            Source.parse(f"{reading.server.url}/{NAME}").update(tmp_path / "clone", reading.access)
    assert other.git_requests and not any("Authorization" in asked.headers for asked in other.git_requests)


@pytest.mark.parametrize(
    ("token", "words"), [("", "is private or does not exist"), ("wrong", "cannot clone")]
)
def test_a_private_repository_without_the_right_token(serve, project, monkeypatch, token, words):
    reading, project.private = serve("gitlab", project), True
    monkeypatch.setenv("GITLAB_TOKEN", token)
    with pytest.raises(BadInput, match=words):
        Source.parse(f"{reading.server.url}/{NAME}").head(reading.access)


def test_a_fetch_that_fails_leaves_the_clone_as_it_was(serve, project, tmp_path, monkeypatch):
    reading = serve("github", project)
    server, source = reading.server, Source.parse(f"{reading.server.url}/{NAME}")
    git, _ = source.update(tmp_path / "clone", reading.access)
    answer = server.answer
    # Only a fetch asks for the branches.
    monkeypatch.setattr(server, "answer", lambda r: (502, "", {}) if b"ref-prefix" in r.body else answer(r))
    for _ in range(2):
        with pytest.raises(MachineFault, match="502"):
            source.update(tmp_path / "clone", reading.access)
    assert git.text("rev-parse", "HEAD") == project.pulls[1].landing


def test_a_token_with_a_line_break_is_not_shown(serve, project, monkeypatch):
    reading = serve("gitlab", project)
    monkeypatch.setenv("GITLAB_TOKEN", "first\nsecond")
    with pytest.raises(BadInput, match="stray character") as raised:
        reading.listing()
    assert "second" not in str(raised.value) and reading.server.requests == []
