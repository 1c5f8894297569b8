"""A task as a row that the swebench harness evaluates."""

import json
import tempfile
from collections.abc import Iterable
from typing import Any

from ..files import Files, within
from ..history.git import Git
from .eval_script import LOG_PARSER, eval_script, harness_name


def row_of(task: dict[str, Any], files: Files, git: Git, image: str) -> dict[str, str]:
    f2p, p2p = (json.loads(files[f"tests/{name}.json"]) for name in ("f2p", "p2p"))
    patch, test_patch = _patches(task, files["solution/patch.diff"], git)
    return {
        "instance_id": task["id"],
        "repo": task["repo"],
        "base_commit": task["base"],
        "environment_setup_commit": task["merged"],
        "patch": patch,
        "test_patch": test_patch,
        "problem_statement": files["instruction.md"].decode(),
        "hints_text": "",
        "created_at": task["merged_at"],
        # Rows of one version share an environment.
        "version": task["environment"].rpartition("__")[2],
        "FAIL_TO_PASS": json.dumps(list(map(harness_name, f2p))),
        "PASS_TO_PASS": json.dumps(list(map(harness_name, p2p))),
        "difficulty": task["calibration"]["difficulty"],
        "image": image,
        "log_parser": LOG_PARSER,
        "eval_type": "pass_and_fail",
        "eval_script": eval_script(within(files, "tests"), f2p + p2p),
    }


def to_lines(rows: Iterable[dict[str, str]]) -> bytes:
    # In ASCII: the harness splits the file at every character that Python takes for a line's end.
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def _patches(task: dict[str, Any], gold: bytes, git: Git) -> tuple[str, str]:
    """The fix, and the rest of the way to the merged commit."""
    with tempfile.TemporaryDirectory() as scratch:
        staged = Git(git.directory, GIT_INDEX_FILE=f"{scratch}/index")
        staged("read-tree", task["base"])
        staged("apply", "--cached", "--whitespace=nowarn", stdin=gold)
        fixed = staged.text("write-tree")
    return _diff(git, task["base"], fixed), _diff(git, fixed, task["merged"])


def _diff(git: Git, before: str, after: str) -> str:
    command = ["diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames", before, after]
    try:
        return git(*command).decode()
    except UnicodeDecodeError:
        # A row holds only text, and git writes any file that it takes for binary in ASCII.
        with tempfile.NamedTemporaryFile(buffering=0) as attributes:
            attributes.write(b"* -diff\n")
            return git("-c", f"core.attributesFile={attributes.name}", *command).decode()
