"""Grades a file of predictions in parallel, keeping each verdict as it comes."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from .. import __version__
from ..errors import BadInput, MachineFault
from ..files import digest, locked, read_folder, write_file
from ..sandbox import choose
from ..terminal import Bar
from .predictions import Entry, read_predictions, tasks_in
from .single import encoded, grade


def grade_all(dataset: Path, predictions: Path, output: Path, jobs: int, sandbox: str) -> dict[str, Any]:
    """The summary. `output` gets a line per prediction; those that it has are not graded again."""
    # It is rewritten by a rename, which would replace a link or a device such as /dev/null.
    if output.exists() and not output.is_file():
        raise BadInput(f"{output} is not a plain file. Name one with --output.")
    output = output.resolve()
    tasks = tasks_in(dataset)
    entries, problems = read_predictions(predictions, tasks)
    choose(sandbox)
    digest_of = cache(lambda task: digest(read_folder(task)))
    keys = [digest({f"{__version__} {digest_of(entry.task)}": _patch(entry)}) for entry in entries]
    with locked(output.with_name(f".{output.name}.lock")):
        before = _read_verdicts(output)
        earlier = {row["key"]: row for row in before}
        waiting = {key: entry for key, entry in zip(keys, entries, strict=True) if key not in earlier}
        verdicts = earlier | _grade_and_append(waiting, output, jobs, sandbox, problems)
        rows = [_row(key, e, verdicts[key]) for key, e in zip(keys, entries, strict=True) if key in verdicts]
        # Verdicts on predictions that have left the file are kept, after the others.
        present = {_identity(entry.prediction.model_dump()) for entry in entries}
        write_file(output, b"".join(map(_line, rows + [r for r in before if _identity(r) not in present])))
    return {"tasks": len(tasks), "models": _by_model(rows, len(tasks)), "not_graded": problems}


def _patch(entry: Entry) -> bytes:
    return encoded(entry.prediction.model_patch or "")


def _row(key: str, entry: Entry, details: dict[str, Any]) -> dict[str, Any]:
    names = entry.prediction.model_dump(exclude={"model_patch"})
    return names | details | names | {"key": key}


def _identity(row: dict[str, Any]) -> tuple[str, str | None]:
    return row["instance_id"], row["model_name_or_path"]


def _line(row: dict[str, Any]) -> bytes:
    return json.dumps(row).encode() + b"\n"


def _read_verdicts(output: Path) -> list[dict[str, Any]]:
    *lines, rest = output.read_bytes().split(b"\n") if output.exists() else [b""]
    try:
        # After other lines, the rest is one that a kill cut short.
        rows = map(json.loads, lines or filter(None, [rest]))
        found = [row for row in rows if row["key"] and _identity(row)]
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{output} holds something other than verdicts. Name another with --output.") from None
    write_file(output, b"".join(map(_line, found)))
    return found


def _grade_and_append(
    waiting: dict[str, Entry], output: Path, jobs: int, sandbox: str, problems: list[str]
) -> dict[str, dict[str, Any]]:
    verdicts, bar, pool = {}, Bar("predictions"), ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(grade, e.task, _patch(e), sandbox): key for key, e in waiting.items()}
        with output.open("ab", buffering=0) as file:
            for count, future in enumerate(as_completed(futures), 1):
                key = futures[future]
                try:
                    verdicts[key] = future.result()
                    file.write(_line(_row(key, waiting[key], verdicts[key])))
                except (BadInput, MachineFault) as error:
                    problems.append(f"{waiting[key].prediction.instance_id}: {error}")
                bar.show(count, len(futures))
    finally:
        bar.end_line()
        pool.shutdown(wait=False, cancel_futures=True)
    return verdicts


def _by_model(rows: list[dict[str, Any]], tasks: int) -> dict[str, Any]:
    models: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        models[row["model_name_or_path"] or "unnamed"][row["instance_id"]].append(row)
    return {model: _summary(list(samples.values()), tasks) for model, samples in models.items()}


def _summary(samples: list[list[dict[str, Any]]], tasks: int) -> dict[str, Any]:
    """Each task counts once, however many predictions it has."""
    resolved, rewards = (
        [fmean(row[name] for row in rows) for rows in samples] for name in ("resolved", "reward")
    )
    return {
        "tasks_graded": len(samples),
        "predictions": sum(map(len, samples)),
        "resolved": sum(row["resolved"] for rows in samples for row in rows),
        "resolved_rate": fmean(resolved),
        "resolved_rate_of_dataset": sum(resolved) / tasks,
        "mean_reward": fmean(rewards),
    }
