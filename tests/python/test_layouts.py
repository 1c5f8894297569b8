"""Projects whose layout or test set-up could cost a valid PR its task, or a task its right lists."""

import re

import pytest
from support import PYPROJECT, Repo, grade, mine

pytestmark = pytest.mark.slow

SOURCE, TESTS = "calc/__init__.py", "tests/test_calc.py"
BUG, FIX = "def add(a, b):\n    return abs(a) + b\n", "def add(a, b):\n    return a + b\n"
OLD = "import calc\ndef test_old():\n    assert calc.add(1, 2) == 3\n"
NEW = "def test_new():\n    assert calc.add(-1, 2) == 1\n"
OLD_CASE = (
    "import calc\nfrom unittest import TestCase\n"
    "class T(TestCase):\n    def test_old(self):\n        self.assertEqual(calc.add(1, 2), 3)\n"
)
NEW_METHOD = "    def test_new(self):\n        self.assertEqual(calc.add(-1, 2), 1)\n"
NO_PYTEST = PYPROJECT.partition("[dependency-groups]")[0]
OPTIONS = "[tool.pytest.ini_options]\n"
PLAIN = {"pyproject.toml": PYPROJECT, SOURCE: BUG, TESTS: OLD}
PLAIN_PR = {SOURCE: FIX, TESTS: OLD + NEW}

FIXTURE = "import calc, pytest\n@pytest.fixture(autouse=True, scope='session')\ndef shared():\n    {}\n"
README = OLD + "def test_readme():\n    assert calc.ABOUT in open('README.md').read()\n"
PER_MODULE = """\
import pkgutil, pytest
@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(calc.__path__)])
def test_imports(name):
    __import__(f"calc.{name}")
"""
DOCTESTS = "import doctest\ndef load_tests(_, tests, __):\n    tests.addTests(doctest.DocTestSuite(calc))\n"
DOCTESTS += "    return tests\n"
MIXIN = OLD_CASE.replace("class T(TestCase)", "class Rules")
DJANGO_CASE = OLD_CASE.replace("unittest", "django.test")
GENERATES = "open('calc/made.py', 'w').write(open('calc/made.py.in').read())\n"
CRASHES = "def add(a, b):\n    return a + b if a > 0 else a.size\n"
TABLE = "    def test_rows(self):\n        for a in ROWS:\n            calc.add(a, 0)\n"
READS = "from tests.helper import PATH\n" + OLD

