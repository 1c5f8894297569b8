"""Reads `setup.py`, which can only be done by running it."""

from __future__ import annotations

import json
import posixpath
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...history.archive import archive
from ...history.git import Tree
from ...verifier.launch import Launch
from ...verifier.layout import JOB, PYTHON, WORKSPACE
from . import versions

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject


def setup_arguments(subject: Subject, tree: Tree, folder: str) -> dict[str, Any]:
    """What it passes to `setup()`; nothing when it fails."""
    probe = (Path(__file__).parent / "inside/probe_setup.py").read_bytes()
    minor = versions.of_its_time(subject.date, "", [])

    def run() -> dict[str, Any]:
        unpack = f"cd {WORKSPACE}; tar -xf {JOB}/tree.tar; cd ./{shlex.quote(folder)}"
        script = f"{unpack}; {PYTHON} {JOB}/probe.py {minor}"
        launch = Launch(script, 60, {"tree.tar": archive(tree), "probe.py": probe})
        outcome = subject.workshop.run([], launch, network=False, runs_code=True)
        if outcome.stopped:
            raise TimeoutError
        try:
            return dict(json.loads(outcome.stdout))
        except (ValueError, TypeError):
            return {}

    # The files that such a script takes its requirements from.
    setup = posixpath.join(folder, "setup.py")
    inputs = [
        [path, entry.oid]
        for path, entry in tree.entries.items()
        if path == setup or any(word in path.lower() for word in ("require", "depend", "setup", "pkginfo"))
    ]
    try:
        return subject.workshop.remembered(["setup.py", folder, minor, probe.decode(), inputs], run)
    except TimeoutError:
        # A busy machine may be the cause, so this answer is not kept.
        return {}
