"""Which new test IDs are old tests that a PR has moved."""

import pytest
from mergemine.oracle.lists import compare
from mergemine.oracle.moves import renamed_cases, unmatched
from mergemine.verifier.results import Run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a.py::A::test_x[a::b]", "b.py::B::test_x[a::b]"),
        ("tests.a.A.test_x", "tests.b.B.test_x"),
        ("app/[id]/a.js::Old > x", "app/[slug]/a.js::New > x"),
        ("src/lib.rs::a::tests::x", "src/lib.rs::b::tests::x"),
    ],
)
def test_a_test_is_known_in_another_file_and_suite(old, new):
    assert unmatched({new}, {old}) == (set(), set())


@pytest.mark.parametrize(
    ("gone", "new"),
    [
        ({"a.py::Old::test_init"}, {"a.py::A::test_init", "a.py::B::test_init"}),
        ({"a.py::test_x[a::b]"}, {"a.py::test_y[c::b]"}),
        ({"p::TestParse/::1"}, {"p::TestDial/::1"}),
    ],
)
def test_a_like_name_is_not_enough(gone, new):
    assert unmatched(new, gone) == (new, gone)


def test_cases_count_as_renamed_only_under_a_test_that_lost_some():
    renamed = {"a/p::TestOpt/{1_false}", "a.py::T::test_x[b]"}
    new = {*renamed, "a/p::TestOther/{1_false}", "a/p::TestOptions", "a.js::GET /b"}
    assert renamed_cases(new, {"a/p::TestOpt/{1}", "a.py::T::test_x[a]", "a.js::GET /a"}) == renamed


def test_new_names_in_a_file_that_loads_do_not_count_as_renamed():
    def passing(*tests, **more):
        return Run(dict.fromkeys(tests, "passed"), {t: t.partition("::")[0] for t in tests}, **more)

    pre, post = passing("a::now", broken={"b"}), passing("a::now", "b::new")
    assert compare(pre, post, passing("a::then"), []).renamed == 0
    assert compare(pre, post, passing("b::then"), []).renamed == 1
