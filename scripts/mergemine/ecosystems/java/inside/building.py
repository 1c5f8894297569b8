"""Plans the compiling of each module's main code, and of the test sources that the units need."""

import hashlib
import re
import shutil
from pathlib import Path

from .javac import Job, options_for, run_jobs
from .modules import Module
from .places import CLASSES

HAS_TESTS = re.compile(
    r"@(?:[\w.]+\.)?(?:\w*Test|Test(?:Factory|Template)|RunWith|Suite|Theory|Property|Nested)\b"
    r"|\bextends\s+\w*Test\w*"
)
_TYPE = re.compile(r"(?m)^(?:\w+ +)*(?:class|@?interface|enum|record) +(\w+)")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Build:
    """Main classes go to a folder named by all that decides them, so none outlives a change to its source."""

    def __init__(self, modules: list[Module], level: int, *, by_maven: bool) -> None:
        self.modules, self.level = modules, level
        self.main: dict[Path, Job] = {}
        self.tests: dict[Module, Job] = {}
        for module in (module for module in modules if not by_maven and module.paths("sources")):
            libraries = [each.path for each in module.libraries if each.scope not in ("test", "runtime")]
            options, class_path = options_for(module, "compile", level), self._with_classes(libraries)
            sources = _sources(module, "compile", "sources")
            contents = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sources]
            key = hashlib.sha256(repr([options, class_path, sources, contents]).encode()).hexdigest()
            self.main[module.classes] = Job(options, class_path, sources, CLASSES / key[:24])

    def add_tests(self, module: Module, units: list[Path]) -> None:
        sources = _sources(module, "testCompile", "testSources")
        shared = any(other.uses(module.test_classes) for other in self.modules)
        if units or shared:
            chosen = (
                [*sources, *(unit for unit in units if unit not in sources)]
                if shared
                else _needed(units, sources)
            )
            options = options_for(module, "testCompile", self.level)
            class_path = self._with_classes(module.test_class_path()[1:])
            self.tests[module] = Job(options, class_path, chosen, module.test_classes, lenient=True)

    def run(self) -> None:
        fresh = [job for job in self.main.values() if not job.output.exists()]
        run_jobs([*fresh, *self.tests.values()])
        failed: set[Path] = set()
        for job in [*fresh, *self.tests.values()]:
            if job.compiled is None or failed.intersection(job.class_path):
                job.compiled = None
                if not job.lenient:
                    failed.add(job.output)
                    shutil.rmtree(job.output)

    def lay_out(self) -> None:
        """Tests may count on finding classes and resources where Maven puts them."""
        for folder, job in self.main.items():
            if job.output.exists():
                shutil.copytree(job.output, folder, dirs_exist_ok=True)

    def _with_classes(self, class_path: list[Path]) -> list[Path]:
        return [each for p in class_path for each in ([self.main[p].output, p] if p in self.main else [p])]


def source_text(path: Path) -> str:
    return path.read_text(errors="replace")


def _sources(module: Module, goal: str, kind: str) -> list[Path]:
    patterns = [
        each.text or ""
        for name in (["excludes"] if goal == "compile" else ["testExcludes"])
        for each in module.description.findall(f"{goal}[1]/{name}/*")
    ]
    found = {
        path
        for root in module.paths(kind)
        for path in root.rglob("*.java")
        if not any(_matches(p, str(path.relative_to(root))) for p in patterns)
    }
    return sorted(p for p in found if p.name != "module-info.java" and p.is_file() and str(p).isprintable())


def _matches(pattern: str, path: str) -> bool:
    """By Ant's rules, as in Maven."""
    parts = re.findall(r"\*\*/?|.", pattern + "**" * pattern.endswith("/"))
    return bool(re.fullmatch("".join(_WILDCARDS.get(part, re.escape(part)) for part in parts), path))


def _needed(units: list[Path], sources: list[Path]) -> list[Path]:
    """The units and the helpers, and any other test class that one of them names, if only in a string."""
    texts = {path: source_text(path) for path in [*sources, *units]}
    chosen = {*units, *(path for path in sources if not HAS_TESTS.search(texts[path]))}
    waiting = {path: {path.stem, *_TYPE.findall(texts[path])} for path in sources if path not in chosen}
    new = set(chosen)
    while new:
        code = (re.sub(r"(?ms)^\s*/\*.*?\*/|^\s*//.*?$", "", texts[path]) for path in new)
        words = {word for text in code for word in re.findall(r"\w+", text)}
        new = {path for path in waiting if path not in chosen and waiting[path] & words}
        chosen |= new
    return sorted(chosen)
