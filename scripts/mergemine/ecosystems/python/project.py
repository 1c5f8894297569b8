"""How a Python project is installed from its work tree, and how its tests are started."""

from __future__ import annotations

import posixpath
import re
import shlex
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from packaging.version import InvalidVersion, Version

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...errors import Rejection
from ...history.archive import Release
from ...verifier.globs import Globs, literal
from ...verifier.layout import DEPENDENCIES, REPO, TOOLCHAIN
from ...verifier.spec import Spec
from .locking import BUILD_PACKAGES, VENV, make_venv, python_minor
from .pytest_settings import pytest_settings
from .recipes import manifests
from .test_files import FILE_NAMES, beside_the_code, targets

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# For a repository that is no package, or whose build does not work.
BY_PATH = 'printf "%s\\n" "$PWD/src" "$PWD/lib" "$PWD" >"$SITE_PACKAGES/project.pth"'
_EDITABLE = "pip install --editable ."
# setuptools before 64 cannot make an editable wheel. `--force`, since it does not track headers.
_DEVELOP = f"""\
if [ -f setup.py ]; then
  PYTHONPATH={BUILD_PACKAGES} python -c 'import setuptools, runpy, sys; sys.argv[0] = "setup.py"
runpy.run_path("setup.py", run_name="__main__")' --quiet build_ext --force develop --no-deps
else {_EDITABLE}; fi"""
# Hypothesis would otherwise spend seconds of every run on its Unicode tables.
_WARM_HYPOTHESIS = f"""\
cd {REPO}
[ -d .hypothesis ] || python -c 'import hypothesis.strategies as s; s.text().validate()' &>/dev/null || true
"""
_BUILD_INPUTS = [
    *(f"**/{name}" for name in ("setup.py", "setup.cfg", "pyproject.toml", "meson.build", "CMakeLists.txt")),
    *(f"**/*.{suffix}" for suffix in ("c", "cc", "cpp", "cxx", "h", "hpp", "pyx", "pxd", "pxi", "rs", "f90")),
    # What builds make code from.
    *(f"**/*.{suffix}" for suffix in ("*.in", "tp", "proto", "pyf")),
]
# Never honest work: bytecode, and files that load before any test does.
_DISCARDED = [
    *("**/__pycache__/**", "**/*.dist-info/**", "**/*.egg-info/**", "**/.mergemine-*"),
    *("**/sitecustomize.py", "**/usercustomize.py", "**/sitecustomize/**", "**/*.pyc"),
]
_VERSION_VARIABLES = [
    *("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION"),
    *("POETRY_DYNAMIC_VERSIONING_BYPASS", "UV_DYNAMIC_VERSIONING_BYPASS"),
]


