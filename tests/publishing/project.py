"""A small repository whose pull requests are awkward to pin and to export."""

from support import PYPROJECT, Repo

MIT = """\
Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files, to deal in it without restriction.
"""
CALC = '''\
"""Sums."""


def add(a, b):
    return a - b


def double(a):
    return a * 2
'''
FIXED = CALC.replace("a - b", "a + b")
TESTS = """\
import os

import pytest

import calc


@pytest.mark.parametrize("label", ["a b", "a c", "x  >>>>> Tests Errored"])
def test_double(label):
    assert calc.double(2) == 4
"""
TEST_ADD = """

def test_add():
    assert calc.add(1, 2) == 3


def test_crash():
    os._exit(1)
"""
TEST_NAMES = """\
import os
from pathlib import Path

import calc


def test_name():
    assert os.environ["CALC_MODE"] == "on"
    assert (Path(calc.__file__).parent / "name.dat").read_bytes() == Path("tests/name.bin").read_bytes()[1:]
"""
RECIPES = {"local/calc": {"env": {"CALC_MODE": "on"}}}
P2P = [f"tests/test_calc.py::test_double[{label}]" for label in ("a b", "a c", "x  >>>>> Tests Errored")]


def calc_repository(path):
    """#1 has a test that crashes. #2 is not UTF-8, and needs the recipe. #3 has no test."""
    files = {
        "pyproject.toml": PYPROJECT,
        "LICENSE": MIT,
        "calc/__init__.py": CALC,
        "tests/test_calc.py": TESTS,
    }
    repo = Repo(path / "calc", files)
    repo.git("tag", "v1.0")
    repo.squash(1, {"calc/__init__.py": FIXED, "tests/test_calc.py": TESTS + TEST_ADD})
    second = {
        "calc/name.dat": b"caf\xe9\r\n",
        "tests/name.bin": b"\0caf\xe9\r\n",
        "tests/test_name.py": TEST_NAMES,
    }
    repo.merge(2, second, "Ship the name of the café as data")
    repo.squash(3, {"calc/__init__.py": FIXED + "# Done.\n"})
    return repo
