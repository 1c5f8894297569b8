"""From matches and labels to precision and recall. docs/review-scores.md has the formulas."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from ..records import Finding, GoldenFinding

# Where counts belong: ("overall", ""), ("by_severity", "high") or ("by_category", "security").
Stratum = tuple[str, str]
Tally = dict[Stratum, Counter[str]]
Measures = dict[str, float | None]
Table = dict[Stratum, Measures]

OVERALL = ("overall", "")
# Named as ReviewBench's evaluator names them. The first two need no judge.
COUNTS = (
    *("golden_tp_count", "golden_located_count", "golden_covered_count", "candidate_count"),
    *("matched_count", "matched_tp_count", "unmatched_tp_count"),
)


class Label(BaseModel):
    """Of a finding that claims no golden one. The defaults are those of a finding that got no label."""

    tp_fp: str = "fp"
    severity: str = "unclassified"
    category: str = "unclassified"
    why: str = ""


class Judgement(BaseModel):
    # For each finding, the golden findings that it matches.
    matches: list[list[int]]
    labels: dict[int, Label] = {}

    def claims(self) -> dict[int, int]:
        """In their order, findings each take their first golden match that no earlier finding took."""
        taken: dict[int, int] = {}
        for finding, matched in enumerate(self.matches):
            if free := set(matched) - taken.keys():
                taken[min(free)] = finding
        return {finding: golden for golden, finding in taken.items()}


def tally(golden: Sequence[GoldenFinding], findings: Sequence[Finding], judgement: Judgement | None) -> Tally:
    """One PR's counts."""
    counts: Tally = defaultdict(Counter, {OVERALL: Counter()})

    def count(about: GoldenFinding | Label, **amounts: int) -> None:
        for stratum in (OVERALL, ("by_severity", about.severity), ("by_category", about.category)):
            counts[stratum].update({f"{name}_count": int(amount) for name, amount in amounts.items()})

    covered = {index for matched in judgement.matches for index in matched} if judgement else set()
    for index, known in enumerate(golden):
        true = known.tp_fp == "tp"
        located = true and any(_overlap(known, finding) for finding in findings)
        count(known, golden_tp=true, golden_located=located, golden_covered=true and index in covered)
    if judgement:
        claims = judgement.claims()
        for index in range(len(findings)):
            if index in claims:
                known = golden[claims[index]]
                count(known, candidate=1, matched=1, matched_tp=known.tp_fp == "tp")
            else:
                label = judgement.labels.get(index, Label())
                count(label, candidate=1, unmatched_tp=label.tp_fp == "tp")
    return dict(counts)


def _overlap(known: GoldenFinding, finding: Finding) -> bool:
    first, last = sorted((known.start_line, known.end_line))
    return known.file == finding.file and first <= finding.end_line and finding.start_line <= last


def lines_flagged(findings: Iterable[Finding]) -> int:
    """Each line once, however many findings span it."""
    total = 0
    reached: dict[str, int] = {}
    for finding in sorted(findings, key=lambda finding: finding.start_line):
        last = reached.get(finding.file, 0)
        total += max(0, finding.end_line - max(last, finding.start_line - 1))
        reached[finding.file] = max(last, finding.end_line)
    return total


def measures(counts: Counter[str], *, judged: bool) -> Measures:
    golden, located, covered, found, matched, matched_tp, novel = (counts[name] for name in COUNTS)
    by_judge: Measures = {
        "grounded_precision": _ratio(matched_tp, matched),
        "grounded_recall": _ratio(covered, golden),
        "augmented_precision": _ratio(matched_tp + novel, found),
        "augmented_recall": _ratio(covered + novel, golden + novel),
        "novel_tp_yield": _ratio(novel, found),
        **{name: counts[name] for name in COUNTS[2:]},
    }
    by_place: Measures = {"location_recall": _ratio(located, golden), **{n: counts[n] for n in COUNTS[:2]}}
    return (by_judge if judged else dict.fromkeys(by_judge)) | by_place


def micro(tallies: Sequence[Tally], strata: Iterable[Stratum], *, judged: bool) -> Table:
    """Counts are added up, then divided."""
    return {
        s: measures(sum((one.get(s, Counter()) for one in tallies), Counter()), judged=judged) for s in strata
    }


def macro(tallies: Sequence[Tally], strata: Sequence[Stratum], *, judged: bool) -> Table:
    """Each PR weighs the same, and one with a zero denominator is left out. Counts are still sums."""
    means = average([micro([one], strata, judged=judged) for one in tallies])
    sums = micro(tallies, strata, judged=judged)
    return {s: means[s] | {name: sums[s][name] for name in COUNTS} for s in strata}


def average(tables: Sequence[Table]) -> Table:
    return {
        stratum: {name: mean(table[stratum][name] for table in tables) for name in names}
        for stratum, names in tables[0].items()
    }


def mean(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None


def nested(table: Table) -> dict[str, Any]:
    """As ReviewBench's evaluator lays it out, and with F1 from the listed precision and recall."""
    result: dict[str, Any] = {"overall": {}, "by_severity": {}, "by_category": {}}
    for (group, name), values in table.items():
        f1 = {
            f"{k}_f1": _f1(values[f"{k}_precision"], values[f"{k}_recall"]) for k in ("grounded", "augmented")
        }
        result[group] |= {name: values | f1} if name else values | f1
    return result


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _f1(precision: float | None, recall: float | None) -> float | None:
    return None if precision is None or recall is None else _ratio(2 * precision * recall, precision + recall)
