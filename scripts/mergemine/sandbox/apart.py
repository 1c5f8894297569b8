"""Calls a function in a Python of its own: rattler's threads can crash one that is shutting down."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from ..errors import MachineFault

T = TypeVar("T")


def apart(function: Callable[..., T], *arguments: Any) -> T:
    request = pickle.dumps((function, arguments))
    done = subprocess.run([sys.executable, "-P", "-m", __name__], input=request, capture_output=True)
    if done.returncode:
        raise MachineFault(done.stderr.decode(errors="replace").strip() or "A child process was killed.")
    result: T = pickle.loads(done.stdout)
    return result


if __name__ == "__main__":
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(pickle.dumps(function(*arguments)))
        sys.stdout.flush()
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
