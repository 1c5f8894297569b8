"""The signs by which a fault of the machine is told from a verdict."""

import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
import requests
from mergemine.errors import MachineFault
from mergemine.files import cleared_up
from mergemine.history.git import Git
from mergemine.sandbox.docker_run import removed_in_any_case, start_and_watch
from mergemine.sandbox.failures import BuildFailure
from mergemine.sandbox.layers import Layers
from mergemine.verifier.launch import Capture


def test_a_killed_git_gives_no_answer(tmp_path):
    with pytest.raises(MachineFault, match="was killed"):
        Git(tmp_path)("-c", "alias.die=!kill -9 $PPID #", "die", check=False)


@pytest.mark.parametrize("fails", [True, False])
def test_a_build_on_a_full_disk_is_neither_kept_nor_blamed(tmp_path, monkeypatch, fails):
    def build(_):
        if fails:
            raise BuildFailure("project", "fatal: unable to write new index file")

    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_blocks=9, f_bavail=1, f_frsize=4096))
    with pytest.raises(MachineFault, match="disk is full"):
        Layers(tmp_path).get("project", "key", build)
    assert not list(tmp_path.glob("project/*"))


def test_what_the_dead_left_is_cleared_and_what_the_living_hold_is_not(tmp_path):
    script = """\
import os, pathlib, sys
from mergemine.files import cleared_up
with cleared_up(pathlib.Path(sys.argv[1]), print) as name:
    print(name, end="", flush=True)
    os._exit(0)"""
    dead, cleared = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True), []
    with cleared_up(tmp_path, cleared.append) as first, cleared_up(tmp_path, cleared.append) as second:
        assert cleared == [dead]
    assert cleared == [dead, second, first]
    assert not list(tmp_path.iterdir())


def test_a_container_that_a_stopped_daemon_kept_is_removed_later(tmp_path, monkeypatch):
    def stopped(*_, **__):
        raise requests.ConnectionError

    monkeypatch.setenv("MERGEMINE_CACHE", str(tmp_path))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    with pytest.raises(OSError), removed_in_any_case(SimpleNamespace(remove_container=stopped)) as kept:
        pass
    removed = []
    with removed_in_any_case(SimpleNamespace(remove_container=lambda name, **_: removed.append(name))):
        assert removed == [kept]


def test_a_daemon_that_restarts_during_a_run_gives_no_exit_code():
    asked, is_back = threading.Event(), threading.Event()

    def attach(*_, **__):
        yield b"started\n", None
        asked.wait(30)
        is_back.set()

    def wait(_):
        if is_back.is_set():
            return {"StatusCode": 255}
        asked.set()
        raise requests.ConnectionError

    with pytest.raises(requests.ConnectionError):
        start_and_watch(SimpleNamespace(attach=attach, start=id, wait=wait), "name", 60, Capture())
