"""A disk that fills under the results or under the cache gives no verdict."""

import ctypes
import random
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from faults.trial import START, Trial, calc, fix, no_process_left
from support import Repo

pytestmark = [pytest.mark.slow, pytest.mark.extended]

_CLONE_NEWNS = 0x20000


@pytest.fixture(scope="module", autouse=True)
def own_mounts():
    if ctypes.CDLL(None).unshare(_CLONE_NEWNS):
        pytest.skip("needs root, to mount a small disk")
    subprocess.run(["mount", "--make-rslave", "/"], check=True)


@contextmanager
def small_disk(folder):
    """Gives a function that leaves so many KB free."""

    def leave(room):
        size = (shutil.disk_usage(folder).used >> 10) + room
        subprocess.run(["mount", "-o", f"remount,size={size}k", folder], check=True)

    folder.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    try:
        yield leave
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def run_short_of_room(trial, folder, room):
    result = trial.run(folder, "--retries=0", status=None)
    print(f"With {room} KB free: {result.status}\n{result.output}")
    if (folder / "results/manifest.json").exists():
        assert result.reasons.items() <= trial.undisturbed.reasons.items()
    if result.status:
        assert any(cause in result.output for cause in ("No space left", "disk is full"))
    return result


def test_a_full_disk_under_the_results(tmp_path):
    trial, folder = Trial(calc(tmp_path)), tmp_path / "run"
    with small_disk(folder) as leave, no_process_left():
        trial.prepare(folder)
        # Each run gets a little further than the last, and finds what that one left.
        for room in (8, 60, 120, 250, 500, 1000):
            leave(room)
            if not run_short_of_room(trial, folder, room).status:
                break
        assert room > 8
        leave(1 << 20)
        trial.finish(folder)
        trial.check_nothing_is_left(folder)


def test_a_full_disk_under_the_project_layers(tmp_path):
    repo = Repo(tmp_path / "calc", START | {"data.bin": random.Random(0).randbytes(1 << 20)})
    repo.squash(1, fix(1))
    trial = Trial(repo)
    folder = trial.prepare(tmp_path / "run")
    with small_disk(trial.cache / "project") as leave, no_process_left():
        # It fills as the tree is unpacked, as git packs it, and at the very end.
        for room in (512, 1536, 2200):
            leave(room)
            assert run_short_of_room(trial, folder, room).status
        leave(1 << 20)
        trial.finish(folder)
        trial.check_nothing_is_left(folder)
