"""pytest's tests are counted before any of them runs."""

import subprocess
import sys

import pytest
from mergemine.files import write_folder
from mergemine.verifier.runners import load, python
from mergemine.verifier.spec import Spec

SETTINGS = {"packages": [], "arguments": [], "config_path": "a.ini", "config": "[pytest]\n", "plugins": {}}
TESTS = "import pytest\n@pytest.mark.parametrize('n', range(3))\ndef test_a(n): pass\n"


@pytest.mark.parametrize(
    ("limit", "error", "passed"), [(2, "the run has more than 2 tests", 0), (3, None, 3)]
)
def test_past_the_limit_no_test_runs(tmp_path, monkeypatch, limit, error, passed):
    monkeypatch.setattr(python, "TEST_LIMIT", limit)
    runner = load("pytest")(Spec("pytest", ["test_a.py"], SETTINGS), ["must", "fail"])
    write_folder(tmp_path, {**runner.files(), "repo/test_a.py": TESTS.encode()})
    command = ["bash", "-c", '"$@" 3>&1 1>&2', "-", sys.executable, tmp_path / "python/main.py"]
    done = subprocess.run(command, cwd=tmp_path / "repo", capture_output=True)
    run = runner.read(done.stdout, done.returncode)
    assert (run.error, len(run.passed)) == (error, passed)
