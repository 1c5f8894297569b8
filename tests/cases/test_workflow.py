"""`review_cases`, from a generated history to the corpus."""

import json

import pytest
from cases.regressions import History
from mergemine.review.records import read_corpus, read_golden
from support import mine

pytestmark = pytest.mark.slow
FIXES = list(range(101, 114))


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return History(tmp_path_factory.mktemp("cases") / "calc")


def cases(history, prs):
    # unittest starts in a third of pytest's time.
    recipes = {str(history.repo): {"runner": "unittest"}}
    return mine(history.repo.path.parent / "run", history.repo, "review_cases", prs=prs, recipes=recipes)


@pytest.fixture(scope="module")
def mined(history):
    return cases(history, FIXES)


@pytest.fixture(scope="module")
def review(mined):
    return mined.folder / "results/review"


@pytest.fixture(scope="module")
def corpus(review):
    return {entry.pr_number: entry for entry in read_corpus(review / "corpus.json")}


def outcome(review, fix):
    return next(each for each in json.loads((review / "cases.json").read_text()) if each["pr"] == fix)


def places(review, entry):
    return [(f.file, f.start_line, f.end_line) for f in read_golden(review / "golden", entry).findings]


def proof(review, entry, fix):
    return json.loads((review / f"proof/{entry.key}/fix-{fix}/proof.json").read_text())


def test_only_the_culprits_are_cases(mined, corpus):
    assert sorted(corpus) == [1, 2, 3, 8, 9, 10]
    assert "13 fixes -> 7 proven bugs -> 6 PRs to review" in mined.output


@pytest.mark.parametrize(
    ("fix", "reason"),
    [
        (104, "no_pull_request"),
        (105, "missing_name"),
        (106, "other_failure"),
        (107, "repaired_elsewhere"),
        (112, "never_passed"),
        (113, "missing_name"),
    ],
)
def test_why_there_is_no_case(review, fix, reason):
    assert (outcome(review, fix)["reason"], outcome(review, fix)["cases"]) == (reason, [])


def test_a_feature_costs_one_run(review):
    assert outcome(review, 113)["runs"] == 1


@pytest.mark.parametrize("pr", [1, 2, 9], ids=["own branch", "stable branch", "wrong only once merged"])
def test_the_ends(history, corpus, pr):
    assert (corpus[pr].base, corpus[pr].head) == history.ends[pr]


def test_two_fixes_of_one_pr_are_two_findings(review, corpus):
    assert sorted(places(review, corpus[1])) == [("calc/plain.py", 2, 2), ("calc/second.py", 2, 2)]
    assert (corpus[1].title, corpus[1].files_changed, corpus[1].lines_added) == ("Skip a needless call", 2, 2)
    assert "positive" not in (review / "corpus.json").read_text()


def test_lines_are_those_at_the_head(review, corpus):
    assert places(review, corpus[3]) == [("calc/moved.py", 2, 2)]


@pytest.mark.extended
def test_the_message_and_the_proof(history, tmp_path):
    mine(tmp_path, history.repo, "review_cases", prs=101)
    (entry,) = read_corpus((review := tmp_path / "results/review") / "corpus.json")
    (found,) = read_golden(review / "golden", entry).findings
    for words in ("assert it.f(-2) == 2", "assert -2 == 2", "Keep distances", "its distance again"):
        assert words in found.message
    facts, folder = proof(review, entry, 101), review / f"proof/{entry.key}/fix-101"
    assert (facts["test"], facts["fix_repairs_head"]) == ("tests/test_plain.py::Test::test_it", True)
    assert (folder / "tests/tests/test_plain.py").exists()
    for name in ("base-1", "base-2", "fix", "head-with-fix"):
        assert "1 passed" in (folder / f"{name}.log").read_text()
    for name in ("head-1", "head-2", "fix-base"):
        assert "1 failed" in (folder / f"{name}.log").read_text()


def test_a_test_file_that_imports_newer_names(review, corpus):
    assert not proof(review, corpus[10], 110)["tests_as_fixed"]


@pytest.mark.extended
def test_a_rerun_does_nothing_and_no_case_is_a_success(history, review):
    assert "Nothing to be done" in cases(history, FIXES).output
    assert "0 PRs to review" in cases(history, [112, 113]).output
    assert json.loads((review / "corpus.json").read_text()) == []
    assert not [*review.glob("golden/*.json"), *review.glob("proof/*/")]
