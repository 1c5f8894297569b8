"""A submission's POMs never steer the build. What an honest fix may ask of them is read here, as data."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from .modules import Library, Module
from .places import REPO, REPOSITORY
from .preparing import git_paths

LEVEL = re.compile(r"<(?:maven\.compiler\.)?(?:source|release|java\.version)>\s*(?:1\.)?(\d{1,2})\s*<")


@dataclass
class Wishes:
    # A language level above the merged commit's, or 0.
    level: int = 0
    # By a POM's folder: the name and version of each library that it declares for the main code.
    libraries: dict[Path, dict[str, str]] = field(default_factory=dict)

    def grant(self, module: Module) -> None:
        """Gives the main code those of its libraries that the environment holds."""
        asked = {
            name: version
            for folder, declared in self.libraries.items()
            if module.folder.is_relative_to(folder)
            for name, version in declared.items()
        }
        held = {each.name: each.scope for each in module.libraries}
        if any(held.get(name) in ("test", "runtime") for name in asked):
            # Which of the others it brings with it is not known here.
            module.libraries = [each._replace(scope=f"{each.scope}+compile") for each in module.libraries]
        for name in sorted(asked.keys() - held.keys() - {module.name}):
            group, artifact = name.split(":")
            jars = sorted(REPOSITORY.joinpath(*group.split("."), artifact).glob(f"*/{artifact}-*.jar"))
            if chosen := [jar for jar in jars if jar.name == f"{artifact}-{asked[name]}.jar"] or jars[-1:]:
                module.libraries.append(Library(name, "compile", chosen[0]))


def restore_poms(paths: list[str], merged: dict[str, str]) -> Wishes:
    """Puts back each POM: the text in `merged`, or else the base's."""
    wishes = Wishes()
    submitted = {name: _read(REPO / name) for name in paths}
    tracked = set(git_paths("ls-files", "-z")).intersection(paths)
    if tracked:
        git_paths("checkout-index", "--force", "--", *tracked)
    for name, text in merged.items():
        _write(REPO / name, text)
    # One that is left as the base had it counts too: its code may still use what the PR took away.
    for name, text in submitted.items():
        if text != (used := _read(REPO / name)):
            if _level(text) > _level(used):
                wishes.level = max(wishes.level, _level(text))
            wishes.libraries[(REPO / name).parent] = _main_libraries(text)
    return wishes


def _read(path: Path) -> str:
    return path.read_bytes().decode("latin-1") if path.is_file() else ""


def _write(path: Path, text: str) -> None:
    for each in [path, *path.parents]:
        if each.is_symlink() or each.is_file():
            each.unlink()
    shutil.rmtree(path, ignore_errors=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("latin-1"))


def _level(text: str) -> int:
    plain = re.sub(r"(?s)<!--.*?-->|<profiles>.*</profiles>", "", text)
    return max(map(int, LEVEL.findall(plain)), default=0)


def _main_libraries(text: str) -> dict[str, str]:
    try:
        declared = ElementTree.fromstring(text.encode("latin-1")).findall("{*}dependencies/{*}dependency")
    except (ElementTree.ParseError, ValueError, LookupError):
        return {}
    found = {}
    for each in declared:
        group, artifact, version, scope = (
            (each.findtext(f"{{*}}{name}") or "").strip()
            for name in ("groupId", "artifactId", "version", "scope")
        )
        if scope in ("", "compile", "provided") and re.fullmatch(
            r"\w[\w.-]*:\w[\w.-]*", f"{group}:{artifact}"
        ):
            found[f"{group}:{artifact}"] = version
    return found
