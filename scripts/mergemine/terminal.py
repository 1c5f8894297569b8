"""What the user sees: a line of progress in place of Snakemake's page per job, and the funnel at the end."""

import logging
import os
import re
import shlex
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from .bootstrap.repair import report
from .forges.access import NAMES
from .paths import MANIFEST, REPORT, RESULTS, SET_ASIDE

_NOISE = (
    *("Trying to restart", "At least one job did not", "Exiting because a job", "Job failed, going on"),
    *("RuleException", "Removing output files", "Errors occurred. Run", "Some jobs were triggered"),
)


class Bar:
    """One line on a terminal; elsewhere a line every ten seconds."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.shown_at = time.monotonic()
        self.line_is_open = False

    def show(self, done: int, total: int) -> None:
        live = sys.stderr.isatty()
        if time.monotonic() - self.shown_at > (0.1 if live else 10):
            self.shown_at, self.line_is_open = time.monotonic(), live
            line = f"[{'#' * (30 * done // total):<30}] {done} of {total} {self.unit}"
            print(line, end="\r" if live else "\n", file=sys.stderr, flush=True)

    def end_line(self) -> None:
        if self.line_is_open:
            print("\033[K", end="", file=sys.stderr)
        self.line_is_open = False


class Progress(Bar):
    """Filters Snakemake's terminal handler. Its log file still gets everything."""

    def __init__(self, on_nothing_to_do: Callable[[], None]) -> None:
        super().__init__("steps")
        self.on_nothing_to_do = on_nothing_to_do

    def filter(self, record: logging.LogRecord) -> bool:
        event, message = getattr(record, "event", None), record.getMessage()
        # Until the candidates are listed, the total is a handful.
        if event == "progress" and record.__dict__["total"] > 5:
            self.show(record.__dict__["done"], record.__dict__["total"])
        if message.startswith("Nothing to be done"):
            print("Nothing to be done.", file=sys.stderr)
            self.on_nothing_to_do()
        is_news = record.levelno >= logging.WARNING and event != "job_error"
        if is_news and not any(re.search(rf"\b{noise}", message) for noise in _NOISE):
            self.end_line()
            return True
        return False


def summary(manifest: dict[str, Any]) -> str:
    funnel = manifest["funnel"]
    lines = [
        f"{funnel['prs']} PRs -> {funnel['candidates']} candidates -> "
        f"{funnel['working_environments']} working environments -> {funnel['tasks']} tasks"
    ]
    reasons = Counter(entry["reason"] for entry in manifest["rejected"])
    lines += [f"  {count:>5}  {reason}" for reason, count in reasons.most_common()]
    if ungated := sum("path" in entry for entry in manifest["rejected"]):
        lines.append(f"{RESULTS}/ungated/ has {ungated} of those with no fail-to-pass test.")
    if SET_ASIDE.exists():
        lines.append(f"{SET_ASIDE}/ has folders that lay among the tasks and were not mined here.")
    if manifest["sandbox"]:
        lines.append(f"Sandbox: {'local (bubblewrap)' if manifest['sandbox'] == 'local' else 'docker'}.")
    if manifest["llm"]:
        lines.append(report.summary(manifest["llm"]))
    lines += _sources(manifest["repos"])
    lines.append(f"Every PR's outcome is in {REPORT} and {MANIFEST}.")
    if manifest["tasks"]:
        task = shlex.quote(str(RESULTS / manifest["tasks"][0]["path"]))
        lines += [
            f"Next: {_own_command()} grade {task} {task}/solution/patch.diff",
            f"  or: harbor run -p {RESULTS}/tasks -a oracle   (with Docker and `pip install harbor`)",
        ]
    elif manifest["rejected"]:
        first = manifest["rejected"][0]
        lines.append(f"Next: {_own_command()} explain {shlex.quote(first['repo'])} {first['pr']}")
    elif not manifest["failed"]:
        lines.append("No merged PR was found. Next: check `repos`, `since` and `until`.")
    return "\n".join(lines)


def _sources(repos: list[dict[str, str]]) -> list[str]:
    """Where the PRs were read from, and what a token would add."""
    groups: dict[tuple[str, str], list[str]] = {}
    for repo in repos:
        groups.setdefault((repo["read_from"], repo.get("advice", "")), []).append(repo["repo"])
    lines = []
    for (source, advice), names in groups.items():
        which = names[0] + (f" and {len(names) - 1} more" if names[1:] else "")
        lines.append(f"Read {which} from git {f'and {NAMES[source]}' if source in NAMES else 'alone'}.")
        if advice:
            lines.append(f"  A token would add issue text, PR text and rebase-merged PRs. {advice}")
    return lines


def failures(manifest: dict[str, Any]) -> str:
    """Each distinct failure once."""
    by_cause: dict[str, list[str]] = {}
    for entry in manifest["failed"]:
        by_cause.setdefault(entry["detail"], []).append(
            entry["repo"] + (f"#{entry['pr']}" if entry["pr"] else "")
        )
    lines = [
        f"Failed: {which[0]}{f' and {len(which) - 1} more' if which[1:] else ''}: {cause}"
        for cause, which in list(by_cause.items())[:10]
    ]
    return "\n".join([*lines, "Finished work is kept. The same command carries on."])


def _own_command() -> str:
    script = os.path.join(os.path.dirname(sys.executable), "mergemine")
    on_path = os.path.dirname(script) in os.environ.get("PATH", "").split(os.pathsep)
    return "mergemine" if on_path else shlex.quote(min(script, os.path.relpath(script), key=len))
