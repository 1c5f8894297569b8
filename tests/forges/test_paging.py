"""How far a listing goes, and what a later one asks again."""

from copy import deepcopy

import pytest
from forges.project import Project, busy, stamp
from forges.reading import KINDS
from mergemine.errors import MachineFault
from support import Repo


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = busy(Repo(tmp_path_factory.mktemp("busy") / "repo", {"README.md": "Sums.\n"}), 450)
    for pull in project.pulls.values():
        # So that GitLab needs no request for each.
        pull.squash = pull.landing
    return project


@pytest.fixture
def project(original):
    return deepcopy(original)


def pages(server):
    return sum(
        b"pullRequests(" in request.body or "order_by" in request.target for request in server.requests
    )


def day(pull):
    return stamp(pull.merged)[:10]


@pytest.mark.parametrize("kind", KINDS)
def test_an_old_period_is_found_behind_newer_pages_and_paging_stops_there(serve, project, kind):
    wanted = day(project.pulls[200])
    # Comments on old PRs move them to the top.
    for number in (5, 6, 200):
        project.pulls[number].updated += 10**7
    reading = serve(kind, project)
    expected = [number for number, pull in reversed(project.pulls.items()) if day(pull) == wanted]
    assert reading.listing(since=wanted, until=wanted).chosen == expected and len(expected) == 24
    # Three pages, and the first again.
    assert pages(reading.server) == 4


@pytest.mark.parametrize("kind", KINDS)
def test_a_limit_takes_the_newest_merged_though_older_ones_were_updated_since(serve, project, kind):
    for number in range(1, 121):
        project.pulls[number].updated += 10**7
    reading = serve(kind, project)
    assert reading.listing(limit=10).chosen == list(range(450, 440, -1))
    assert pages(reading.server) == 3
    assert reading.listing().chosen == list(range(450, 0, -1))


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_is_updated_while_the_pages_are_read_is_not_missed(serve, project, kind):
    reading = serve(kind, project)

    def comment(_):
        if len(reading.server.requests) == 2:
            project.pulls[7].updated += 10**7

    reading.server.interfere = comment
    assert len(reading.listing().chosen) == 450


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_pull_request_costs_one_page(serve, tmp_path, kind):
    project = Project(Repo(tmp_path / "repo", {"README.md": "Sums.\n"}))
    reading = serve(kind, project)
    assert reading.listing().chosen == []
    for number in (1, 2):
        project.land(number, "merge", {f"{number}.txt": "New.\n"})
        assert reading.listing().chosen == reading.listing().chosen == list(range(number, 0, -1))
    assert len(reading.server.requests) == 3


def test_a_run_that_a_rate_limit_ends_is_carried_on(serve, project):
    reading = serve("github", project)
    reading.server.fail((403, {"message": "API rate limit exceeded"}, {"Retry-After": 3000}), after=3)
    with pytest.raises(MachineFault, match=r"rate limit on the token until \d\d:\d\d UTC"):
        reading.listing()
    assert len(reading.listing().chosen) == 450
    # Five pages, the refused one, and the first again.
    assert pages(reading.server) == 7


def test_batches_shrink_while_github_times_out_and_then_grow_back(serve, project):
    reading = serve("github", project)
    reading.server.fail(*[(502, "Bad Gateway", {})] * 7, after=1)
    assert reading.spans() == {n: (pull.base, pull.landing) for n, pull in project.pulls.items()}
    assert b"first: 1," in reading.server.requests[8].body and len(reading.server.requests) < 50
