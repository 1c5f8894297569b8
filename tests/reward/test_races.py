"""A test that fails now and then before the fix is no proof of the fix."""

import pytest
from mergemine.oracle import lists, observe
from mergemine.verifier.results import Run
from mergemine.verifier.spec import Hidden, Spec

SPEC = Spec("pytest", ["a"], hidden=[Hidden("a", "100644", b"")])


def run(**statuses):
    statuses = {f"a::{name}": status for name, status in statuses.items()}
    return Run(statuses, dict.fromkeys(statuses, "a"))


POST = run(new="passed", old="passed")


@pytest.fixture
def derive(monkeypatch):
    def derive(runs, changed):
        """The lists from these runs, each of which must be asked for."""
        for module in (lists, observe):
            monkeypatch.setattr(module, "run_tests", lambda *_: runs.pop(0))
        found = lists.derive_lists(SPEC, POST, changed, None)[2]
        assert not runs
        return found.f2p, found.flaky

    return derive


def test_an_edited_test_costs_no_further_run(derive):
    assert derive([run(new="failed", old="passed")], {"a::new"}) == (["a::new"], [])


@pytest.mark.parametrize("last", ["passed", "failed"])
def test_a_test_that_the_pr_leaves_alone_must_keep_failing(derive, last):
    runs = [run(new="failed", old=status) for status in ("failed", "failed", last)]
    wanted = (["a::new"], ["a::old"]) if last == "passed" else (["a::new", "a::old"], [])
    assert derive(runs, {"a::new"}) == wanted


@pytest.mark.parametrize("last", ["passed", "failed"])
def test_so_must_one_that_is_seen_only_on_the_bare_base(derive, last):
    runs = [Run(broken={"a"}), *(run(old=status) for status in ("failed", "failed", "failed", last))]
    wanted = (["a::new"], ["a::old"]) if last == "passed" else (["a::new", "a::old"], [])
    assert derive(runs, {"a::new", "a::old"}) == wanted


def test_even_under_the_name_that_it_had_there(derive):
    runs = [Run(broken={"a"}), *(run(**{"Suite::old": status}) for status in ("failed", "passed"))]
    assert derive(runs, {"a::new"})[0] == ["a::new"]
