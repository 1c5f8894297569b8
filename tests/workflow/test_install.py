"""The example, from a checkout and from a wheel."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mergemine import __version__
from support.command import environment

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


def digests(folder):
    return [task["digest"] for task in json.loads((folder / "results/manifest.json").read_text())["tasks"]]


def test_a_wheel_and_plain_snakemake_mine_the_same_example(tmp_path):
    def run(*command, folder=tmp_path, **variables):
        folder.mkdir(exist_ok=True)
        return subprocess.check_output(command, cwd=folder, env=environment(**variables), text=True)

    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, CHECKOUT)
    assert (site / "mergemine/workflow/Snakefile").exists()
    assert __version__ in run(site / "bin/mergemine", "--version", PYTHONPATH=str(site))
    run(site / "bin/mergemine", "run", folder=tmp_path / "installed", PYTHONPATH=str(site))

    clone = tmp_path / "clone"
    shutil.copytree(CHECKOUT, clone, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "results"))
    run("git", "init", "--quiet", folder=clone)
    run("git", "add", "--all", folder=clone)
    run(os.path.join(os.path.dirname(sys.executable), "snakemake"), "--cores", "8", folder=clone)
    assert not run("git", "ls-files", "--others", "--modified", "--exclude-standard", folder=clone)
    assert digests(clone) == digests(tmp_path / "installed") != []
