"""A first recipe from the POMs and the PR's date, and others to try when it falls short."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ...errors import Rejection
from .inside.running import BY_MAVEN
from .inside.submitted_poms import LEVEL
from .poms import folders_above

if TYPE_CHECKING:
    from ...bootstrap.attempt import Attempt
    from ...bootstrap.subject import Subject

# Each long-term release, from a year after it came out.
_JDKS = {8: "", 11: "2019-09", 17: "2022-09", 21: "2024-09", 25: "2026-09"}
# The last of them that compiles each old language level.
_LAST_FOR_LEVEL = {3: 8, 4: 8, 5: 8, 6: 11, 7: 17}
# No newer than need be: Maven bundles libraries such as Gson, and could hold a later fix of theirs.
# conda-forge's earlier builds refuse JDK 21.
MAVEN = "maven=3.9.8"
_VERSION_FILES = re.compile(
    r"\.java-version|\.sdkmanrc|\.tool-versions|\.travis\.yml|\.github/workflows/[^/]+"
)
_VERSION_LINE = re.compile(
    r"(?im)^[ \t-]*(?:(?:java|jdk)(?:[-_]?versions?)?[ :=]|(?:open|oracle)jdk(?=\d))"
    r"(.*(?:\n *- *\S+[ \t\r]*(?:#.*)?$)*)"
)
_NEEDS_OTHER_JDK = re.compile(
    r"class file (?:has wrong|major) version|UnsupportedClassVersion|release version \d+ not supported"
    r"|invalid (?:source|target) release|no longer supported|InaccessibleObject|IllegalAccessError|Byte Buddy"
    r"|package (?:javax|sun|com\.sun|jdk)\.\S+ (?:does not exist|is not visible)|Security ?Manager"
)


def from_manifests(subject: Subject) -> Recipe:
    folders = _folders(subject)
    if not folders and "directory" not in subject.given:
        advice = "Give other builds a recipe with `language: custom`: see docs/java.md."
        raise Rejection("unsupported_language", f"Its Java tests are in no Maven module. {advice}")
    poms = "".join(subject.merged.text(posixpath.join(folder, "pom.xml")) for folder in folders)
    asked = re.search(r"<requireMavenVersion>\s*<version>\[?(3\.9\.(?:9|1\d))\b", poms)
    return Recipe(
        language="java",
        directory=[*folders, ""][0],
        toolchain=[f"openjdk={_jdks(subject)[0]}", f"maven={asked[1]}" if asked else MAVEN],
        runner="maven",
    )


def amend(subject: Subject, attempt: Attempt) -> list[Recipe]:
    recipe, found = attempt.recipe, []
    if attempt.works and attempt.changed <= attempt.run.passed:
        return []
    others = [f"openjdk={jdk}" for jdk in _jdks(subject)]
    rest = [spec for spec in recipe.toolchain if not spec.startswith("openjdk")]
    jdks = [replace(recipe, toolchain=[jdk, *rest]) for jdk in others if jdk not in recipe.toolchain]
    skipped = {attempt.run.statuses[test] for test in attempt.changed} == {"skipped"}
    if skipped or _NEEDS_OTHER_JDK.search(attempt.log):
        found += jdks
    if not attempt.works:
        if attempt.stage == "tests" and BY_MAVEN not in recipe.test_args:
            found.append(replace(recipe, test_args=[*recipe.test_args, BY_MAVEN]))
        # The outer POM may not list the module, or may list others that cannot be read.
        if not attempt.run.statuses:
            found += [replace(recipe, directory=folder) for folder in _folders(subject)[-1:]]
    return found


def _folders(subject: Subject) -> list[str]:
    paths = sorted((edit.path for edit in subject.change.tests), key=lambda path: not path.endswith(".java"))
    above = (
        folders_above(subject.merged, path.partition("src/test/")[0] if "src/test/" in path else path)
        for path in paths
    )
    return next(filter(None, above), [])


def _jdks(subject: Subject) -> list[int]:
    """Those that can compile the project: first the ones that it names, and the nearest to its day."""
    tree = subject.merged
    poms = "".join(tree.text(posixpath.join(folder, "pom.xml")) for folder in _folders(subject))
    poms = re.sub(r"(?s)<!--.*?-->|<profiles>.*?</profiles>", "", poms)
    levels = [int(level) for level in LEVEL.findall(poms)]
    required = re.findall(r"(?s)<requireJavaVersion>.*?<version>[\s\[]*(?:1\.)?(\d+)", poms)
    least = max([8, *levels, *map(int, required)])
    most = _LAST_FOR_LEVEL.get(min(levels, default=8), max(_JDKS))
    able = [jdk for jdk in _JDKS if least <= jdk <= most] or [
        min(j for j in _JDKS if j >= min(least, max(_JDKS)))
    ]
    texts = [tree.text(path) for path in tree.entries if _VERSION_FILES.fullmatch(path)]
    lines = [tree.text(".java-version"), *(line for text in texts for line in _VERSION_LINE.findall(text))]
    named = {int(number) for line in lines for number in re.findall(r"(?<![\d.])(?:1\.)?(\d+)", line)}
    current = max(jdk for jdk, since in _JDKS.items() if since <= subject.date)
    return sorted(able, key=lambda jdk: (jdk not in named, jdk > current, abs(jdk - current)))
