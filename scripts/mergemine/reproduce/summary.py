"""What the terminal says of a reproduction."""

from collections import Counter
from typing import Any

from .. import __version__
from ..paths import MANIFEST

MOST_LINES = 20
_RESULTS = {
    "identical": "identical",
    "same_lists": "with the same lists in other bytes",
    "other_lists": "with other lists",
    "not_rebuilt": "not rebuilt",
    "exact": "exact",
    "superset": "superset",
    "different": "different",
    "not_derived": "not derived",
}
_LISTS = {"f2p": "FAIL_TO_PASS", "p2p": "PASS_TO_PASS"}


def reproduction_summary(found: dict[str, Any]) -> str:
    tasks = found["tasks"]
    counts = _counts([task["result"] for task in tasks])
    if found["kind"] == "rows":
        others = _counts([task.get("p2p", {}).get("match", "not_derived") for task in tasks])
        lines = [f"Beside {found['name']}, FAIL_TO_PASS: {counts}. PASS_TO_PASS: {others}."]
    else:
        lines = [f"Beside {found['name']}: {counts}."]
        if found["mergemine"] != __version__:
            lines.append(
                f"It was made by mergemine {found['mergemine']}, and this is {__version__}. "
                "Bytes differ between versions, so the lists are what is compared."
            )
        if found["changed_settings"]:
            lines.append(f"The command line overrides its {', '.join(found['changed_settings'])}.")
    shows_files = found.get("mergemine") == __version__
    notes = [f"{task['id']}: {said}" for task in tasks if (said := _differences(task, shows_files))]
    for group in ([f"Skipped: {text}" for text in found["malformed"]], notes):
        lines += [f"  {note}" for note in group[:MOST_LINES]]
        lines += [f"  and {len(group) - MOST_LINES} more"] * (len(group) > MOST_LINES)
    if notes or found["malformed"]:
        lines.append(f'Each difference is under "reproduction" in {MANIFEST}.')
    # Its texts are a stranger's, and a terminal obeys control characters.
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def _counts(results: list[str]) -> str:
    counts = Counter(results)
    return ", ".join(f"{counts[result]} {words}" for result, words in _RESULTS.items() if counts[result])


def _differences(task: dict[str, Any], shows_files: bool) -> str:
    parts = [f"no task ({task['reason']})"] if "reason" in task else []
    if task.get("wavered"):
        parts.append(f"the same bytes, but {_some(task['wavered'], 1)} wavered")
    for name, title in _LISTS.items():
        for side, verb in (("missing", "lacks"), ("extra", "adds")):
            if tests := task.get(name, {}).get(side):
                parts.append(f"{title} {verb} {_some(tests, 1)}")
    if shows_files and "files" in task:
        parts.append(
            f"other bytes in {_some(task['files'], 3)}"
            if task["files"]
            else "the manifest's digest does not match the checksums of its own files"
        )
    return "; ".join(parts)


def _some(names: list[str], most: int) -> str:
    shown = ", ".join(name[:120] for name in names[:most])
    return shown + (f" and {len(names) - most} more" if names[most:] else "")
