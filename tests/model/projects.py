"""A repository that no automatic recipe builds, and a model that knows how."""

from support import PYPROJECT, Repo
from support.model import call

# The package imports a module that only this script makes, and no manifest says so.
GENERATE = 'open("calc/_table.py", "w").write("BASE = 10\\n")\n'
INSTALL = "python tools/generate.py\npip install --editable ."
HEAD = "from ._table import BASE\n"
FIX = "    return sum(int(digit, BASE) for digit in str(abs(number)))"
HIDDEN = "    assert calc.digits(-123) == 6, 'the sign is no digit'"


def digits(body):
    return f"{HEAD}\n\ndef digits(number):\n{body}\n"


def tests(*names_and_bodies):
    return "import calc\n" + "".join(f"\n\ndef {name}():\n{body}\n" for name, body in names_and_bodies)


PLAIN = ("test_plain", "    assert calc.digits(12) == 3")
BASE = {
    "pyproject.toml": PYPROJECT,
    "tools/generate.py": GENERATE,
    "calc/__init__.py": digits("    return sum(map(int, str(number)))"),
    "tests/test_digits.py": tests(PLAIN),
}
FIRST = {
    "calc/__init__.py": digits(FIX),
    "tests/test_digits.py": tests(PLAIN, ("test_negative_numbers", HIDDEN)),
}
SECOND = {
    "calc/__init__.py": digits(FIX) + "\n\ndef shift(number):\n    return number * BASE\n",
    "tests/test_shift.py": tests(("test_shift", "    assert calc.shift(2) == 20")),
}


def needs_generating(path, *, prs=2):
    repo = Repo(path, BASE)
    for number, files in enumerate([FIRST, SECOND][:prs], 1):
        repo.squash(number, files)
    return repo


def shell(command):
    return call("shell", {"command": command})


def recipe(**fields):
    return call("try_recipe", {"recipe": fields})


def answers(server):
    """What the tools told the model, in the last conversation."""
    return [message["content"] for message in server.requests[-1]["messages"] if message["role"] == "tool"]
