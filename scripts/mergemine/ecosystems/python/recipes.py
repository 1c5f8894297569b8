"""From a project's manifests to a first recipe."""

from __future__ import annotations

import posixpath
import re
from functools import cache
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from . import versions
from .manifests import Manifests
from .requirements import name_of, unpinned
from .setup_py import setup_arguments

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

_MANIFEST = re.compile(r"(?:pyproject\.toml|setup\.py|setup\.cfg|tox\.ini|Pipfile)$|requirements")
_FOR_TESTS = re.compile(
    r"tox|tests_require|(?:hatch-|dev-|ci-|unit-?|py)?test(?:s|ing)?(?:-(?:core|base|dev|unit))?"
)
_FOR_DEVELOPMENT = re.compile(r"dev(?:el|elop|elopment)?|ci|requirements")
# Linters, documentation and release tools: slow to install, quick to conflict, and no part of a test.
_TOOLING = re.compile(
    r"(?:tox|sphinx|mkdocs|flake8|pre-commit|types|pylint|jupyter|myst|griffe|pallets-sphinx).*"
    r"|black|ruff|isort|mypy|pyright|ty|pyrefly|prek|nox|twine|build|furo|towncrier|coveralls|codecov|ipython"
    r"|ipdb|pip|pip-tools|pip-compile-multi|bump2?version|pyupgrade|bandit|safety|autoflake|check-manifest|uv"
    r"|pytest-(?:sugar|watch|runner|pretty|github-actions-annotate-failures)|asv|notebook|poetry|hatch"
)
_IMPORT = re.compile(
    r"""^[ \t]*import +([\w., ]+)|(?:^[ \t]*from +|importorskip\(\s*["'])(\w+)""", re.MULTILINE
)
# unittest would pass over a plain function. Its own suites are often made by one.
_FOR_PYTEST = re.compile(r"pytest|^(?:async +)?def +test(?!_suite\b|_main\b)", re.MULTILINE)
# Modules whose distribution has another name, and test libraries that projects use without declaring them.
WELL_KNOWN = {
    **{
        name: name
        for name in ("mock", "six", "pytz", "hypothesis", "freezegun", "setuptools", "nose", "numpy")
    },
    "yaml": "pyyaml",
    "attr": "attrs",
    "dateutil": "python-dateutil",
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "OpenSSL": "pyopenssl",
    "sklearn": "scikit-learn",
    "jwt": "pyjwt",
    "pkg_resources": "setuptools",
    "socks": "pysocks",
    "typing_extensions": "typing-extensions",
    "distutils": "setuptools",
}


def project_folder(subject: Subject) -> str:
    """The nearest folder above the fix that holds a package's manifest. Of several, the tested one."""

    def is_project(folder: str) -> bool:
        manifests = (posixpath.join(folder, name) for name in ("pyproject.toml", "setup.py"))
        return any(path in subject.merged for path in manifests)

    def above(path: str) -> str:
        folder = posixpath.dirname(path)
        while folder and (not is_project(folder) or f"{folder}/__init__.py" in subject.merged):
            folder = posixpath.dirname(folder)
        return folder

    fixed = [above(edit.path) for edit in subject.change.source]
    tested = {above(edit.path) for edit in subject.change.tests}
    best = next((folder for folder in fixed if folder in tested and is_project(folder)), fixed[0])
    return str(subject.given.get("directory", best))


@cache
def manifests(subject: Subject) -> Manifests:
    folder = project_folder(subject)
    return Manifests(subject.merged, folder, lambda: setup_arguments(subject, subject.merged, folder))


