"""Where a run keeps things, from the folder that it runs in."""

from pathlib import Path

ENVS = Path("envs")
RESULTS = Path("results")
MANIFEST = RESULTS / "manifest.json"
WORK = RESULTS / "work"
CANDIDATES = WORK / "candidates.json"
SANDBOX = WORK / "sandbox.json"
HOSTS = WORK / "blackhole_hosts.json"
EXAMPLE = WORK / "example"


def clone_of(repo_id: str) -> Path:
    return WORK / repo_id / "clone.git"


def folder_of(repo_id: str, pr: int) -> Path:
    return WORK / repo_id / str(pr)
