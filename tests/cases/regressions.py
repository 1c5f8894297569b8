"""A repository whose history holds each way in which a fix can, or cannot, be traced to a PR."""

from support import Repo
from support.repo import PYPROJECT

CHECK = "    def test_it(self):\n        assert it.f(-2) == 2\n"
PADDING = "".join(f"\n\ndef spare_{n}():\n    return {n}\n" for n in range(4))


def module(body, above=""):
    return f"{above}def f(n):\n    {body}\n"


def check(name, method=CHECK):
    return f"import unittest\nfrom calc import {name} as it\n\n\nclass Test(unittest.TestCase):\n{method}"


RIGHT, WRONG = module("return abs(n)"), module("return n")
NAMES = ["plain", "stable", "moved", "direct", "named", "other", "twice", "landed", "newer", "second"]


class History:
    """Culprits have numbers below 100, and each one's fix is 100 more."""

    def __init__(self, path):
        start = {f"calc/{name}.py": RIGHT for name in NAMES}
        start["calc/far.py"] = "NEGATE = True\n" + PADDING + module("return -n if NEGATE else n", "\n\n")
        start["calc/landed.py"] = "SIGN = -1\n" + PADDING + module("return -n", "\n\n")
        start["calc/old.py"] = WRONG
        start["tests/test_newer.py"] = check("newer", "    def test_zero(self):\n        it.f(0)\n")
        self.repo = Repo(path, {"pyproject.toml": PYPROJECT, "calc/__init__.py": "", **start})
        self.ends = {}
        for step in (self._bugs, self._branches, self._drift, self._fixes):
            step(self.repo)

    def _note(self, number, base, head):
        self.ends[number] = tuple(self.repo.git("rev-parse", name).decode().strip() for name in (base, head))

    def _bugs(self, repo):
        repo.merge(1, {"calc/plain.py": WRONG, "calc/second.py": WRONG}, "Skip a needless call")
        self._note(1, "HEAD^", "HEAD^2")
        repo.squash(3, {"calc/moved.py": module("return n + 0 * len('the culprit')") + PADDING})
        repo.commit("Pushed with no PR", {"calc/direct.py": WRONG})
        repo.squash(5, {"calc/named.py": "def g(n):\n    return abs(n)\n"})
        repo.squash(6, {"calc/other.py": module("return n // 0")})
        repo.squash(7, {"calc/far.py": (repo.path / "calc/far.py").read_text().replace("True", "False")})
        repo.squash(20, {"calc/twice.py": WRONG})
        repo.squash(21, {"calc/twice.py": RIGHT})
        repo.squash(8, {"calc/twice.py": WRONG})
        repo.squash(10, {"calc/newer.py": WRONG})

    def _branches(self, repo):
        repo.git("checkout", "--quiet", "-b", "stable", "HEAD~3")
        repo.squash(22, {"calc/harmless.py": RIGHT})
        repo.squash(2, {"calc/stable.py": WRONG})
        self._note(2, "HEAD^", "HEAD")
        repo.squash(23, {"calc/harmless.py": WRONG})
        repo.git("checkout", "--quiet", "main")
        repo.merge_branch(24, "stable", "Merge stable into main")
        # Each side is right, and the two together are wrong.
        landed = (repo.path / "calc/landed.py").read_text()
        repo.git("checkout", "--quiet", "-b", "late")
        repo.commit("Use the sign", {"calc/landed.py": landed.replace("-n", "SIGN * n")})
        repo.git("checkout", "--quiet", "main")
        repo.squash(25, {"calc/landed.py": landed.replace("-1", "1")})
        repo.merge_branch(9, "late")
        self._note(9, "HEAD^", "HEAD")

    def _drift(self, repo):
        moved = "# A new heading.\n" * 5 + (repo.path / "calc/moved.py").read_text()
        repo.squash(26, {"calc/moved.py": None, "calc/renamed.py": moved})
        repo.squash(27, {"calc/moved.py": "from calc.renamed import f\n"})
        repo.squash(28, {"calc/other.py": WRONG})
        newer = "from calc import fresh\n" + (repo.path / "tests/test_newer.py").read_text()
        repo.squash(29, {"calc/fresh.py": RIGHT, "tests/test_newer.py": newer})

    def _fixes(self, repo):
        def fix(number, name, files=None, title="Keep distances positive"):
            repo.squash(
                number, {f"tests/test_{name}.py": check(name), **(files or {f"calc/{name}.py": RIGHT})}, title
            )

        def edited(path, old, new):
            return {path: (repo.path / path).read_text().replace(old, new)}

        fix(
            101,
            "plain",
            {"calc/plain.py": RIGHT, "CHANGES.md": "- Negative input gives its distance again.\n"},
        )
        fix(102, "stable")
        fix(103, "moved", edited("calc/renamed.py", "n + 0 * len('the culprit')", "abs(n)"))
        fix(104, "direct")
        fix(105, "named")
        fix(106, "other")
        # Its import lands beside the culprit's line, and its repair far below.
        far = edited("calc/far.py", "else n", "else math.fabs(n)")["calc/far.py"]
        fix(107, "far", {"calc/far.py": f"import math\n{far}"})
        fix(108, "twice")
        fix(109, "landed", edited("calc/landed.py", "SIGN * n", "abs(n)"))
        fix(
            110, "newer", {"calc/newer.py": RIGHT} | edited("tests/test_newer.py", "f(0)\n", f"f(0)\n{CHECK}")
        )
        fix(111, "second")
        fix(112, "old")
        fix(113, "feature")