def from_manifests(subject: Subject) -> Recipe:
    declared = manifests(subject)
    builders, wanted = [declared], _for_tests(declared)
    if any(_MANIFEST.search(edit.path) for edit in subject.change.other + subject.change.tests):
        # The base must work too. It may have had another build system, and packages that the PR drops.
        base, folder = subject.base, declared.folder
        builders.append(before := Manifests(base, folder, lambda: setup_arguments(subject, base, folder)))
        kept = set(map(name_of, wanted))
        wanted += [unpinned(line) for line in _for_tests(before) if name_of(line) not in kept]
    code = _touched_code(subject)
    imported = {name for a, b in _IMPORT.findall(code) for name in re.findall(r"(?:^|,) *(\w+)", a or b)}
    wanted += providers(subject, imported, wanted, undeclared=False)
    uses_pytest = _FOR_PYTEST.search(code) or any(name_of(line).startswith("pytest") for line in wanted)
    minor = versions.of_its_time(subject.date, declared.requires_python, declared.tested_pythons)
    return Recipe(
        language="python",
        directory=declared.folder,
        toolchain=[f"python=3.{minor}"],
        tools=compilers(subject) if _has_extension(subject) else [],
        dependencies=sorted(set(wanted)),
        build_dependencies=_build_requirements(builders),
        runner="unittest" if "TestCase" in code and not uses_pytest else "pytest",
    )


def _for_tests(declared: Manifests) -> list[str]:
    """What the project needs to run, and its tests besides."""
    named = [*declared.extras.items(), *declared.groups.items()]

    def of_groups(names: re.Pattern[str]) -> list[str]:
        found = declared.expand([line for name, lines in named if names.fullmatch(name) for line in lines])
        return [line for line in found if not _TOOLING.fullmatch(name_of(line))]

    wanted = of_groups(_FOR_TESTS)
    if not any(name_of(line).startswith("pytest") for line in wanted) or not declared.is_package:
        wanted += of_groups(_FOR_DEVELOPMENT)
    return declared.expand(declared.runtime) + wanted


def providers(subject: Subject, modules: set[str], have: list[str], *, undeclared: bool) -> list[str]:
    """Requirements for these modules. A name is never taken from an import alone: anyone may own it."""
    declared = manifests(subject)
    lines = [
        line for group in (declared.extras, declared.groups) for lines in group.values() for line in lines
    ]
    known = {name_of(line): unpinned(line) for line in reversed(declared.expand(lines))}
    found = []
    for module in sorted(modules):
        name = name_of(module)
        names = [WELL_KNOWN.get(module, name), name, f"python-{name}", f"py{name}"]
        if not {*map(name_of, have), name_of(declared.name)}.intersection(names):
            options = [known[n] for n in names if n in known and (undeclared or not _TOOLING.fullmatch(n))]
            found += options[:1] or ([WELL_KNOWN[module]] if undeclared and module in WELL_KNOWN else [])
    return found


def compilers(subject: Subject) -> list[str]:
    # From version 14, gcc refuses what much older C code does.
    version = 12 if subject.date < "2024-06" else 14
    return [f"gcc={version}", f"gxx={version}", "sysroot_" + subject.workshop.platform + "=2.28"]


def _touched_code(subject: Subject) -> str:
    paths = {edit.path for edit in subject.change.tests if edit.path.endswith(".py")}
    for edit in subject.change.tests:
        parts = edit.path.split("/")
        paths |= {"/".join([*parts[:depth], "conftest.py"]) for depth in range(len(parts))}
    return "\n".join(code.decode("utf-8-sig", "replace") for code in subject.merged.read_all(sorted(paths)))


def _has_extension(subject: Subject) -> bool:
    declared = manifests(subject)
    text = subject.merged.text(declared.path("setup.py")) + subject.merged.text(
        declared.path("pyproject.toml")
    )
    return bool(re.search(r"ext[_-]modules|cffi_modules|cythonize|mesonpy|scikit.build|maturin", text))


def _build_requirements(builders: list[Manifests]) -> list[str]:
    found: dict[str, list[str]] = {}
    for declared in (declared for declared in builders if declared.is_package):
        lines = declared.expand(declared.build)
        # What backends ask for only once they are running.
        lines += {"setuptools": ["setuptools", "wheel"], "hatchling": ["editables"]}.get(
            declared.backend.split(".")[0], []
        )
        for name in {name_of(line) for line in lines} - {"pytest-runner", *found}:
            found[name] = [line for line in lines if name_of(line) == name]
    return sorted({line for lines in found.values() for line in lines})
