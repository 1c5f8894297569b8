"""Fetches what reproduction needs of a Hub dataset: its manifest and pins, or the rows of one split."""

import glob
import re
from pathlib import Path

from ..errors import BadInput
from ..files import read_json, to_json, write_file
from ..hub import hub
from ..paths import MANIFEST, PINS
from .untrusted import is_plain_path


def download(dataset: str, revision: str | None, split: str, folder: Path) -> list[Path]:
    """The manifest, or the files of rows. The Hub is asked once for each folder that runs."""
    done = folder.with_name(f"{folder.name}.json")
    if not done.exists() or not all((folder / name).exists() for name in read_json(done)):
        with hub(dataset) as api:
            # One commit, so that a push in the meantime does not mix two.
            about = api.dataset_info(dataset, revision=revision)
            listed = api.list_repo_files(dataset, repo_type="dataset", revision=about.sha)
            names = sorted(filter(is_plain_path, listed))
            is_ours = MANIFEST.name in names and any(name.startswith(f"{PINS.name}/") for name in names)
            main = [MANIFEST.name] if is_ours else _rows_of(split, names)
            if not main:
                raise BadInput(
                    f"{dataset} has no Parquet or JSON file of the split `{split}`. "
                    f"Name another, as in {dataset}:train, or download its rows and name the file."
                )
            wanted = [*map(glob.escape, main), f"{PINS.name}/*"]
            api.snapshot_download(
                dataset, repo_type="dataset", revision=about.sha, local_dir=folder, allow_patterns=wanted
            )
        write_file(done, to_json(main))
    return [folder / name for name in read_json(done)]


def _rows_of(split: str, names: list[str]) -> list[str]:
    """By the Hub's convention, a split's name is a word in the path of each of its files."""
    word = re.compile(rf"(?:^|[/_.-]){re.escape(split)}[/_.\d-]")
    for ending in (".parquet", ".jsonl", ".json"):
        if found := [name for name in names if name.endswith(ending) and word.search(name)]:
            return found
    return []
