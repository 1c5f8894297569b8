"""Uploads the dataset folder to the Hugging Face Hub."""

import glob
import tempfile
from pathlib import Path

from ..hub import hub
from .folder import CHECKSUMS


def upload(folder: Path, dataset: str, *, private: bool) -> str:
    """Says where it is, and who can see it. A dataset that exists keeps its visibility."""
    with hub(dataset) as api:
        url = api.create_repo(dataset, repo_type="dataset", private=private, exist_ok=True)
        about = api.dataset_info(dataset)
        # Only what an earlier upload of ours listed is ever deleted.
        earlier: set[str] = set()
        if api.file_exists(dataset, CHECKSUMS, repo_type="dataset"):
            with tempfile.TemporaryDirectory() as scratch:
                api.hf_hub_download(dataset, CHECKSUMS, repo_type="dataset", local_dir=scratch)
                earlier = _listed(Path(scratch))
        api.upload_folder(
            repo_id=dataset,
            repo_type="dataset",
            folder_path=folder,
            commit_message="Publish tasks",
            delete_patterns=_stale(earlier - _listed(folder)) or None,
        )
    return f"Uploaded to {url}, which is {'private' if about.private else 'public'}."


def _stale(paths: set[str]) -> list[str]:
    """One pattern for a task that is gone, since the client tries every pattern on every file."""
    gone = {top for top, _, rest in (path.partition("/") for path in paths) if rest == "task.toml"}
    single = (path for path in paths if path.partition("/")[0] not in gone)
    return sorted([*map(glob.escape, single), *(f"{glob.escape(top)}/*" for top in gone)])


def _listed(folder: Path) -> set[str]:
    return {line.partition("  ")[2] for line in (folder / CHECKSUMS).read_text(errors="replace").splitlines()}
