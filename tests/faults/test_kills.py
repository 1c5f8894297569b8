"""SIGKILL at random moments. MERGEMINE_TEST_KILLS says how many, and MERGEMINE_TEST_SEED which."""

import os
import random
import shutil
import signal
import subprocess
import time
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path

import pytest
from faults.trial import Trial, calc, no_process_left, wait_for
from mergemine.manifest import MARKS
from mergemine.paths import folder_of

pytestmark = [pytest.mark.slow, pytest.mark.extended]

KILLS = int(os.environ.get("MERGEMINE_TEST_KILLS", "5"))
SEED = os.environ.get("MERGEMINE_TEST_SEED", "0")
# A resumed run is the next victim, so that this many kills cost about one whole run.
CHAIN = 5
# The files that show how far a run is, each with the seconds that the work after it takes.
# Counted from the run's start, most moments would fall in Python's imports, or after the end.
STAGES = [
    (".running", 0.6),
    ("*/*/change.json", 2.0),
    ("*/*/run_tests.stderr", 2.0),
    ("*/*/lists.json", 0.5),
    ("*/1/gate.stderr", 1.5),
    ("*/1/gate.json", 0.4),
    ("*/1/verdict.json", 0.3),
]


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Trial(calc(tmp_path_factory.mktemp("kills")))


def kill(trial, folder, stage, delay, send):
    """Whether the run was still there to be killed."""
    claim = folder / "results/work/.running"

    def is_there():
        with suppress(OSError):
            opened = [path.readlink() for path in Path(f"/proc/{run.pid}/fd").iterdir()]
            return claim in opened and any(claim.parent.glob(stage))

    with trial.start(folder) as run:
        wait_for(lambda: run.poll() is not None or is_there())
        time.sleep(delay)
        if run.poll() is None:
            send(run.pid, signal.SIGKILL)
    assert run.returncode in (0, -signal.SIGKILL)
    return bool(run.returncode)


@pytest.mark.parametrize("first", range(0, KILLS, CHAIN))
def test_the_same_command_carries_on_after_kills(trial, tmp_path, first):
    chance, wanted = random.Random(f"{SEED} {first}"), min(CHAIN, KILLS - first)
    while wanted:
        folder = trial.prepare(tmp_path / f"{chance.random():.6f}", cold=first // CHAIN % 2 == 0)
        with no_process_left():
            for stage, seconds in sorted(chance.choices(STAGES, k=wanted), key=STAGES.index):
                delay, send = chance.uniform(0, seconds), chance.choice([os.kill, os.killpg])
                if not kill(trial, folder, stage, delay, send):
                    break
                print(f"{send.__name__} {delay:.2f} s after {stage}")
                wanted -= 1
            trial.finish(folder)
        trial.check_nothing_is_left(folder)


def test_an_output_that_was_never_recorded_is_made_again(trial, tmp_path):
    """Two states that kills leave too seldom for chance to find them each time."""
    folder = shutil.copytree(trial.undisturbed.folder, tmp_path / "run")
    for number, gone in ((1, ["gate.json", "verdict.json"]), (2, ["lists.json"])):
        work = folder_of("local__calc", number)
        (folder / MARKS / urlsafe_b64encode(bytes(work / "lists.json")).decode()).write_text("{}")
        shutil.rmtree(folder / work / "draft")
        for name in gone:
            (folder / work / name).unlink()
    (folder / "results/manifest.json").unlink()
    trial.finish(folder)


def test_of_two_runs_in_one_folder_one_is_refused(trial, tmp_path):
    folder = trial.prepare(tmp_path)
    with no_process_left():
        runs = [trial.start(folder, subprocess.PIPE) for _ in range(2)]
        ends = sorted((run.communicate()[0], run.returncode)[::-1] for run in runs)
        assert [status for status, _ in ends] == [0, 2], ends
        assert "Another run is at work" in ends[1][1]
        trial.finish(folder)
    trial.check_nothing_is_left(folder)
