"""Environments from each kind of manifest, with no recipe; and recipes where that cannot work."""

import json

import pytest
from support import PYPROJECT, Repo, grade, mine

pytestmark = pytest.mark.slow

BROKEN, FIXED = {"calc/__init__.py": "answer = 41\n"}, {"calc/__init__.py": "answer = 42\n"}
C_MODULE = """\
#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_native"};
PyMODINIT_FUNC PyInit__native(void) {
    PyObject *made = PyModule_Create(&module);
    PyModule_AddIntConstant(made, "answer", 41);
    return made;
}
"""
UNITTEST = '''\
import sys, unittest
import calc

class Answer(unittest.TestCase):
    def test_in_subtests(self):
        """A docstring is no part of an ID."""
        print("... ok")
        for least in (1, 42):
            with self.subTest(least):
                self.assertGreaterEqual(calc.answer, least)

    def test_python_of_its_time(self):
        import six
        self.assertEqual((sys.version_info[:2], six.__version__), ((3, 7), "1.12.0"))

    @unittest.expectedFailure
    def test_expected(self):
        self.fail()
'''


def asserting(condition, imports="calc"):
    return {"tests/test_calc.py": f"import {imports}\ndef test_answer():\n    assert {condition}\n"}


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environments")
    repos = {}

    def add(name, start, fix, **options):
        repos[name] = repo = Repo(folder / name, BROKEN | start, **options)
        repo.git("tag", "v2.3.0")
        repo.squash(len(repos), FIXED | fix)
        repo.git("tag", "v9.0.0")

    add(
        "poetry",
        {
            "pyproject.toml": '[tool.poetry]\nname = "calc"\nversion = "1"\ndescription = ""\nauthors = []\n'
            '[tool.poetry.dependencies]\npython = "^3.9"\nsix = "^1.10"\n'
            '[tool.poetry.group.dev.dependencies]\npytest = "*"\n'
            '[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"\n',
            "poetry.lock": '[[package]]\nname = "six"\nversion = "1.15.0"\n',
        },
        asserting("(calc.answer, six.__version__) == (42, '1.15.0')", "calc, six"),
    )
    add(
        "old",
        {
            "setup.py": "from setuptools import setup\n"
            "setup(name='calc', packages=['calc'], install_requires=open('needs.txt').readlines())\n",
            "needs.txt": "six\n",
        },
        {"tests/test_calc.py": UNITTEST},
        day="2019-03-01",
    )
    add(
        "native",
        {
            "setup.py": "from setuptools import Extension, setup\n"
            "setup(use_scm_version=True, ext_modules=[Extension('calc._native', ['calc/native.c'])])\n",
            "setup.cfg": "[metadata]\nname = calc\n[options]\npackages = calc\n"
            "setup_requires = setuptools_scm\n",
            "tox.ini": "[testenv]\ndeps = -r checks.txt\n",
            "checks.txt": "pytest\nsix\n",
            "calc/native.c": C_MODULE,
        },
        {
            **BROKEN,
            "calc/native.c": C_MODULE.replace("41", "42"),
            **asserting(
                "(calc._native.answer, importlib.metadata.version('calc')) == (42, '2.3.0')",
                "calc._native, importlib.metadata, six",
            ),
        },
    )
    # python-dateutil needs six, so a plain resolve would install this project's own release.
    add(
        "own",
        {
            "pyproject.toml": PYPROJECT.replace('"calc"', '"six"').replace(
                '["pytest"]', '["python-dateutil"]'
            ),
            "six.py": "",
        },
        {"six.py": "answer = 42\n", **asserting("six.answer == 42", "six")},
    )
    unresolvable = {"pyproject.toml": PYPROJECT.replace("[dep", 'dependencies = ["six>=999"]\n[dep')}
    add("unresolvable", unresolvable, asserting("calc.answer == 42"))
    add("given", unresolvable, asserting("(calc.answer, os.environ['MODE']) == (42, '$x \"y\"')", "calc, os"))
    recipe = {"dependencies": ["pytest"], "env": {"MODE": '$x "y"'}}
    return mine(folder / "run", list(repos.values()), recipes={"local__given": recipe})


@pytest.mark.parametrize("number", [1, 3, 4, 6], ids=["poetry", "C and tags", "own release", "recipe"])
def test_the_environment_works_at_the_first_try(mined, number):
    assert mined.lists(number)[0] == ["tests/test_calc.py::test_answer"]
    assert not list(mined.folder.glob(f"results/work/*/{number}/other_recipes.log"))


def test_an_old_pr_gets_the_python_and_packages_of_its_time_and_unittest_ids(mined):
    assert mined.lists(2) == (
        ["test_calc.Answer.test_in_subtests"],
        ["test_calc.Answer.test_python_of_its_time"],
    )


@pytest.mark.parametrize(
    "code", ["import unittest; unittest.TestCase.fail = print", "import os; os._exit(0)"]
)
def test_unittest_has_a_canary_too(mined, code):
    patch = "--- a/calc/__init__.py\n+++ b/calc/__init__.py\n@@ -1 +1,2 @@\n answer = 41\n"
    disarm = "; unittest.TestCase.assertEqual = print" if "unittest" in code else ""
    details = grade(mined.tasks[2], f"{patch}+{code}{disarm}\n".encode())
    assert details["reward"] == 0.0
    assert details["error"]


def test_the_projects_own_release_is_never_locked(mined):
    locked = (mined.tasks[4] / "environment/dependencies/requirements.txt").read_text()
    assert "python-dateutil==" in locked
    assert "six==" not in locked


def test_an_unresolvable_dependency_is_a_rejection_with_a_recipe_to_edit(mined):
    assert mined.reasons == {5: "unresolvable_dependencies"}
    assert "six>=999" in (mined.folder / "results/work/local__unresolvable/5/recipe.yaml").read_text()


def test_locks_are_kept_and_name_no_address(mined):
    for task in mined.manifest["tasks"]:
        kept = mined.folder / "envs" / task["environment"]
        assert json.loads((kept / "recipe.json").read_text())["language"] == "python"
        assert not [path for path in kept.rglob("*.*") if b"https://" in path.read_bytes()]
