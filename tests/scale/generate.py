"""Writes a repository of any size for `mergemine bench`: `python generate.py FOLDER PRS EVERY`.

Each EVERY-th pull request has a fix and a test, and the others change a note. The tree does not grow.
"""

import subprocess
import sys

START = 1736902800
MODULES = 10
TEST = """\
import unittest
from calc.m{module} import value


class Test(unittest.TestCase):
    def test_is_a_number(self):
        self.assertIsInstance(value(), int)

    def test_value(self):
        self.assertEqual(value(), {value})
"""


def fixed(module, value):
    return {
        f"calc/m{module}.py": f"def value():\n    return {value}\n",
        f"tests/test_m{module}.py": TEST.format(module=module, value=value),
    }


def commit(number, message, files):
    def data(text):
        return f"data {len(text)}\n{text}\n"

    head = f"commit refs/heads/main\ncommitter Test <test@localhost> {START + number} +0000\n{data(message)}"
    return head + "".join(f"M 100644 inline {path}\n{data(text)}" for path, text in files.items())


def generate(folder, prs, every):
    start = {path: text for module in range(MODULES) for path, text in fixed(module, 0).items()}
    commits = [commit(0, "Start", start | {"calc/__init__.py": ""})]
    for n in range(1, prs + 1):
        files = {"NOTES.md": f"Note {n}\n"} if n % every else fixed(n // every % MODULES, n)
        commits.append(commit(n, f"Make the value come out as {n} (#{n})", files))
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(commits).encode(), check=True)


if __name__ == "__main__":
    generate(sys.argv[1], *map(int, sys.argv[2:]))