def spec(subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
    packages = _packages(subject, recipe.directory)
    settings: dict[str, Any] = {"packages": packages, "arguments": recipe.test_args}
    file_names = FILE_NAMES
    if recipe.runner == "pytest":
        touched = [edit.path for edit in subject.change.tests]
        found, before = (pytest_settings(tree, touched) for tree in (subject.merged, subject.base))
        if before != found:
            settings["of_base"] = {"config_path": before.path, "config": before.text}
        settings |= {
            "config_path": found.path,
            "config": found.text,
            "plugins": manifests(subject).pytest_plugins,
        }
        file_names = found.python_files or FILE_NAMES
    more_tests = beside_the_code(subject)
    if not (chosen := targets(subject, file_names, more_tests)):
        raise Rejection("no_tests_to_run", "No test file is touched by, or lies near, its test changes.")
    if recipe.run_from:
        settings["run_from"] = recipe.run_from
    fixed = [edit.path for edit in subject.change.source + subject.change.other]
    return Spec(
        runner=recipe.runner,
        targets=chosen,
        settings=settings,
        # On CI, Hypothesis has no deadlines and no randomness.
        variables={"CI": "true"},
        protected=[
            *more_tests,
            *_DISCARDED,
            *(f"!{literal(path)}" for path in fixed if path in Globs(_DISCARDED)),
        ],
        install=_install(subject, recipe, lock, packages, chosen),
        build_inputs=[*_BUILD_INPUTS, *(f"!{folder}/**" for folder in _not_built(recipe))],
    )


def _not_built(recipe: Recipe) -> list[str]:
    """Examples have manifests of their own, which are no reason to install the project again."""
    top = recipe.directory.partition("/")[0]
    return [] if recipe.install else [name for name in ("example", "examples") if name != top]


def _install(subject: Subject, recipe: Recipe, lock: Lock, packages: list[str], chosen: list[str]) -> str:
    minor = python_minor(lock.toolchain)
    setuptools = re.search(r"^setuptools==(\d+)", lock.files["build-requirements.txt"], re.MULTILINE)
    declared = manifests(subject)
    legacy = setuptools and int(setuptools[1]) < 64 and declared.backend.startswith("setuptools")
    step = recipe.install or (BY_PATH if not declared.is_package else _DEVELOP if legacy else _EDITABLE)
    site = f"lib/python3.{minor}/site-packages"
    imports = "".join(f"python -c 'import {name}' >/dev/null 2>&1 || true\n" for name in packages[:3])
    hypothesis = _WARM_HYPOTHESIS if _uses_hypothesis(subject, lock, chosen) else ""
    return f"""\
{make_venv(minor)}export SITE_PACKAGES={VENV}/{site}
# The locked packages come before the work tree, and so does an empty start-up hook.
echo 'import site; site.addsitedir("{DEPENDENCIES}/{site}")' >$SITE_PACKAGES/00-dependencies.pth
: >$SITE_PACKAGES/sitecustomize.py
echo '#!/bin/sh
# The dependencies are locked and installed, and there is no network.
if [ "$1" = install ]; then set -- "$@" --no-deps --no-build-isolation --no-sources; fi
export PYTHONPATH={BUILD_PACKAGES} PATH=$PATH:{BUILD_PACKAGES}/bin
exec uv --offline --no-config --no-cache pip "$@"' >{VENV}/bin/pip
chmod +x {VENV}/bin/pip
for name in {" ".join(_VERSION_VARIABLES)}; do export $name={version(subject.release)}; done
export CPATH={TOOLCHAIN}/include LIBRARY_PATH={TOOLCHAIN}/lib
cd {shlex.quote(posixpath.join(REPO, recipe.directory))}
{step}
# Leaves the base's bytecode for later runs.
cd /
{imports}{hypothesis}"""


def _uses_hypothesis(subject: Subject, lock: Lock, tests: list[str]) -> bool:
    has_hypothesis = "hypothesis==" in lock.files["requirements.txt"]
    return has_hypothesis and any(
        b"hypothesis" in text or b"@given" in text for text in subject.merged.read_all(tests)
    )


def version(release: Release) -> str:
    """What setuptools-scm would make of the base's tags, less the commit's name."""
    if not (tagged := _in_tag(release.tag)):
        return "0.1.dev0"
    if not release.commits_since:
        return tagged
    coming, is_dev, _ = tagged.partition(".dev")
    bumped = re.sub(r"\d+$", lambda last: str(int(last[0]) + 1), tagged)
    return f"{coming if is_dev else bumped}.dev{release.commits_since}"


def _in_tag(tag: str) -> str:
    """The longest version that splits no word: `1.0-cuda` is no release candidate."""
    if not (numbers := re.search(r"(?:\d+!)?\d+(?:\.\d+)+", tag)):
        return ""
    for end in range(len(tag), numbers.end(), -1):
        if not tag[end : end + 1].isalnum():
            with suppress(InvalidVersion):
                return Version(tag[numbers.start() : end]).public
    return str(Version(numbers[0]))


def _packages(subject: Subject, folder: str) -> list[str]:
    """The top-level packages that the fix changes. The tests must import them from the work tree."""
    found = set()
    for edit in subject.change.source:
        parts = posixpath.relpath(edit.path, folder or ".").split("/")
        depth = 2 if parts[0] in ("src", "lib") else 1
        package = posixpath.join(folder, *parts[:depth])
        if f"{package}/__init__.py" in subject.merged and parts[depth - 1].isidentifier():
            found.add(parts[depth - 1])
    return sorted(found)