# By name: the base, and the PR.
PROJECTS = {
    "new_fixture": (
        PLAIN,
        PLAIN_PR | {SOURCE: f"{FIX}reset = int\n", "tests/conftest.py": FIXTURE.format("calc.reset()")},
    ),
    "new_set_up": (
        PLAIN | {TESTS: OLD_CASE},
        {
            SOURCE: f"{FIX}reset = int\n",
            TESTS: f"import os\n{OLD_CASE}{NEW_METHOD}    def setUp(self):\n        calc.reset()\n",
        },
    ),
    "longer_table": (
        PLAIN | {"pyproject.toml": NO_PYTEST, SOURCE: CRASHES, TESTS: f"ROWS = [1]\n{OLD_CASE}{TABLE}"},
        {SOURCE: FIX, TESTS: f"ROWS = [1, -1]\n{OLD_CASE}{TABLE}{NEW_METHOD}"},
    ),
    "new_settings": (
        PLAIN,
        PLAIN_PR
        | {
            SOURCE: f"{FIX}class Note(Warning): pass\n",
            "pyproject.toml": f'{PYPROJECT}{OPTIONS}filterwarnings = ["ignore::calc.Note"]\n',
        },
    ),
    "failing_teardown": (
        PLAIN | {"tests/conftest.py": FIXTURE.format("yield\n    raise OSError")},
        PLAIN_PR | {TESTS: f"{OLD}{NEW}class TestLast:\n    def test_last(self): pass\n"},
    ),
    "readme": (
        PLAIN | {SOURCE: f"{BUG}ABOUT = 'sizes'\n", "README.md": "sizes", TESTS: README},
        {SOURCE: f"{FIX}ABOUT = 'numbers'\n", "README.md": "numbers", TESTS: README + NEW},
    ),
    "case_per_module": (
        PLAIN | {TESTS: OLD + PER_MODULE},
        {
            SOURCE: f"{FIX}from ._signs import SIGNED\n",
            "calc/_signs.py": "SIGNED = True\n",
            TESTS: f"from calc import SIGNED\n{OLD}{PER_MODULE}{NEW}",
        },
    ),
    "doctests": (
        PLAIN | {"pyproject.toml": NO_PYTEST, TESTS: DOCTESTS + OLD_CASE},
        {
            SOURCE: f'{FIX}def one():\n    """\n    >>> 1\n    1\n    """\n',
            TESTS: f"from calc import one\n{DOCTESTS}{OLD_CASE}{NEW_METHOD}",
        },
    ),
    "function_beside_a_case": (
        PLAIN | {"pyproject.toml": NO_PYTEST, TESTS: OLD_CASE},
        PLAIN_PR | {TESTS: OLD_CASE + NEW},
    ),
    "mixin": (
        PLAIN | {"tests/rules.py": MIXIN, TESTS: "from rules import *\nclass T(Rules, TestCase): pass\n"},
        {SOURCE: FIX, "tests/rules.py": MIXIN + NEW_METHOD},
    ),
    "one_test_file": (
        {"pyproject.toml": PYPROJECT, SOURCE: BUG, "tests/test.py": OLD},
        {SOURCE: FIX, "tests/test.py": OLD + NEW},
    ),
    "subfolder": (
        {f"python/{path}": text for path, text in PLAIN.items()}
        | {"python/tests/helper.py": "PATH = open('pyproject.toml').name\n", f"python/{TESTS}": READS},
        {f"python/{SOURCE}": FIX, f"python/{TESTS}": READS + NEW},
    ),
    "two_projects": (
        {"pyproject.toml": PYPROJECT, f"src/{SOURCE}": BUG, TESTS: OLD}
        | {"demo/pyproject.toml": PYPROJECT.replace('"calc"', '"demo"'), "demo/demo.py": ""},
        {f"src/{SOURCE}": FIX, TESTS: OLD + NEW, "demo/demo.py": "shown = True\n"},
    ),
    "template": (
        {"setup.py": f"{GENERATES}__import__('setuptools').setup(name='calc', packages=['calc'])\n"}
        | {SOURCE: "from .made import add\n", "calc/made.py.in": BUG, TESTS: OLD},
        {"calc/made.py.in": FIX, TESTS: OLD + NEW},
    ),
    "django": (
        {
            "requirements.txt": "django\n",
            "manage.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')\n",
            "settings.py": "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n",
            "news/__init__.py": BUG,
            "news/tests.py": DJANGO_CASE.replace("import calc", "import news as calc"),
        },
        {
            "news/__init__.py": FIX,
            "news/tests.py": DJANGO_CASE.replace("import calc", "import news as calc") + NEW_METHOD,
        },
    ),
    "plugins": (
        PLAIN
        | {
            "pyproject.toml": PYPROJECT.replace('["pytest"]', '["pytest-randomly", "pytest-describe"]')
            + f'{OPTIONS}addopts = "-p no:randomly"\n'
        },
        PLAIN_PR | {TESTS: f"{OLD}def describe_add():\n    def test_new(): assert calc.add(-1, 2) == 1\n"},
    ),
}


@pytest.fixture(scope="module")
def repos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layouts")
    made = {name: Repo(folder / name, base) for name, (base, _) in PROJECTS.items()}
    for number, (name, repo) in enumerate(made.items(), 1):
        repo.squash(number, PROJECTS[name][1])
    return made


@pytest.fixture(scope="module")
def mined(repos):
    return mine(repos["readme"].path.parent / "run", list(repos.values()))


def number_of(name):
    return list(PROJECTS).index(name) + 1


@pytest.mark.parametrize("name", PROJECTS)
def test_only_what_the_fix_mends_is_fail_to_pass(mined, name):
    f2p, p2p = mined.lists(number_of(name))
    fixed = ["test_new", "test_rows"] if name == "longer_table" else ["test_new"]
    assert [[re.split(r"[:.]", test)[-1] for test in side] for side in (f2p, p2p)] == [fixed, ["test_old"]]
    assert not any(task["flaky"] for task in mined.manifest["tasks"] if task["pr"] == number_of(name))


def test_a_fix_need_not_word_the_docs_as_gold_does(repos, mined):
    patch = repos["readme"].patch("HEAD^", {SOURCE: f"{FIX}ABOUT = 'sizes'\n"})
    assert grade(mined.tasks[number_of("readme")], patch)["command_resolved"]
