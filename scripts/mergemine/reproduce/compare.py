"""Sets what a run made beside what was published: the manifest's `reproduction`."""

from pathlib import Path
from typing import Any

from .. import __version__
from ..files import read_json
from ..paths import RESULTS, folder_of
from .lists import compare_lists

LISTS = ("f2p", "p2p")


def compare(about: dict[str, Any], manifest: dict[str, Any]) -> dict[str, Any]:
    """`about` is what the candidates step noted."""
    outcomes = {
        (entry["repo"], entry["pr"]): entry
        for part in ("tasks", "rejected", "failed")
        for entry in manifest[part]
    }
    entries = []
    for wanted in about["wanted"]:
        outcome, folder = outcomes[wanted["repo"], wanted["pr"]], folder_of(wanted["repo_id"], wanted["pr"])
        entry = {"id": f"{wanted['repo_id']}-{wanted['pr']}", "repo": wanted["repo"], "pr": wanted["pr"]}
        if "digest" not in outcome:
            entry |= {"reason": outcome.get("reason", "failed"), "detail": outcome["detail"]}
        if about["kind"] == "manifest":
            entry |= _with_task(outcome, folder) if "digest" in outcome else {"result": "not_rebuilt"}
        else:
            # An earlier run's files say nothing of a row that this one did not finish.
            finished = wanted["is_candidate"] and entry.get("reason") != "failed"
            entry |= {"result": "not_derived"} | (_with_row(folder) if finished else {})
        entries.append(entry)
    found = {name: about[name] for name in ("kind", "name", "malformed")}
    if about["kind"] == "manifest":
        ours = manifest["settings"]
        other_version = about["mergemine"] != __version__
        good = ("identical", "same_lists") if other_version else ("identical",)
        found |= {
            "mergemine": about["mergemine"],
            "changed_settings": [name for name, value in about["settings"].items() if ours[name] != value],
            "holds": not about["malformed"] and all(entry["result"] in good for entry in entries),
        }
    return found | {"tasks": entries}


def _with_task(task: dict[str, Any], folder: Path) -> dict[str, Any]:
    published, pin = read_json(folder / "published.json"), read_json(RESULTS / task["pin"])
    if published["digest"] == task["digest"]:
        return {"result": "identical", "wavered": task["flaky"]}
    lists = {name: compare_lists(pin[name], published[name], loosely=False) for name in LISTS}
    theirs, ours = published["files"], pin["files"]
    return {
        "result": "same_lists" if all(one["match"] == "exact" for one in lists.values()) else "other_lists",
        "published_digest": published["digest"],
        "digest": task["digest"],
        "files": sorted(name for name in theirs | ours if theirs.get(name) != ours.get(name)),
        **lists,
    }


def _with_row(folder: Path) -> dict[str, Any]:
    """With the lists as they were derived, before the gate drops any test."""
    published, derived = read_json(folder / "published.json"), read_json(folder / "lists.json")
    if "lists" not in derived:
        return {}
    lists = {name: compare_lists(derived["lists"][name], published[name], loosely=True) for name in LISTS}
    return {"result": lists["f2p"]["match"], "instance_id": published["instance_id"], **lists}
