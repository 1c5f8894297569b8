"""Writes the findings of finished runs, and compiles `scores.json`. docs/review-scores.md describes it."""

from collections import Counter
from statistics import fmean, stdev
from typing import Any

from ...files import read_json, to_json, write_folder
from .. import layout
from ..records import Finding, GoldenFinding
from . import formulas
from .formulas import OVERALL, Judgement

FORMAT = 1
# By round, from 1, and the PR's key.
Outcomes = dict[tuple[int, str], dict[str, Any]]


def compile_scores(judge: str | None) -> dict[str, Any]:
    setup, schedule = read_json(layout.SETUP), read_json(layout.SCHEDULE)
    golden = {
        key: [GoldenFinding(**known) for known in read_json(layout.GOLDEN_COPIES / f"{key}.json")]
        for key in setup["keys"]
    }
    agents = []
    published: dict[str, bytes] = {}
    for name, display_name in setup["agents"].items():
        outcomes = {
            (round_, key): read_json(layout.run_folder(name, round_, key) / layout.OUTCOME)
            for agent, round_, key in schedule["jobs"]
            if agent == name
        }
        is_complete = all(outcome["accepted"] for outcome in outcomes.values())
        agents.append(
            {
                "name": name,
                "display_name": display_name,
                "status": "complete"
                if is_complete
                else "stopped"
                if name in schedule["stopped"]
                else "failed",
                **_notices(name, outcomes),
                # All or nothing: a score on the PRs that an agent could do would flatter it.
                "scores": _scores(name, outcomes, golden, judged=bool(judge), has_golden=setup["has_golden"])
                if is_complete
                else None,
            }
        )
        if is_complete:
            published |= {
                f"{name}/round-{round_}/{key}.json": to_json(outcome["accepted"])
                for (round_, key), outcome in outcomes.items()
            }
    write_folder(layout.FINDINGS, published)
    return {
        "format": FORMAT,
        "judge": judge,
        "rounds": setup["rounds"],
        "pr_count": len(golden),
        "has_golden": setup["has_golden"],
        "agents": agents,
    }


def _notices(name: str, outcomes: Outcomes) -> dict[str, Any]:
    labels = read_json(layout.AGENTS / f"{name}.json")["agent"]["configuration"]
    attempts = [attempt for outcome in outcomes.values() for attempt in outcome["attempts"]]
    accepted = [outcome for outcome in outcomes.values() if outcome["accepted"]]
    return {
        "configuration": {label["key"]: label["display_value"] or label["value"] for label in labels},
        "unprinted_configuration": [
            label["key"]
            for label in labels
            if accepted and all(label["key"] in o["unprinted"] for o in accepted)
        ],
        **{
            kind: dict(sorted(Counter(host for attempt in attempts for host in attempt[kind]).items()))
            for kind in ("refused_hosts", "unreachable_hosts")
        },
        "failures": [
            {
                "pr_key": key,
                "round": round_,
                "attempts": len(outcome["attempts"]),
                "reason": outcome["attempts"][-1]["failure"],
                "log": outcome["attempts"][-1]["log"],
            }
            for (round_, key), outcome in outcomes.items()
            if not outcome["accepted"]
        ],
    }


def _scores(
    name: str, outcomes: Outcomes, golden: dict[str, list[GoldenFinding]], *, judged: bool, has_golden: bool
) -> dict[str, Any]:
    tallies, sizes, dollars = {}, {}, 0.0
    for (round_, key), outcome in outcomes.items():
        findings = [Finding(**finding) for finding in outcome["accepted"]["findings"]]
        verdict = read_json(layout.run_folder(name, round_, key) / layout.JUDGEMENT) if judged else {}
        dollars += verdict.get("dollars", 0)
        tallies[round_, key] = formulas.tally(golden[key], findings, Judgement(**verdict) if judged else None)
        sizes[round_, key] = {
            "findings": len(findings),
            "lines_flagged": formulas.lines_flagged(findings),
            "review_ms": outcome["review_ms"],
        }
    rounds = sorted({round_ for round_, _ in outcomes})
    strata = sorted({stratum for tally in tallies.values() for stratum in tally})
    tables = {
        way: [combine([tallies[round_, key] for key in golden], strata, judged=judged) for round_ in rounds]
        for way, combine in (("macro", formulas.macro), ("micro", formulas.micro))
    }
    times = [fmean(sizes[round_, key]["review_ms"] for key in golden) for round_ in rounds]

    def nested(table: formulas.Table) -> dict[str, Any]:
        # With no golden files, one true finding would make it 100%.
        unknown = {} if has_golden else {"augmented_recall": None}
        return formulas.nested({stratum: values | unknown for stratum, values in table.items()})

    def of_pr(key: str) -> dict[str, Any]:
        measures = formulas.average(
            [formulas.micro([tallies[r, key]], [OVERALL], judged=judged) for r in rounds]
        )
        means = {size: fmean(sizes[round_, key][size] for round_ in rounds) for size in sizes[1, key]}
        return {"pr_key": key, **means, **nested(measures)["overall"]}

    return {
        "findings_per_pr": fmean(size["findings"] for size in sizes.values()),
        "lines_flagged_per_pr": fmean(size["lines_flagged"] for size in sizes.values()),
        "review_ms": fmean(times),
        "review_ms_stdev": stdev(times) if len(times) > 1 else None,
        "judge_dollars": dollars if judged else None,
        **{way: nested(formulas.average(by_round)) for way, by_round in tables.items()},
        "per_round": [{way: nested(tables[way][at]) for way in tables} for at in range(len(rounds))],
        "per_pr": [of_pr(key) for key in golden],
    }
