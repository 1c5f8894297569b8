"""javac's options for a module, and the one JVM that runs all of its jobs."""

import os
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .modules import Module
from .places import FOR_TOOLS, OURS

# Checks of style, and the module system: everything is compiled and run on the class path.
_UNWANTED = re.compile(r"-Werror|-Xlint|-Xdoclint|-Xplugin:ErrorProne|-Xep|-XD|-J|-implicit")
_UNWANTED_PAIR = re.compile(r"--(patch-module|module-version|add-reads|module-path|should-stop)")


@dataclass
class Job:
    options: list[str]
    class_path: list[Path]
    sources: list[Path]
    output: Path
    # Whether sources with errors are left out, rather than failing the job.
    lenient: bool = False
    # The sources that did compile. None while the job has not succeeded.
    compiled: set[Path] | None = None


def run_jobs(jobs: list[Job], *, train: bool = False) -> None:
    if not jobs:
        return
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(jobs))]
        for job, folder in zip(jobs, folders, strict=True):
            folder.mkdir()
            job.output.mkdir(parents=True, exist_ok=True)
            options = [*job.options, "-nowarn", "-Xmaxerrs", "1000", "-implicit:none", "-d", job.output]
            options += [
                "-s",
                folder,
                "-sourcepath",
                folder,
                "-cp",
                ":".join(map(str, [*job.class_path, folder])),
            ]
            (folder / "options").write_text("".join(f"{option}\n" for option in options))
            (folder / "sources").write_text("".join(f"{source}\n" for source in job.sources))
            if job.lenient:
                (folder / "lenient").touch()
        # From JDK 13, a training run leaves javac's classes ready to map.
        archive = f"-XX:{'ArchiveClassesAtExit' if train else 'SharedArchiveFile'}={OURS}/javac.jsa"
        sharing = [archive] if _jdk() >= 13 else []
        command = ["java", *FOR_TOOLS, *sharing, "-cp", f"{OURS}/tools.jar", "mergemine.Compile"]
        subprocess.run([*command, *folders], stdout=2)
        for job, folder in zip(jobs, folders, strict=True):
            if (folder / "compiled").exists():
                job.compiled = set(map(Path, (folder / "compiled").read_text().splitlines()))


def options_for(module: Module, goal: str, level: int) -> list[str]:
    """`goal` is compile or testCompile. `level` is a language level to use instead of the POM's, or 0."""

    def setting(name: str) -> str:
        for_tests = module.text(f"{goal}[1]/test{name.title()}") if goal == "testCompile" else ""
        return for_tests or module.text(f"{goal}[1]/{name}")

    options = ["-g", "-encoding", setting("encoding") or "UTF-8"]
    if level:
        options += ["-source", str(level), "-target", str(level)]
    elif setting("release") and _jdk() > 8:
        options += ["--release", setting("release")]
    else:
        options += [
            word for name in ("source", "target") if setting(name) for word in (f"-{name}", setting(name))
        ]
    options += ["-parameters"] * (setting("parameters") == "true")
    options += ["--enable-preview"] * (setting("enablePreview") == "true")
    if setting("proc") == "none" or _jdk() >= 23:
        options.append("-proc:none" if setting("proc") == "none" else "-proc:full")
    if processors := module.paths(f"{goal}[1]/processorPath"):
        options += ["-processorpath", ":".join(map(str, processors))]
    if names := [each.text or "" for each in module.description.findall(f"{goal}[1]/annotationProcessors/*")]:
        options += ["-processor", ",".join(names)]
    given = [each.text or "" for each in module.description.findall(f"{goal}[1]/compilerArgs/*")]
    words = iter([*given, *shlex.split(setting("compilerArgument"))])
    for word in words:
        if _UNWANTED_PAIR.fullmatch(word):
            next(words, None)
        elif word and not _UNWANTED.match(word) and not _UNWANTED_PAIR.match(word):
            options.append(word)
    return options


def _jdk() -> int:
    return int(os.environ["JAVA_VERSION"])
