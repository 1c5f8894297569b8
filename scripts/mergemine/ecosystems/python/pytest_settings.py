"""The merged commit's pytest settings, cut out of whichever file holds them."""

import posixpath
from typing import NamedTuple

import tomli_w

from ...history.git import Tree
from .manifests import read_ini, strings, table
from .requirements import read_toml

# In pytest's own order.
_FILES = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)


class PytestSettings(NamedTuple):
    # Where the verifier writes them: beside the original, since some settings are paths from there.
    path: str
    text: str
    python_files: list[str]


def pytest_settings(tree: Tree, test_files: list[str]) -> PytestSettings:
    folder = posixpath.commonpath([posixpath.dirname(path) for path in test_files])
    while True:
        for name in _FILES:
            if posixpath.join(folder, name) in tree and (found := _read(tree, folder, name)):
                return found
        if not folder:
            return PytestSettings(".mergemine-pytest.ini", "[pytest]\n", [])
        folder = posixpath.dirname(folder)


def _read(tree: Tree, folder: str, name: str) -> PytestSettings | None:
    path, is_mixed = posixpath.join(folder, name), "pytest" not in name
    if name.endswith(".toml"):
        section = table(read_toml(tree, path), *(["tool"] if is_mixed else []), "pytest")
        options, suffix = table(section, "ini_options") or section, "toml"
        text = tomli_w.dumps({"tool": {"pytest": section}})
    else:
        ini, title = read_ini(tree.text(path)), "tool:pytest" if name == "setup.cfg" else "pytest"
        options, suffix = dict(ini.items(title)) if ini.has_section(title) else {}, "ini"
        lines = (f"{key} = {value}".replace("\n", "\n    ") for key, value in options.items())
        text = "\n".join(["[pytest]", *lines, ""])
    if is_mixed and not options:
        return None
    python_files = " ".join(strings(options.get("python_files"))).split()
    return PytestSettings(posixpath.join(folder, f".mergemine-pytest.{suffix}"), text, python_files)
