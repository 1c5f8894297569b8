"""Resolves a Python recipe as of its PR's date, with uv, inside the sandbox."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BUILD_TIMEOUT, BuildFailure, require_success
from ...sandbox.parts import PACKAGE_CACHE
from ...verifier.launch import Launch
from ...verifier.layout import DEPENDENCIES, JOB, TOOLCHAIN, WORKSPACE
from . import versions
from .recipes import manifests
from .requirements import locked_versions, name_of

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject
    from ...bootstrap.workshop import Workshop

VENV = f"{WORKSPACE}/venv"
# Build backends are resolved apart from the tests' packages, as installers do.
BUILD_PACKAGES = f"{DEPENDENCIES}/build"
# By this day every backend could install in place, and build any sdist without the project's help.
_MODERN_BACKENDS = "2022-09-01"
_UV = f"""\
export UV_NO_CONFIG=1 UV_NO_PROGRESS=1 UV_LINK_MODE=copy UV_HTTP_TIMEOUT=180 UV_CACHE_DIR=/tmp/uv
if [ -d {PACKAGE_CACHE} ]; then UV_CACHE_DIR={PACKAGE_CACHE}/uv; fi
"""
# uv's other lines may name an index.
_PINNED = re.compile(r"(?m)^(?:[\w.-]+==.*| +--hash=.*)\n")
# Most mirrors let no answer be kept, which makes a resolve twenty times slower. These are PyPI's own terms.
_CACHING = """\
uv pip compile /dev/null --quiet --offline --python $python --emit-index-url --no-header --output-file index
read -r _ index <index
unset UV_INDEX_URL UV_DEFAULT_INDEX
echo "[[index]]
url = '''$index'''
default = true
cache-control = { api = 'max-age=600', files = 'max-age=365000000, immutable' }" >uv.toml
"""


def make_venv(minor: int) -> str:
    """The project's own environment, which sees the shared packages. Quicker than `python -m venv`."""
    site = f"{VENV}/lib/python3.{minor}/site-packages"
    return f"""\
mkdir -p {VENV}/bin {site}
ln -sf {TOOLCHAIN}/bin/{{python,python3,python3.{minor}}} {VENV}/bin
printf 'home = {TOOLCHAIN}/bin\\ninclude-system-site-packages = false\\n' >{VENV}/pyvenv.cfg
"""


def lock(subject: Subject, recipe: Recipe) -> Lock:
    toolchain = subject.workshop.conda([*recipe.toolchain, "libstdcxx", *recipe.tools], subject.date)
    minor = python_minor(toolchain)
    if minor < versions.OLDEST:
        raise BuildFailure("resolve", f"The toolchain needs python=3.{versions.OLDEST} or later.")
    declared = manifests(subject)
    day = versions.resolve_date(subject.date, minor)
    wanted = declared.expand(recipe.dependencies)
    if recipe.runner == "pytest":
        wanted.append("pytest>=3.5")
    is_setuptools = declared.backend.startswith("setuptools") and declared.path("setup.py") in subject.merged
    if is_setuptools and minor < 12:
        # Every environment of the time had it, so nobody declared it.
        wanted.append("setuptools")
    preferred = locked_versions(subject.merged, declared.folder)
    packages, from_source = _resolve(subject, toolchain, wanted, day, preferred)
    build_day = day if is_setuptools else max(day, _MODERN_BACKENDS)
    builders, builders_from_source = _resolve(subject, toolchain, recipe.build_dependencies, build_day, [])
    runs_code = from_source or builders_from_source
    # The quarter keeps locks shared, where the day itself would give each PR its own.
    # Its end, since the limit also holds for a setuptools that the lock pins.
    quarter = f"{day[:4]}-{('03-31', '06-30', '09-30', '12-31')[(int(day[5:7]) - 1) // 3]}"
    binaries = (
        f"--exclude-newer-package setuptools={max(quarter, '2021-06-01')}" if runs_code else "--no-build"
    )
    install = f"uv pip install --quiet --python {VENV}/bin/python --no-deps --require-hashes {binaries}"
    setup = f"""\
{_UV}{make_venv(minor)}
# What is cached needs no word with the index, since the hashes say which files are meant.
install() {{ {install} --offline "$@" 2>/dev/null || {install} "$@"; }}
install --prefix {DEPENDENCIES} --requirements {JOB}/requirements.txt
install --target {BUILD_PACKAGES} --requirements {JOB}/build-requirements.txt
{TOOLCHAIN}/bin/python3 -I -S {JOB}/compile_bytecode.py {DEPENDENCIES} "$UV_CACHE_DIR-bytecode" 2>/dev/null
"""
    files = {
        "setup.sh": setup,
        "requirements.txt": packages,
        "build-requirements.txt": builders,
        "compile_bytecode.py": (Path(__file__).parent / "inside/compile_bytecode.py").read_text(),
    }
    return Lock(toolchain, files, {"VIRTUAL_ENV": VENV}, runs_code)


def default_indexes(workshop: Workshop) -> str:
    question = "from pip._internal.models.index import PyPI as p; print(p.url, '//' + p.file_storage_domain)"
    launch = Launch(f"python -c {shlex.quote(question)}", 60)
    outcome = workshop.run(workshop.conda(["python=3.12", "pip"]), launch, network=False, runs_code=False)
    require_success("resolve", outcome, network=False)
    return outcome.stdout.decode()


def python_minor(toolchain: Packages) -> int:
    return versions.minor_of([package["file"] for package in toolchain])


def _resolve(
    subject: Subject, toolchain: Packages, wanted: list[str], day: str, preferred: list[str]
) -> tuple[str, bool]:
    """Pinned, hashed requirements, and whether any must be built from source."""
    if not wanted:
        return "", False
    files = {
        "wanted.txt": "\n".join(sorted(set(wanted))),
        # Never the project's own release: it may hold the fix.
        "excluded.txt": name_of(manifests(subject).name),
        # uv keeps the versions that it finds in its output file, where they fit.
        "locked.txt": "\n".join(preferred),
    }

    def run(options: str, *, runs_code: bool) -> str:
        script = f"""{_UV}cd {JOB}
python={TOOLCHAIN}/bin/python3
{_CACHING}
uv pip compile wanted.txt --quiet --python $python --config-file uv.toml --excludes excluded.txt \\
  --output-file locked.txt --generate-hashes --no-header --no-annotate \\
  --exclude-newer {day}T00:00:00Z {options} >&2
cat locked.txt"""
        launch = Launch(script, BUILD_TIMEOUT, {name: text.encode() for name, text in files.items()})
        outcome = subject.workshop.run(toolchain, launch, network=True, runs_code=runs_code)
        require_success("resolve", outcome, network=True)
        return "".join(_PINNED.findall(outcome.stdout.decode()))

    def resolve() -> tuple[str, bool]:
        try:
            return run("--no-build", runs_code=False), False
        except BuildFailure:
            floor = f"{max(day, '2021-06-01')}T00:00:00Z"
            return run(f"--exclude-newer-package setuptools={floor}", runs_code=True), True

    pinned, from_source = subject.workshop.remembered(["uv", toolchain, files, day], resolve)
    return pinned, from_source
