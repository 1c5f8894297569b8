"""Builds each task's image, and writes the rows that name them."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..files import within, write_file
from ..history.git import Git
from ..history.source import repo_id
from ..paths import SWEBENCH_ROWS, clone_of
from ..publish import images
from ..publish.rows import row_of, to_lines
from ..publish.tasks import counted, files_of, finished_manifest
from .common import run

# Docker's builder mostly waits for its disk.
BUILDS_AT_ONCE = 4


def main(_: Path, settings: dict[str, Any]) -> list[str]:
    tasks = finished_manifest()["tasks"]
    with ThreadPoolExecutor(BUILDS_AT_ONCE) as pool:
        rows = to_lines(counted(pool.map(_export, tasks), len(tasks), "images are built"))
    write_file(SWEBENCH_ROWS, rows)
    return [
        f"{SWEBENCH_ROWS} has {len(tasks)} rows, and this machine's Docker has their images.",
        f"Next: swebench eval {SWEBENCH_ROWS} --gold",
    ]


def _export(task: dict[str, Any]) -> dict[str, str]:
    files = files_of(task)
    image = images.build(task["id"], within(files, "environment"))
    return row_of(task, files, Git(clone_of(repo_id(task["repo"]))), image)


if __name__ == "__main__":
    run(main)
