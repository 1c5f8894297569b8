"""The result of a run: `results/manifest.json`, and the task folders that it names."""

import os
from base64 import urlsafe_b64decode
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from . import __version__
from .bootstrap.repair import report
from .files import link_folder, read_json, remove_folder
from .paths import CANDIDATES, EXPORTS, HOSTS, MANIFEST, RESULTS, SANDBOX, SET_ASIDE, WORK, folder_of
from .reproduce.compare import compare
from .reproduce.pins import write_pins

FORMAT = 1
# A PR is finished when it has all three.
OUTPUTS = ("lists.json", "gate.json", "verdict.json")
# Snakemake marks an output here until it has recorded the settings that made it.
MARKS = Path(".snakemake/incomplete")
_STEPS = {
    **dict(zip(("run_tests", "gate", "assemble"), OUTPUTS, strict=True)),
    "candidates": CANDIDATES.name,
    "sandbox": SANDBOX.name,
    "blackhole_hosts": HOSTS.name,
    "manifest": f"../{MANIFEST.name}",
    **{name: output.name for name, output in EXPORTS.items()},
}


def compile_manifest(settings: dict[str, Any]) -> dict[str, Any]:
    """Publishes the finished tasks, takes away those of other settings, and lists every PR."""
    index = read_json(CANDIDATES)
    tasks, rejected, failed = [], index["rejected"], index["failed"]
    published, working = {}, 0
    for candidate in index["candidates"]:
        folder = folder_of(candidate["repo_id"], candidate["pr"])
        which = {"repo": candidate["repo"], "pr": candidate["pr"]}
        if not all((folder / name).exists() for name in OUTPUTS):
            failed.append({**which, "detail": last_words(folder) or "It was interrupted."})
            continue
        working += read_json(folder / "lists.json").get("environment_works", False)
        verdict = read_json(folder / "verdict.json")
        if "rejected" in verdict:
            rejected.append({**which, **verdict["rejected"]})
        elif verdict["calibration"]["f2p_count"]:
            published[path := f"tasks/{verdict['id']}"] = folder / "task"
            tasks.append({**verdict, "path": path})
        else:
            published[path := f"ungated/{verdict['id']}"] = folder / "task"
            detail = f"Doing nothing would solve it, so it is in {RESULTS / path}."
            rejected.append({**which, "reason": "no_fail_to_pass", "detail": detail, "path": path})
    # A mistyped `repos` must not take the last run's tasks away.
    has_read_any = index["repos"] or not failed
    (RESULTS / "tasks").mkdir(exist_ok=True)
    if has_read_any:
        _publish(published)
    manifest = {
        "format": FORMAT,
        "mergemine": __version__,
        "settings": settings,
        "sandbox": read_json(SANDBOX) if SANDBOX.exists() else None,
        "blackhole_hosts": read_json(HOSTS) if settings["egress"] == "blackhole" and HOSTS.exists() else [],
        "repos": index["repos"],
        "funnel": {
            "prs": len(tasks) + len(rejected) + sum(entry["pr"] is not None for entry in failed),
            "candidates": len(index["candidates"]),
            "working_environments": working,
            "tasks": len(tasks),
        },
        "llm": report.for_manifest(settings["llm"], index["candidates"]),
        "tasks": tasks,
        "rejected": sorted(rejected, key=lambda entry: (entry["repo"], -entry["pr"])),
        "failed": failed,
    }
    if has_read_any:
        write_pins(manifest, {path: task.parent for path, task in published.items()})
    if "reproduction" in index:
        manifest["reproduction"] = compare(index["reproduction"], manifest)
    return manifest


def forget_unfinished() -> None:
    """Takes away what a kill or a full disk left unrecorded, and all that follows from it.

    `--rerun-incomplete` misses a checkpoint and the jobs behind it. It would trust an output whose
    folder is half rewritten, and never see that its settings have changed.
    """
    for mark in MARKS.rglob("*"):
        # A long name is cut into folders.
        name = "".join(mark.relative_to(MARKS).parts).replace("@", "")
        with suppress(ValueError):
            output = Path(urlsafe_b64decode(name).decode())
            stale = [output] if output in (CANDIDATES, MANIFEST) else []
            if output.name in OUTPUTS and output.is_relative_to(WORK):
                stale = [output.with_name(later) for later in OUTPUTS[OUTPUTS.index(output.name) :]]
            if any(path.exists() for path in stale):
                for path in [MANIFEST, *reversed(stale)]:
                    path.unlink(missing_ok=True)


def last_words(folder: Path) -> str:
    """Why a step in this folder failed. Steps print nothing when they succeed."""
    failed = (
        log
        for name, output in _STEPS.items()
        if (log := folder / f"{name}.stderr").exists() and not (folder / output).exists()
    )
    return next(filter(None, (log.read_text(errors="replace").strip() for log in failed)), "")[-2000:]


def _publish(tasks: dict[str, Path]) -> None:
    """Each task appears whole or not at all. Its original stays in the PR's work folder."""
    staging = WORK / ".publishing"
    remove_folder(staging)
    for present in [*RESULTS.glob("tasks/*/"), *RESULTS.glob("ungated/*/")]:
        original = tasks.get(present.relative_to(RESULTS).as_posix())
        if not original and not WORK.joinpath(*present.name.rsplit("-", 1), "pull.json").exists():
            _set_aside(present)
        elif not original or not _is_copy(present, original):
            remove_folder(present.rename(staging))
    for path, original in tasks.items():
        if not (RESULTS / path).exists():
            link_folder(original, staging)
            (RESULTS / path).parent.mkdir(exist_ok=True)
            staging.rename(RESULTS / path)


def _set_aside(folder: Path) -> None:
    """It is not ours to delete: no run here could bring it back."""
    SET_ASIDE.mkdir(exist_ok=True)
    names = (SET_ASIDE / f"{folder.name}{f'.{number}' if number else ''}" for number in count())
    folder.rename(next(name for name in names if not os.path.lexists(name)))


def _is_copy(present: Path, original: Path) -> bool:
    # `assemble` writes task.toml anew whenever anything in the task changes.
    mine, theirs = present / "task.toml", original / "task.toml"
    return mine.exists() and os.stat(mine).st_mtime_ns == os.stat(theirs).st_mtime_ns
