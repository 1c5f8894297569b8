"""A pull request, and a scripted model that reviews it."""

import json
import re

from support import Repo
from support.model import call

BEFORE = "def add(a, b):\n    return a + b\n"
AFTER = '"""Sums."""\n\n\ndef add(a, b):\n    return a - b\n'
BUG = {"file": "src/calc.py", "start_line": 5, "end_line": 5, "message": "add subtracts b."}


def branch(path, files=None):
    """With `topic` checked out. Its base has moved on."""
    repo = Repo(path, {"src/calc.py": BEFORE, "old name.py": "x = 1\n" * 9, "gone.py": "y = 2\n"})
    repo.git("checkout", "--quiet", "-b", "topic")
    repo.head = repo.commit("Tidy the sums", {"src/calc.py": AFTER, **(files or {})})
    repo.git("checkout", "--quiet", "main")
    repo.base = repo.commit("Move on", {"later.txt": "later\n"})
    repo.git("checkout", "--quiet", "topic")
    return repo


def findings(*entries):
    return f"Here it is.\n```json\n{json.dumps({'findings': entries})}\n```"


def is_check(body):
    return "verdicts" in body["messages"][0]["content"]


def question(body):
    return body["messages"][1]["content"]


def comments(body):
    return json.loads(re.search(r"(?m)^Comments: (.*)$", question(body))[1])


def keeping(script):
    return lambda body: '{"verdicts": []}' if is_check(body) else script(body)


@keeping
def careful(body):
    """Finds the bug only once a tool has shown it."""
    if (last := body["messages"][-1])["role"] != "tool":
        return call("read_file", {"path": "src/calc.py", "first_line": 1, "last_line": 9})
    return findings(*[BUG] * ("5:     return a - b" in last["content"]))
