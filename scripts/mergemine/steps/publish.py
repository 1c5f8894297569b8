"""Writes the dataset folder, and sends it and its images wherever the settings say."""

import json
import re
from pathlib import Path
from typing import Any

from ..paths import DATASET, SWEBENCH_ROWS
from ..publish import images
from ..publish.folder import write_dataset
from ..publish.rows import to_lines
from ..publish.tasks import counted, finished_manifest
from ..publish.upload import upload
from .common import run


def main(_: Path, settings: dict[str, Any]) -> list[str]:
    manifest, hub_name, said = finished_manifest(), settings["hub_dataset"] or "", []
    rows = b""
    if repository := settings["image_repository"]:
        # First, so that no published row names an image which is not there.
        local = [json.loads(line) for line in SWEBENCH_ROWS.read_bytes().splitlines()]
        pushed = (row | {"image": images.push(row["image"], repository)} for row in local)
        rows = to_lines(counted(pushed, len(local), "images are pushed"))
        said.append(f"Pushed {len(local)} images to {repository}.")
    name = settings["dataset_name"] or hub_name or _default_name(manifest)
    unlicensed = write_dataset(manifest, name, hub_name, rows)
    said.append(f"{DATASET} is a dataset of {len(manifest['tasks'])} tasks. Its card is README.md.")
    said += [f"{repo} has no licence file. Make sure that you may share its code." for repo in unlicensed]
    if hub_name:
        said.append(upload(DATASET, hub_name, private=settings["hub_private"]))
    else:
        said.append("It was not uploaded, since `hub_dataset` is not set.")
    return said


def _default_name(manifest: dict[str, Any]) -> str:
    repo, *others = {task["repo"] for task in manifest["tasks"]}
    words = [] if others else re.findall(r"[A-Za-z0-9]+", repo)
    return f"mergemine/{'-'.join([*words, 'tasks'])}"


if __name__ == "__main__":
    run(main)
