"""Writes `results/pins/`: with the manifest, all that it takes to make each task again."""

import hashlib
from pathlib import Path
from typing import Any

from ..files import read_folder, read_json, to_json, update_file, write_file
from ..history.git import Git
from ..paths import PINS, RESULTS, clone_of

# The fields of a recipe that sort a change into source, tests and other.
SPLIT = ("test_paths", "source_paths")


def write_pins(manifest: dict[str, Any], folders: dict[str, Path]) -> None:
    """Names them in the manifest, with their checksums. `folders` has each task's work folder, by path."""
    kept: set[str] = set()
    commits: dict[tuple[str, str], set[str]] = {}
    for task in manifest["tasks"]:
        folder = folders[task["path"]]
        decided = read_json(folder / "decided.json")
        lock = to_json({part: decided.pop(part) for part in ("lock", "common_packages")})
        task["pin"] = f"{PINS.name}/{task['id']}.json"
        decided["lock"] = f"{PINS.name}/locks/{_sha256(lock)[:16]}.json"
        if decided["lock"] not in kept:
            update_file(RESULTS / decided["lock"], lock)
        recipe = manifest["settings"]["recipes"].get(task["repo"], {})
        update_file(RESULTS / task["pin"], to_json(decided | _about(task, folder, recipe)))
        kept |= {task["pin"], decided["lock"]}
        commits.setdefault((task["repo"], folder.parent.name), set()).update((task["base"], task["merged"]))
    packs = {repo: _pack(repo_id, sorted(oids)) for (repo, repo_id), oids in commits.items()}
    for entry in manifest["repos"]:
        if entry["repo"] in packs:
            entry["pack"] = packs[entry["repo"]]
    kept.update(packs.values())
    for path in list(PINS.rglob("*")):
        if path.is_file() and path.relative_to(RESULTS).as_posix() not in kept:
            path.unlink()
    manifest["checksums"] = {name: _sha256((RESULTS / name).read_bytes()) for name in sorted(kept)}


def file_checksums(task: Path) -> dict[str, str]:
    return {name: _sha256(content) for name, content in read_folder(task).items()}


def _about(task: dict[str, Any], folder: Path, recipe: dict[str, Any]) -> dict[str, Any]:
    recipe = read_json(folder / "pull.json").get("split", recipe)
    made = folder / "task"
    return {
        "split": {name: recipe[name] for name in SPLIT if name in recipe},
        # Tests that hang or waver may not do so the next time.
        "left_out": read_json(made / "tests/spec.json")["deselect"],
        "instruction": {"markdown": (made / "instruction.md").read_bytes().decode(), **task["instruction"]},
        **{name: read_json(made / f"tests/{name}.json") for name in ("f2p", "p2p")},
        "files": _remembered_checksums(folder, task["digest"]),
    }


def _remembered_checksums(folder: Path, digest: str) -> dict[str, str]:
    """One more PR must not have every task read again."""
    path = folder / "checksums.json"
    if not path.exists() or digest not in read_json(path):
        write_file(path, to_json({digest: file_checksums(folder / "task")}))
    checksums: dict[str, str] = read_json(path)[digest]
    return checksums


def _pack(repo_id: str, commits: list[str]) -> str:
    """The commits and their trees, with no history. git names each object by its content."""
    listing = "".join(f"{oid}\n" for oid in commits).encode()
    name = f"{PINS.name}/commits/{repo_id}-{_sha256(listing)[:12]}.pack"
    if not (RESULTS / name).exists():
        git = Git(clone_of(repo_id))
        # Trees are walked apart from their commits, whose parents a reproduced clone lacks.
        trees = git("cat-file", "--batch-check=%(objectname)", stdin=listing.replace(b"\n", b"^{tree}\n"))
        objects = listing + git("rev-list", "--objects", "--stdin", stdin=trees)
        write_file(RESULTS / name, git("pack-objects", "--stdout", "--quiet", stdin=objects))
    return name


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
