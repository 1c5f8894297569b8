"""Runs the `mergemine` command as a user would."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

MERGEMINE = str(Path(sys.executable).with_name("mergemine"))
# A developer's own token must not send tests to a real forge.
_TOKENS = ("GH_", "GITHUB_", "GITLAB_", "GLAB_")


def environment(**extra):
    return {name: value for name, value in os.environ.items() if not name.startswith(_TOKENS)} | extra


@dataclass
class Result:
    folder: Path
    status: int
    output: str

    @property
    def manifest(self):
        return json.loads((self.folder / "results/manifest.json").read_text())

    @property
    def tasks(self):
        return {task["pr"]: self.folder / "results" / task["path"] for task in self.manifest["tasks"]}

    @property
    def digests(self):
        return {task["id"]: task["digest"] for task in self.manifest["tasks"]}

    @property
    def reasons(self):
        return {entry["pr"]: entry["reason"] for entry in self.manifest["rejected"]}

    def detail(self, pr):
        return next(entry["detail"] for entry in self.manifest["rejected"] if entry["pr"] == pr)

    def lists(self, pr):
        assert pr in self.tasks, self.detail(pr)
        return tuple(
            json.loads((self.tasks[pr] / f"tests/{name}.json").read_text()) for name in ("f2p", "p2p")
        )


def mine(folder, repos=None, *arguments, status=0, env=None, **settings):
    """Writes the settings to config.yaml and runs. `status=None` accepts any exit status."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if repos is not None:
        settings["repos"] = [str(repo) for repo in repos] if isinstance(repos, list) else str(repos)
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    done = subprocess.run(
        [MERGEMINE, "run", *arguments, "--cores", "2"],
        cwd=folder,
        env=environment(**(env or {})),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert status in (None, done.returncode), done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return Result(folder, done.returncode, done.stdout)


def grade(task, patch, *options, env=None):
    command = [MERGEMINE, "grade", str(task), "/dev/stdin", *options]
    done = subprocess.run(command, input=patch, capture_output=True, env=environment(**(env or {})))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
