"""Turns the agent's work into one patch: `python collect.py BASE.git WORK_TREE [OUTPUT]`.

It compares files with a copy of the base that the agent cannot change, so it does not matter what the
agent committed, ignored or did to its own `.git`.
"""

import os
import subprocess
import sys
import tempfile

LITTER = [
    *("__pycache__/", "*.pyc", "*.egg-info/", ".eggs/", ".venv/", ".tox/", ".nox/", ".hypothesis/"),
    *(".mypy_cache/", ".pytest_cache/", ".ruff_cache/", "node_modules/"),
]
# New files are taken until one of these is used up. Ignored files come last, and large ones after small.
MOST_BYTES, MOST_FILES = 24 << 20, 5000


def collect(base: str, tree: str, scratch: str) -> bytes:
    os.mkdir(f"{scratch}/objects")
    env = {
        "PATH": "/opt/tools/bin",
        "GIT_DIR": base,
        "GIT_WORK_TREE": tree,
        "GIT_INDEX_FILE": f"{scratch}/index",
        "GIT_OBJECT_DIRECTORY": f"{scratch}/objects",
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": f"{base}/objects",
    }

    def git(*arguments: str, stdin: bytes = b"", check: bool = True) -> bytes:
        command = ["git", *arguments]
        return subprocess.run(
            command, input=stdin, stdout=subprocess.PIPE, env=env, cwd=tree, check=check
        ).stdout

    def untracked(*options: str) -> list[bytes]:
        listed = git("ls-files", "-z", "--others", *(f"--exclude={name}" for name in LITTER), *options)
        # A name that ends in a slash is a repository of its own.
        return [path for path in listed.split(b"\0")[:-1] if not path.endswith(b"/")]

    git("read-tree", "HEAD")
    git("add", "--update", "--ignore-errors", check=False)
    wanted = set(untracked("--exclude-standard"))
    top = os.fsencode(tree)
    new = [
        path
        for path in untracked(f"--exclude-from={base}/info/exclude")
        if os.access(top + b"/" + path, os.R_OK, follow_symlinks=False)
    ]
    sizes = {path: os.lstat(top + b"/" + path).st_size for path in new}
    # A few files in a folder are likelier to be work than thousands are.
    crowd: dict[bytes, int] = {}
    for path in new:
        crowd[path.partition(b"/")[0]] = crowd.get(path.partition(b"/")[0], 0) + 1
    new.sort(key=lambda path: (path not in wanted, crowd[path.partition(b"/")[0]], sizes[path]))
    taken, room = [], MOST_BYTES
    for path in new[:MOST_FILES]:
        if sizes[path] <= room:
            taken.append(path)
            room -= sizes[path]
    git(
        "update-index",
        "--add",
        "--replace",
        "--remove",
        "-z",
        "--stdin",
        stdin=b"\0".join(taken),
        check=False,
    )
    return git("diff-index", "--cached", "--binary", "--full-index", "--no-renames", "HEAD")


def main(base: str, tree: str, output: str = "") -> None:
    if output:
        os.makedirs(os.path.dirname(output), exist_ok=True)
        # Opened first: if the agent has made collection fail, its patch is empty and scores 0.
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644), 1)
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(1000)
        os.setuid(1000)
    with tempfile.TemporaryDirectory() as scratch:
        sys.stdout.buffer.write(collect(base, tree, scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
