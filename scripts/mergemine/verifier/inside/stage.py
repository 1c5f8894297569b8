"""Lays out the work tree for one run: the base, the submission, then the hidden tests.

It runs on the verifier's Python, before any of the repository's code, and tells its progress on one line.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..globs import Globs
else:
    from globs import Globs

HERE = os.path.dirname(__file__)
LEAST_FREE = 128 << 20
KILLED = 128 + signal.SIGKILL
# A private index: the submission never touches the one that the tests may look at.
GIT_ENV = {**os.environ, "GIT_INDEX_FILE": f"{HERE}/index"}


def git(*arguments: str, stdin: bytes = b"", own_index: bool = True) -> bytes:
    command, env = ["git", *arguments], GIT_ENV if own_index else None
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, env=env, check=True).stdout


def apply(readings: int, protected: Globs) -> list[str]:
    """Applies the submission, less its changes to protected paths, and gives the paths that it changed."""
    shutil.copyfile(".git/index", GIT_ENV["GIT_INDEX_FILE"])
    for number in range(readings):
        try:
            apply_to_index(f"{HERE}/patch-{number}", protected)
            break
        except subprocess.CalledProcessError:
            if number == readings - 1:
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


def apply_to_index(patch: str, protected: Globs) -> None:
    command = ["apply", "--cached", "--whitespace=nowarn", patch]
    if subprocess.run(["git", *command], env=GIT_ENV, stderr=subprocess.DEVNULL).returncode:
        # A hunk that does not fit is no fault in a file that we discard anyway.
        listed = [row.split(b"\t", 2)[-1] for row in git("apply", "--numstat", "-z", patch).split(b"\0")]
        discarded = [path for path in map(os.fsdecode, listed) if path in protected][:2000]
        escaped = ("".join(f"\\{c}" if c in "*?[\\" else c for c in path) for path in discarded)
        git(*command, *(f"--exclude={path}" for path in escaped))


def remove(path: str) -> None:
    """Removes a path without following links, and the folders that this leaves empty."""
    parent = os.path.dirname(path)
    if os.path.realpath(parent) != os.path.abspath(parent) or not os.path.lexists(path):
        return
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        os.unlink(path)
    while parent and not os.listdir(parent):
        os.rmdir(parent)
        parent = os.path.dirname(parent)


def restore(hidden: list[tuple[str, str, bytes]], delete: list[str]) -> None:
    for path in delete:
        remove(path)
    for path, mode, content in hidden:
        parts = path.split("/")
        for depth in range(1, len(parts)):
            if os.path.islink(parent := "/".join(parts[:depth])) or os.path.isfile(parent):
                os.unlink(parent)
        remove(path)
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        if mode == "120000":
            os.symlink(content, path)
        else:
            with open(path, "xb") as file:
                file.write(content)
            os.chmod(path, int(mode[-3:], 8))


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


def read(name: str) -> bytes:
    with open(f"{HERE}/{name}", "rb") as file:
        return file.read()


def main() -> None:
    # Asked before the submission can fill the disk itself.
    if shutil.disk_usage(".").free < LEAST_FREE:
        sys.exit("The disk is full. Free some space and run again.")
    plan = json.loads(read("plan.json"))
    hidden = [(path, mode, read(f"hidden-{number}")) for number, (path, mode) in enumerate(plan["hidden"])]
    try:
        changed = apply(plan["patches"], Globs(plan["protected"])) if plan["patches"] else []
    except (subprocess.CalledProcessError, OSError) as error:
        if getattr(error, "returncode", 0) == -signal.SIGKILL:
            sys.exit(KILLED)
        os.write(1, b"refused\n")
        sys.exit(1)
    shutil.rmtree(HERE)
    restore(hidden, plan["delete"])
    os.write(1, b"staged")
    build_inputs = Globs(plan["build_inputs"])
    if any(path in build_inputs for path in [*changed, *(path for path, _, _ in hidden)]):
        untracked = listed("--others") if plan["build_output"] else set()
        if status := subprocess.run(["bash", "-ec", plan["install"]], stdout=2).returncode:
            sys.exit(KILLED if status in (KILLED, -signal.SIGKILL) else 1)
        # The install ran the submission's code.
        if plan["build_output"]:
            reset(plan["protected"], plan["build_output"], untracked)
        restore(hidden, plan["delete"])
    os.write(1, b" installed\n")


if __name__ == "__main__":
    main()
