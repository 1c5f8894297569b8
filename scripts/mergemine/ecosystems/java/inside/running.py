"""Builds the project and runs the units, each with a canary. Reports go to descriptor 3."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from .building import Build, source_text
from .modules import Module
from .places import OURS, QUICK, REPO, SERIAL
from .preparing import prepare, remove_hooks
from .submitted_poms import restore_poms

BY_MAVEN = "-Dmergemine.compile"
_PACKAGE = re.compile(r"(?m)(?:^|\*/)[\ufeff \t]*package\s+([\w.]+)\s*;")
# By the first package that a unit mentions: where the canary's annotation and assertion come from.
_FRAMEWORKS = {
    "org.junit.jupiter": ("org.junit.jupiter.api.Test", "org.junit.jupiter.api.Assertions"),
    "org.testng": ("org.testng.annotations.Test", "org.testng.Assert"),
    "junit": ("org.junit.Test", "org.junit.Assert"),
}


class Unit(NamedTuple):
    number: int
    source: Path
    canary: Path
    classes: list[str]


def warm_up(settings: str) -> None:
    """Builds the base, for the runs that leave its main code as it is. It need not compile."""
    job = json.loads(settings)
    modules = prepare(job)
    remove_hooks(modules, job["hooks"])
    Build(modules, 0, by_maven=BY_MAVEN in job["arguments"]).run()


def test(job_file: str) -> None:
    job = json.loads(Path(job_file).read_bytes())
    os.unlink(job_file)
    wishes = restore_poms(job["poms"], job["merged_poms"])
    modules = prepare(job)
    remove_hooks(modules, job["hooks"])
    for module in modules:
        wishes.grant(module)
    build = Build(modules, wishes.level, by_maven=BY_MAVEN in job["arguments"])
    units = {module: _units(module, job) for module in modules}
    for module in modules:
        build.add_tests(module, [path for unit in units[module] for path in (unit.source, unit.canary)])
    build.run()
    build.lay_out()
    for module, compiling in build.tests.items():
        ready = [unit for unit in units[module] if unit.source in (compiling.compiled or ())]
        if ready and (status := _launch(module, ready, job)):
            sys.exit(status if status > 0 else 128 - status)
    os.write(3, f"\n{job['token']} end\n".encode())


def _units(module: Module, job: dict[str, Any]) -> list[Unit]:
    found = []
    for number, target in enumerate(job["targets"]):
        path = REPO / target
        if path.is_file() and any(map(path.is_relative_to, module.paths("testSources"))):
            text = source_text(path)
            package = "".join(f"{name}." for name in _PACKAGE.findall(text)[:1])
            names = dict.fromkeys([path.stem, *re.findall(r"(?m)^(?:final +)?class +(\w+Tests?)\b", text)])
            canary = _write_canary(module, job["canary"], path.stem, package, text, number)
            found.append(Unit(number, path, canary, [package + name for name in [*names, canary.stem]]))
    return found


def _write_canary(module: Module, words: list[str], stem: str, package: str, unit: str, number: int) -> Path:
    """A failing test in the unit's package, which finds its assertion as the unit does."""
    held = [name for name in _FRAMEWORKS if any(each.name.startswith(name) for each in module.libraries)]
    annotation, assertions = _FRAMEWORKS[next((name for name in held if name in unit), [*held, "junit"][0])]
    home, _, short = assertions.rpartition(".")
    wildcard = f"import {home}.*;" in unit and f"{short}.assert" in unit and f"{assertions};" not in unit
    camel = "".join(map(str.title, words))
    path = Path(f"/tmp/sources/{number}/{camel}{stem}.java")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"""\
{f"package {package[:-1]};" if package else ""}
import {home}.{"*" if wildcard else short};
public class {path.stem} {{
  @{annotation} public void {words[0]}{camel[len(words[0]) :]}() {{
    {short}.assertEquals({random.randrange(50)}, {random.randrange(50, 99)});
  }}
}}
""")
    return path


def _launch(module: Module, units: list[Unit], job: dict[str, Any]) -> int:
    lines = []
    for unit in units:
        own = f"{job['targets'][unit.number]}::"
        unwanted = [test.removeprefix(own) for test in job["deselect"] if test.startswith(own)]
        lines.append("\t".join([f"{job['token']} {unit.number} 0", " ".join(unit.classes), *unwanted]))
    options = [*module.jvm_options(), *(word for word in job["arguments"] if word.startswith("-D"))]
    collector = [] if any(re.fullmatch(r"-XX:\+Use\w+GC", option) for option in options) else [SERIAL]
    class_path = [OURS / "launcher", *module.test_class_path()]
    class_path += module.paths("test[1]/additionalClasspathElements/*")
    folder = module.folder / module.text("test[1]/workingDirectory")
    folder.mkdir(parents=True, exist_ok=True)
    return subprocess.run(
        ["java", *QUICK, *collector, *options, "-cp", ":".join(map(str, class_path)), "mergemine.Launch"],
        input="\n".join(lines).encode(),
        stdout=3,
        cwd=folder,
        env={**os.environ, **module.pairs("environmentVariables")},
    ).returncode
