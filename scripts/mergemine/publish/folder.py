"""The dataset folder: tasks at its top, as Harbor lays a dataset out, and what describes them."""

import hashlib
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from ..files import digest, link_folder, remove_folder, to_json, under, write_file
from ..history.git import Git
from ..history.source import repo_id
from ..paths import DATASET, MANIFEST, PINS, WORK, clone_of
from ..reproduce.origin import DECIDING
from ..reproduce.untrusted import Beside, parse_manifest
from .card import ROWS, card
from .licences import LicenceFile, find_licences
from .tasks import files_of

CHECKSUMS = "SHA256SUMS"
# Beside those that decide a task: how its PR was chosen. The others may speak of this machine or its keys.
_CHOOSING = ("repos", "prs", "limit", "since", "until", "lite_filter", "max_files_per_pr", "reproduce")


def write_dataset(manifest: dict[str, Any], name: str, hub_name: str, rows: bytes) -> list[str]:
    """The folder appears whole or not at all. Gives the repositories that have no licence file."""
    staging = WORK / ".dataset"
    remove_folder(staging)
    public = _public(manifest)
    checksums: dict[str, str] = {}
    references = []
    for task in manifest["tasks"]:
        files = files_of(task)
        link_folder(MANIFEST.parent / task["path"], staging / task["id"])
        checksums |= {path: _sha256(data) for path, data in under(task["id"], files).items()}
        harbor_name = tomllib.loads(files["task.toml"].decode())["task"]["name"]
        references.append({"name": harbor_name, "digest": task["digest"]})
    beside = Beside(parse_manifest(manifest, MANIFEST), MANIFEST.parent)
    checksums |= {path: _sha256(beside.read(path)) for path in manifest["checksums"]}
    link_folder(PINS, staging / PINS.name)
    licences = {repo["repo"]: _licences(repo["repo"], public["tasks"]) for repo in public["repos"]}
    described = {
        MANIFEST.name: to_json(public),
        "README.md": card(name, public, licences, hub_name, bool(rows)),
        **_for_harbor(name, public, references),
        **({ROWS: rows} if rows else {}),
        **{f"licenses/{repo_id(repo)}/{f.name}": f.content for repo in licences for f in licences[repo]},
    }
    for path, content in described.items():
        write_file(staging / path, content)
        checksums[path] = _sha256(content)
    write_file(staging / CHECKSUMS, "".join(f"{checksums[p]}  {p}\n" for p in sorted(checksums)).encode())
    _replace(DATASET, staging)
    return [repo for repo, files in licences.items() if not files]


def _public(manifest: dict[str, Any]) -> dict[str, Any]:
    """Less the logs of rejected PRs, and all else that was for the miner alone."""
    settings, mined = manifest["settings"], {task["repo"] for task in manifest["tasks"]}
    # A repository that gave no task may be a private one, and is not named.
    settings = settings | {"repos": [repo for repo in settings["repos"] if repo in mined]}
    if isinstance(settings["prs"], dict):
        settings["prs"] = {repo: prs for repo, prs in settings["prs"].items() if repo in mined}
    kept = ("format", "mergemine", "blackhole_hosts", "funnel", "failed", "checksums")
    return {name: manifest[name] for name in kept} | {
        "settings": {name: settings[name] for name in (*_CHOOSING, *DECIDING)},
        "repos": [
            {name: value for name, value in repo.items() if name != "advice"}
            for repo in manifest["repos"]
            if repo["repo"] in mined
        ],
        "tasks": [task | {"path": task["id"]} for task in manifest["tasks"]],
        "rejected": [
            {name: entry[name] for name in ("repo", "pr", "reason")} | {"detail": ""}
            for entry in manifest["rejected"]
            if entry["repo"] in mined
        ],
    }


def _licences(repo: str, tasks: list[dict[str, Any]]) -> list[LicenceFile]:
    own = sorted((task for task in tasks if task["repo"] == repo), key=lambda task: task["merged_at"])
    commits = [task[side] for task in reversed(own) for side in ("merged", "base")]
    return find_licences(Git(clone_of(repo_id(repo))), list(dict.fromkeys(commits)))


def _for_harbor(name: str, manifest: dict[str, Any], references: list[dict[str, str]]) -> dict[str, bytes]:
    # Other tasks are another version.
    version = digest({task["id"]: task["digest"].encode() for task in manifest["tasks"]})[:12]
    description = f"{len(references)} tasks from merged pull requests, with proven rewards."
    about = {"version": version, "description": description}
    paths = [{"name": task["id"], "path": task["path"]} for task in manifest["tasks"]]
    return {
        "dataset.toml": tomli_w.dumps({"dataset": {"name": name, **about}, "tasks": references}).encode(),
        # Harbor takes a name with a slash for one on its own hub.
        "registry.json": to_json([{"name": name.partition("/")[2], **about, "tasks": paths}]),
    }


def _replace(folder: Path, staging: Path) -> None:
    old = staging.with_suffix(".old")
    remove_folder(old)
    if folder.exists():
        folder.rename(old)
    staging.rename(folder)
    remove_folder(old)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
