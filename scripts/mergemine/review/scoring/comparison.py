"""What the terminal shows of `scores.json` at the end of a run."""

from typing import Any

from ..layout import FINDINGS, SCORES

_JUDGED = {
    "grounded precision": "grounded_precision",
    "grounded recall": "grounded_recall",
    "augmented precision": "augmented_precision",
    "augmented recall": "augmented_recall",
}
MOST_SHOWN = 5


def comparison(scores: dict[str, Any]) -> str:
    counts = f"{_count(scores['pr_count'], 'PR')}, {_count(scores['rounds'], 'round')}"
    if not scores["has_golden"]:
        basis = "No golden files were found; name their folder in `review_golden`."
    elif scores["judge"]:
        basis = f"Macro averages, judged by {scores['judge']}."
    else:
        basis = (
            "No judge (`review_judge`): findings match by file and lines alone, so mind how much is flagged."
        )
    lines = [f"{counts}. {basis}"]
    if scored := [agent for agent in scores["agents"] if agent["scores"]]:
        lines += _table(scored, (_JUDGED if scores["judge"] else {}) | {"location recall": "location_recall"})
    for agent in scores["agents"]:
        lines += [
            f"Notice: {agent['name']} never printed its `{key}` setting, so it may not read it."
            for key in agent["unprinted_configuration"]
        ]
        for kind, what in (("refused_hosts", "was refused"), ("unreachable_hosts", "could not reach")):
            if hosts := list(agent[kind]):
                lines.append(f"Notice: {agent['name']} {what} {_some(hosts)}.")
    return "\n".join([*lines, f"All measures are in {SCORES}, and the findings in {FINDINGS}/."])


def _table(agents: list[dict[str, Any]], measures: dict[str, str]) -> list[str]:
    rows = [
        [title.rpartition(" ")[0] for title in ("", *measures)],
        [t.split()[-1] for t in ("agent", *measures)],
    ]
    rows[0] += ["findings", "lines flagged", "seconds"]
    rows[1] += ["per PR"] * 3
    for agent in agents:
        scores = agent["scores"]
        shares = (scores["macro"]["overall"][name] for name in measures.values())
        sizes = (scores["findings_per_pr"], scores["lines_flagged_per_pr"], scores["review_ms"] / 1000)
        rows.append(
            [agent["name"], *("-" if s is None else f"{s:.1%}" for s in shares), *(f"{s:.1f}" for s in sizes)]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) for name, *rest in rows]


def failures(scores: dict[str, Any]) -> str:
    """Why agents have no score; empty when all have one."""
    lines = []
    for agent in scores["agents"]:
        if agent["status"] == "stopped":
            lines.append(
                f"Stopped: {agent['name']} failed its first PR after it was refused "
                f"{_some(list(agent['refused_hosts']))}. Declare the hosts that it needs in its `egress`."
            )
        elif agent["failures"]:
            failed = _count(len(agent["failures"]), "review")
            lines.append(f"Failed: {agent['name']} has no score, since {failed} never succeeded.")
        for one in agent["failures"][:MOST_SHOWN]:
            lines.append(f"  {one['pr_key']}, round {one['round']}: it {one['reason']}. See {one['log']}")
    return "\n".join([*lines, "Finished PRs are kept. The same command does the rest."]) if lines else ""


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:MOST_SHOWN]) + (
        f" and {len(names) - MOST_SHOWN} more" if names[MOST_SHOWN:] else ""
    )
