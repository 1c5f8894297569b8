"""Changes that would give a false fail-to-pass test, or nothing for an honest fix, if taken at face value."""

import pytest
from support import PYPROJECT, Repo, grade, mine

pytestmark = pytest.mark.slow

SETTINGS = '[tool.pytest.ini_options]\naddopts = "--doctest-modules --doctest-glob=*.txt src notes.txt"\n'
MOVED = "from calc import moved\ndef test_stays():\n    assert moved.old\n"
SPAWNS = """\
import multiprocessing
from calc import work
def test_spawns():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(work.answer) == 2
"""
DOCUMENTED = 'def answer():\n    """\n    >>> answer()\n    {0}\n    """\n    return {0}\n'
START = {
    "pyproject.toml": PYPROJECT.replace("[dependency", 'dependencies = ["six"]\n[dependency') + SETTINGS,
    "tox.ini": "[testenv]\nsetenv =\n    CALC_MODE = strict\n",
    "notes.txt": ">>> 1\n1\n",
    "src/calc/__init__.py": "",
    "src/calc/compat.py": "import six\ntext = six.text_type\n",
    "src/calc/load.py": "load = str\n",
    "src/calc/moved.py": "old = True\n",
    "src/calc/work.py": DOCUMENTED.format(1),
    "src/calc/tests.py": "def test_odd(n):\n    return n % 2 == 1\n",
    "src/calc/rules.py": "from .tests import test_odd\nallowed = test_odd\n",
    "tests/test_compat.py": "from calc import compat\ndef test_text():\n    assert compat.text is str\n",
    "tests/test_before.py": MOVED,
}
PRS = {
    1: {
        "src/calc/load.py": "load = str.strip\n",
        "examples/padded.txt": " a ",
        "tests/test_load.py": "from calc.load import load\ndef test_load():\n"
        "    assert load(open('examples/padded.txt').read()) == 'a'\n",
    },
    2: {
        "src/calc/moved.py": "old = new = True\n",
        "tests/test_before.py": None,
        "tests/test_after.py": MOVED + "from calc.moved import new\ndef test_new():\n    assert new\n",
    },
    3: {"src/calc/work.py": DOCUMENTED.format(2), "tests/test_work.py": SPAWNS},
    4: {
        "src/calc/rules.py": "from .tests import test_odd\nallowed = lambda n: n == 0 or test_odd(n)\n",
        "tests/test_rules.py": "import os\nfrom calc.rules import allowed\ndef test_zero():\n"
        "    assert os.environ['CALC_MODE'] == 'strict' and allowed(0)\n",
    },
    5: {
        "pyproject.toml": PYPROJECT + SETTINGS,
        "src/calc/compat.py": "text = str\n",
        "tests/test_compat.py": START["tests/test_compat.py"] + "    assert compat.text('a') == 'a'\n",
    },
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("awkward") / "calc", START)
    repo.start = repo.git("rev-parse", "HEAD").decode().strip()
    for number, files in PRS.items():
        repo.squash(number, files)
    return repo


@pytest.fixture(scope="module")
def mined(repo):
    return mine(repo.path.parent / "run", repo, recipes={"owner/typo": {"runner": "pytest"}})


def test_an_example_that_a_test_reads_comes_with_the_tests(repo, mined):
    patch = repo.patch(repo.start, {"src/calc/load.py": "load = lambda text: text.split()[0]\n"})
    assert grade(mined.tasks[1], patch)["reward"] == 1.0


def test_tests_that_only_moved_are_pass_to_pass(mined):
    assert mined.lists(2) == (["tests/test_after.py::test_new"], ["tests/test_after.py::test_stays"])


def test_tests_may_spawn_processes_and_doctests_of_the_source_are_not_listed(mined):
    assert mined.lists(3) == (["tests/test_work.py::test_spawns"], [])


@pytest.mark.parametrize(
    "files",
    [
        {"src/calc/tests.py": "def test_odd(n):\n    return n % 2 == 1 or not n\n"},
        {
            "src/calc/zero_test.py": "allowed = lambda n: not n\n",
            "src/calc/rules.py": "from .zero_test import *\n",
        },
    ],
)
def test_source_with_the_name_of_a_test_is_kept(repo, mined, files):
    assert grade(mined.tasks[4], repo.patch(repo.start, files))["reward"] == 1.0


def test_a_dropped_dependency_is_no_bug(mined):
    assert mined.reasons == {5: "no_fail_to_pass"}


def test_a_recipe_that_is_not_used_is_named(mined):
    assert "names owner/typo, which is not in `repos`" in mined.output


def test_a_plain_diff_may_mention_a_binary_file(mined):
    patch = b"Binary files a/x and b/x differ\ndiff -ruN a/src/calc/load.py b/src/calc/load.py\n"
    patch += b"--- a/src/calc/load.py\n+++ b/src/calc/load.py\n@@ -1 +1 @@\n-load = str\n+load = str.strip\n"
    assert grade(mined.tasks[1], patch)["reward"] == 1.0
