"""Has Maven copy resources, generate sources and describe the modules, when the base's will not do."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .maven import mvn
from .modules import Module, read_modules
from .places import DESCRIPTIONS, REPO, REPOSITORY

_PROSE = re.compile(
    r"[^/]*\.(md|txt|adoc|html|gradle)|(?!.*resources/)(.*/)?(\.github|docs|src/changes|src/site)/.*|CHANGE.*"
)
# Files by which a class path puts its own code inside javac or the test runner.
HOOKS = [
    *(f"META-INF/services/{name}" for name in ("org.junit.*", "org.testng.*", "com.sun.source.util.Plugin")),
    *("META-INF/services/javax.annotation.processing.Processor", "junit-platform.properties"),
]


def git_paths(*arguments: str) -> list[str]:
    listed = subprocess.run(["git", *arguments], cwd=REPO, stdout=subprocess.PIPE, check=True).stdout
    return list(map(os.fsdecode, listed.split(b"\0")[:-1]))


def prepare(job: dict[str, Any]) -> list[Module]:
    modules = read_modules(DESCRIPTIONS)
    if not modules or any(_concerns_maven(path, modules) for path in _changed()):
        for folder in [DESCRIPTIONS, *(path for module in modules for path in module.paths("build"))]:
            shutil.rmtree(folder, ignore_errors=True)
        DESCRIPTIONS.mkdir(parents=True)
        options = ["--offline", "--fail-never", f"-Dmaven.repo.local={REPOSITORY}"]
        options += [f"-Dmergemine.descriptions={DESCRIPTIONS}", *job["arguments"], "test"]
        wanted = "\n".join(str(REPO / folder) for folder in job["modules"])
        if (REPO / job["directory"]).is_dir():
            mvn(REPO / job["directory"], options, ["-Dmergemine.prune=true"], modules=wanted)
        modules = read_modules(DESCRIPTIONS)
    return modules


def remove_hooks(modules: list[Module], own: list[str]) -> None:
    """`own` names those that the merged commit ships."""
    for path in [path for module in modules for pattern in HOOKS for path in module.classes.glob(pattern)]:
        if path.name not in own and not path.is_dir():
            path.unlink()


def _changed() -> list[str]:
    added = git_paths("ls-files", "-z", "--others", "--exclude-from=.git/info/exclude")
    return added + git_paths("diff", "-z", "--name-only", "--no-renames", "HEAD")


def _concerns_maven(name: str, modules: list[Module]) -> bool:
    def is_in(kind: str) -> bool:
        return any((REPO / name).is_relative_to(root) for module in modules for root in module.paths(kind))

    if Path(name).suffix == ".java" and is_in("testSources"):
        return False
    if Path(name).suffix == ".java" and is_in("sources"):
        # A plugin may have made something of the old text.
        return any(module.text("generates") == "true" for module in modules)
    return is_in("resources") or not _PROSE.fullmatch(name)
