"""Runs each per-PR step in a fork of a Python that has its imports done. They take longer than most tests.

As a program it is one such Python: it reads a job per line, and answers with the job's exit status.
"""

import gc
import importlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from .usage import end_with_parent

_idle: list["subprocess.Popen[str]"] = []


def run_step(rule: str, output: Sequence[str], settings: str, log: Sequence[str]) -> None:
    """Does what `python -m mergemine.steps.RULE OUTPUT SETTINGS 2> LOG` would."""
    worker = _take()
    assert worker.stdin and worker.stdout
    print(json.dumps([rule, *output, settings, *log]), file=worker.stdin, flush=True)
    if answer := worker.stdout.readline():
        _idle.append(worker)
    if status := int(answer or worker.wait()):
        raise subprocess.CalledProcessError(status, f"python -m mergemine.steps.{rule} {output[0]}")


def _take() -> "subprocess.Popen[str]":
    with suppress(IndexError):
        while True:
            if (worker := _idle.pop()).poll() is None:
                return worker
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _serve() -> None:
    from .steps.common import import_parts

    end_with_parent()
    # Ctrl-C is for the fork, which would die with us before it had cleared up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for line in sys.stdin:
        rule, output, settings, log = json.loads(line)
        importlib.import_module(f"{__package__}.steps.{rule}")
        import_parts(Path(output).parent)
        # A collection in the fork would copy every page that it looks at.
        gc.freeze()
        if not (child := os.fork()):
            _work(rule, output, settings, log)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def _work(rule: str, output: str, settings: str, log: str) -> NoReturn:
    from .steps.common import run

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with open(os.devnull) as nothing, open(log, "w") as file:
        for descriptor, stream in enumerate((nothing, file, file)):
            os.dup2(stream.fileno(), descriptor)
    sys.argv = [rule, output, settings]
    run(sys.modules[f"{__package__}.steps.{rule}"].main)


if __name__ == "__main__":
    _serve()
