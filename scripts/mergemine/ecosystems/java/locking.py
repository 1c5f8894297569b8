"""Asks Maven, inside the sandbox, which files a build needs, and pins each by its hash."""

from __future__ import annotations

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...errors import MachineFault
from ...files import digest, under
from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BUILD_TIMEOUT, BuildFailure, require_success
from ...verifier.launch import Launch
from ...verifier.layout import JOB, PYTHON, TOOLCHAIN
from .inside.places import REPOSITORY
from .inside.running import BY_MAVEN
from .poms import essence, skeleton
from .recipes import MAVEN

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject
    from ...bootstrap.workshop import Workshop

_ENTRY = """\
import importlib
import sys

module, function = sys.argv[1].split(".")
getattr(importlib.import_module(f"inside.{module}"), function)(*sys.argv[2:])
"""
_COORDINATES = re.compile(r"(?:\w[\w.+-]*:){3}[\w.+-]*:\w[\w.+-]* [0-9a-f]{64}")


def lock(subject: Subject, recipe: Recipe) -> Lock:
    given = {re.split(r"\W", spec)[0] for spec in recipe.toolchain}
    defaults = [spec for spec in ("openjdk=17", MAVEN) if spec.partition("=")[0] not in given]
    toolchain = subject.workshop.conda([*recipe.toolchain, *defaults, *recipe.tools], subject.date)
    artifacts = _resolve(subject.workshop, toolchain, recipe, skeleton(subject.merged))
    # The agent and the run on the bare base use the base's POMs, unless the PR is what mends them.
    with suppress(BuildFailure):
        artifacts += _resolve(subject.workshop, toolchain, recipe, skeleton(subject.base))
    files = {
        "setup.sh": f"{PYTHON} {JOB} repository.install\n",
        "artifacts.txt": "".join(f"{line}\n" for line in sorted(set(artifacts))),
    }
    return Lock(
        toolchain,
        files | {name: data.decode() for name, data in _tools().items()},
        _variables(toolchain),
        False,
    )


def maven_arguments(recipe: Recipe) -> list[str]:
    if odd := [word for word in recipe.test_args if not word.startswith(("-D", "-P"))]:
        raise BuildFailure("resolve", f"For Maven, test_args takes only -Dname=value and -Pprofile: {odd[0]}")
    extra = [f"-Dmergemine.libraries={','.join(recipe.dependencies)}"] if recipe.dependencies else []
    return [*recipe.test_args, *extra]


def default_indexes(workshop: Workshop) -> str:
    question = f"import sys; sys.path.insert(0, '{JOB}'); from inside.maven import central; print(central())"
    launch = Launch(f"{PYTHON} -c {shlex.quote(question)}", 60, _tools())
    outcome = workshop.run(workshop.conda(["openjdk=17", MAVEN]), launch, network=False, runs_code=False)
    require_success("resolve", outcome, network=False)
    return outcome.stdout.decode()


def _variables(toolchain: Packages) -> dict[str, str]:
    jdk = re.findall(r"/openjdk-(\d+)", json.dumps(toolchain))[0]
    return {
        "JAVA_HOME": TOOLCHAIN if jdk == "8" else f"{TOOLCHAIN}/lib/jvm",
        "JAVA_VERSION": jdk,
        # The agent's own `mvn test` reads the locked files, and writes under its home.
        "MAVEN_ARGS": f"--offline -Dmaven.repo.local.tail={REPOSITORY}",
    }


def _tools() -> dict[str, bytes]:
    paths = sorted(path for path in (Path(__file__).parent / "inside").iterdir() if path.is_file())
    return {"__main__.py": _ENTRY.encode(), **{f"inside/{path.name}": path.read_bytes() for path in paths}}


def _resolve(workshop: Workshop, toolchain: Packages, recipe: Recipe, tree: dict[str, bytes]) -> list[str]:
    """Versions in POMs are exact, so the date has no part in the question."""
    arguments = [recipe.directory, *(word for word in maven_arguments(recipe) if word != BY_MAVEN)]

    def resolve() -> list[str]:
        script = f"{PYTHON} {JOB} repository.resolve {shlex.join(arguments)}"
        launch = Launch(script, BUILD_TIMEOUT, {**_tools(), **under("tree", tree)}, _variables(toolchain))
        outcome = workshop.run(toolchain, launch, network=True, runs_code=True)
        require_success("resolve", outcome, network=True)
        answer = json.loads(outcome.stdout)
        # A lock that a passing fault left short would be kept for good. A mirror may refuse with 403.
        if faults := [fault for fault in answer["faults"] if not re.search(r"[ (]403\b", fault)]:
            raise MachineFault(f"A download failed. Check the network and run again.\n{faults[0]}")
        return [
            line for line in answer["artifacts"] if _COORDINATES.fullmatch(line) and "-SNAPSHOT " not in line
        ]

    extension = digest({name: data for name, data in _tools().items() if name.endswith("Libraries.java")})
    return list(workshop.remembered(["maven", toolchain, arguments, essence(tree), extension], resolve))
