"""Applies a submission and installs it, and keeps both away from protected paths."""

import os
import signal
import subprocess
import sys

from ...globs import Globs
from .paths import remove

KILLED = 128 + signal.SIGKILL
# A private index: the submission never touches the one that the tests may look at.
GIT_ENV = {**os.environ, "GIT_INDEX_FILE": f"{os.path.dirname(__file__)}/index"}


def take(readings: list[bytes], protected: list[str], build_inputs: list[str]) -> bool:
    """Whether the project must be installed again. The process ends here if the patch does not apply."""
    try:
        changed = apply(readings, Globs(protected))
    except (subprocess.CalledProcessError, OSError) as error:
        if getattr(error, "returncode", 0) == -signal.SIGKILL:
            sys.exit(KILLED)
        os.write(1, b"refused\n")
        sys.exit(1)
    return any(map(Globs(build_inputs).__contains__, changed))


def install(script: str, protected: list[str], output: list[str] | None) -> None:
    """The process ends here if the project does not install."""
    untracked = listed("--others") if output else set()
    if status := subprocess.run(["bash", "-ec", script], stdout=2).returncode:
        sys.exit(KILLED if status in (KILLED, -signal.SIGKILL) else 1)
    if output:
        reset(protected, output, untracked)


def git(*arguments: str, stdin: bytes = b"", own_index: bool = True) -> bytes:
    command, env = ["git", *arguments], GIT_ENV if own_index else None
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, env=env, check=True).stdout


def apply(readings: list[bytes], protected: Globs) -> list[str]:
    """Applies the submission, less its changes to protected paths, and gives the paths that it changed."""
    with open(".git/index", "rb") as index, open(GIT_ENV["GIT_INDEX_FILE"], "wb") as copy:
        copy.write(index.read())
    for number, patch in enumerate(readings, 1):
        try:
            apply_to_index(patch, protected)
            break
        except subprocess.CalledProcessError:
            if number == len(readings):
                raise
    fields = git("diff-index", "--cached", "--name-status", "--no-renames", "-z", "HEAD").split(b"\0")
    changes = {os.fsdecode(path): status for status, path in zip(fields[::2], fields[1::2], strict=False)}
    paths = [path for path in changes if path not in protected]
    for path in paths:
        if changes[path] == b"D":
            remove(path)
    written = b"\0".join(os.fsencode(path) for path in paths if changes[path] != b"D")
    git("checkout-index", "--force", "-z", "--stdin", stdin=written)
    return paths


def apply_to_index(patch: bytes, protected: Globs) -> None:
    command = ["apply", "--cached", "--whitespace=nowarn"]
    if subprocess.run(["git", *command], input=patch, env=GIT_ENV, stderr=subprocess.DEVNULL).returncode:
        # A hunk that does not fit is no fault in a file that we discard anyway.
        rows = git("apply", "--numstat", "-z", stdin=patch).split(b"\0")
        touched = (os.fsdecode(row.split(b"\t", 2)[-1]) for row in rows)
        discarded = [path for path in touched if path in protected][:2000]
        escaped = ("".join(f"\\{c}" if c in "*?[\\" else c for c in path) for path in discarded)
        git(*command, *(f"--exclude={path}" for path in escaped), stdin=patch)


def listed(*options: str) -> set[str]:
    return set(map(os.fsdecode, git("ls-files", "-z", *options, own_index=False).split(b"\0")[:-1]))


def reset(protected: list[str], output: list[str], untracked: set[str]) -> None:
    """Takes back what a build did to protected paths."""
    stray, kept = Globs([*protected, *(f"!{glob}" for glob in output)]), Globs(protected)
    for path in listed("--others") - untracked:
        if path in stray:
            remove(path)
    tracked = b"\0".join(os.fsencode(path) for path in listed() if path in kept)
    git("checkout-index", "--force", "-z", "--stdin", stdin=tracked, own_index=False)
