"""One record per PR, from the manifest and the files that its jobs left."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..files import read_json
from ..paths import CANDIDATES, RESULTS, folder_of
from ..usage import SUFFIX
from .reasons import remedy

# Longer files lose their middle, and longer lists their end.
MOST_BYTES, MOST_TESTS = 12_000, 50


def outcomes(manifest: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """`folder` is there for candidates only, since another PR's may be left from other settings."""
    index = read_json(CANDIDATES) if CANDIDATES.exists() else {}
    titles = {(repo, pr): title for repo, pr, title in index.get("titles", [])}
    folders = {(c["repo"], c["pr"]): folder_of(c["repo_id"], c["pr"]) for c in index.get("candidates", [])}
    failed = ({**entry, "reason": "failed"} for entry in manifest["failed"])
    for entry in (*manifest["tasks"], *manifest["rejected"], *failed):
        key, reason = (entry["repo"], entry["pr"]), entry.get("reason")
        yield {
            "repo": entry["repo"],
            "pr": entry["pr"],
            "title": titles.get(key, ""),
            "outcome": reason or "task",
            "detail": entry["detail"] if reason else f"It is a task, in {RESULTS / entry['path']}.",
            "remedy": remedy(reason) if reason else "",
            "difficulty": entry.get("calibration", {}).get("difficulty", ""),
            "folder": folders.get(key),
        }


def usage(folder: Path) -> dict[str, dict[str, float]]:
    """By step."""
    return {path.name.removesuffix(SUFFIX): read_json(path) for path in sorted(folder.glob(f"*{SUFFIX}"))}


def sections(folder: Path) -> dict[str, str]:
    """What there is to read about a candidate, by title."""
    found = {
        "Instruction": excerpt(folder / "task/instruction.md"),
        "Gold patch": excerpt(folder / "draft/solution/patch.diff"),
    }
    gate, derived = (_if_any(folder / name) for name in ("gate.json", "lists.json"))
    lists = gate if "f2p" in gate else derived.get("lists", {})
    for name, title in (("f2p", "Fail to pass"), ("p2p", "Pass to pass"), ("flaky", "Flaky")):
        tests = lists.get(name, [])
        found[f"{title} ({len(tests)})"] = "\n".join(
            tests[:MOST_TESTS] + ["[...]"] * (len(tests) > MOST_TESTS)
        )
    found["Log with the fix"] = excerpt(folder / "post.log", MOST_BYTES // 3)
    found["Log without the fix"] = excerpt(folder / "pre.log", MOST_BYTES // 3)
    return {title: text for title, text in found.items() if text}


def excerpt(path: Path, most: int = MOST_BYTES) -> str:
    content = path.read_bytes() if path.exists() else b""
    if len(content) > most:
        content = b"%s\n[... all of it is in %s ...]\n%s" % (
            content[: most // 2],
            bytes(path),
            content[-most // 2 :],
        )
    return content.decode(errors="replace").strip()


def _if_any(path: Path) -> Any:
    return read_json(path) if path.exists() else {}
