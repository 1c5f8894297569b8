"""The measures, against examples worked out on paper."""

import pytest
from mergemine.review.records import Finding, GoldenFinding
from mergemine.review.scoring import formulas
from mergemine.review.scoring.formulas import Judgement, Label
from review.scripted import known

RATIOS = (
    "grounded_precision",
    "grounded_recall",
    "augmented_precision",
    "augmented_recall",
    "novel_tp_yield",
)


def gold(tp_fp="tp", severity="high", category="correctness", lines=(10, 12)):
    return GoldenFinding(**known("a.py", *lines, tp_fp, severity, category))


def found(start=1, end=1, file="a.py"):
    return Finding(file=file, start_line=start, end_line=end, message="Wrong.")


def pr(golden, matches, labels=()):
    return formulas.tally(golden, [found()] * len(matches), Judgement(matches=matches, labels=dict(labels)))


def table(way, *tallies, judged=True):
    return way(tallies, sorted({stratum for one in tallies for stratum in one}), judged=judged)


def ratios(measures):
    return pytest.approx(tuple(measures[name] for name in RATIOS))


def overall(way, *tallies):
    return ratios(formulas.nested(table(way, *tallies))["overall"])


NOVEL = Label(tp_fp="tp", severity="low", category="testing")
WRONG = Label(tp_fp="fp", severity="high", category="correctness")
# Finding 0 covers goldens 0 and 1, and claims 0. Finding 1 is a duplicate that finds 0 taken.
# Finding 2 claims the false golden 2. Finding 3 is new and true, and 4 has no label. Golden 3 is missed.
# C = 5, M = 2, M_TP = 1, U_TP = 1, G_TP = 3, K = 2.
MANY = pr(
    [gold(), gold(severity="low", category="security"), gold("fp"), gold(severity="medium")],
    [[1, 0], [0], [2], [], []],
    {1: WRONG, 3: NOVEL},
)
# C = M = M_TP = G_TP = K = 1.
PERFECT = pr([gold()], [[0]])
# G_TP = 2, and nothing else.
SILENT = pr([gold(), gold()], [])


def test_many_to_many():
    assert overall(formulas.micro, MANY) == (1 / 2, 2 / 3, 2 / 5, 3 / 4, 1 / 5)


def test_findings_claim_in_order_their_first_free_golden():
    assert Judgement(matches=[[1, 0], [0, 1], [0, 1], [2]]).claims() == {0: 0, 1: 1, 3: 2}
    assert Judgement(matches=[[0, 1], [0]]).claims() == {0: 0}


def test_a_finding_takes_the_label_of_the_golden_it_claims_though_it_covers_a_true_one():
    assert overall(formulas.micro, pr([gold("fp"), gold()], [[0, 1]])) == (0, 1, 0, 1, 0)


def test_strata_recount_their_own_findings():
    scores = formulas.nested(table(formulas.micro, MANY))
    assert {name: ratios(measures) for name, measures in scores["by_severity"].items()} == {
        "high": (1 / 2, 1, 1 / 3, 1, 0),
        "low": (None, 1, 1, 1, 1),
        "medium": (None, 0, None, 0, None),
        "unclassified": (None, None, 0, None, 0),
    }
    assert {name: ratios(measures) for name, measures in scores["by_category"].items()} == {
        "correctness": (1 / 2, 1 / 2, 1 / 3, 1 / 2, 0),
        "security": (None, 1, None, 1, None),
        "testing": (None, None, 1, 1, 1),
        "unclassified": (None, None, 0, None, 0),
    }


@pytest.mark.parametrize(
    ("one", "expected"),
    [
        (SILENT, (None, 0, None, 0, None)),
        (pr([], []), (None,) * 5),
        (pr([gold("fp")], []), (None,) * 5),
        (pr([], [[]], {0: NOVEL}), (None, None, 1, 1, 1)),
        (pr([], [[]], {0: WRONG}), (None, None, 0, None, 0)),
    ],
)
def test_a_zero_denominator_gives_null(one, expected):
    assert overall(formulas.micro, one) == expected
    assert overall(formulas.macro, one) == expected


def test_macro_leaves_nulls_out_and_micro_adds_counts():
    assert overall(formulas.macro, MANY, PERFECT, SILENT) == (3 / 4, 5 / 9, 7 / 10, 7 / 12, 1 / 10)
    assert overall(formulas.micro, MANY, PERFECT, SILENT) == (2 / 3, 3 / 6, 3 / 6, 4 / 7, 1 / 6)
    macro = formulas.nested(table(formulas.macro, MANY, PERFECT, SILENT))
    assert (macro["overall"]["golden_tp_count"], macro["overall"]["candidate_count"]) == (6, 6)
    assert macro["by_severity"]["high"]["grounded_recall"] == pytest.approx(2 / 3)
    assert macro["by_severity"]["low"]["grounded_recall"] == 1


def test_rounds_are_scored_apart_then_averaged_and_f1_comes_last():
    rounds = [pr([gold(), gold(), gold("fp")], matches) for matches in ([[0], [1]], [[0], [2]], [])]
    scores = formulas.nested(formulas.average([table(formulas.macro, one) for one in rounds]))["overall"]
    assert (scores["grounded_precision"], scores["grounded_recall"]) == (3 / 4, 1 / 2)
    assert scores["grounded_f1"] == pytest.approx(3 / 5)


@pytest.mark.parametrize(
    ("finding", "recall"),
    [
        (found(12, 20), 1),
        (found(1, 10), 1),
        (found(11, 11), 1),
        (found(13, 20), 0),
        (found(10, 12, "b.py"), 0),
    ],
)
def test_without_a_judge_there_is_only_location_recall(finding, recall):
    one = formulas.tally([gold(), gold("fp", lines=(1, 99))], [finding, finding], None)
    scores = formulas.nested(table(formulas.macro, one, judged=False))["overall"]
    assert scores["location_recall"] == recall
    assert {scores[name] for name in (*RATIOS, "grounded_f1")} == {None}


def test_each_flagged_line_counts_once():
    findings = [found(5, 9), found(1, 6), found(2, 3), found(20, 20), found(1, 2, "b.py")]
    assert formulas.lines_flagged(findings) == 9 + 1 + 2
