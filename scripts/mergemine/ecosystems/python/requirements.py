"""Requirements as repositories write them: in requirements files, in Poetry's syntax and in lock files."""

import json
import posixpath
import re
import tomllib
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ...history.git import Tree

_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S.*)")
# The project itself, with or without extras.
OWN = re.compile(r"(?:-e *|--editable[ =]*)?(?:\./?|file:\.?)(?:#egg=[\w.-]+)?(?:\[([^\]]*)\])?(?: *;.*)?")


def parse(text: str) -> Requirement | None:
    """None for options, paths and URLs, none of which a lock can pin."""
    with suppress(InvalidRequirement):
        requirement = Requirement(text)
        return None if requirement.url else requirement
    return None


def name_of(text: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", text.strip(), maxsplit=1)[0])


def unpinned(text: str) -> str:
    return re.sub(r"\s*(?:===?|~=)[^;]*", "", text, count=1) if re.match(r"[^;<>!]*(==|~=)", text) else text


def read_lines(tree: Tree, folder: str, lines: list[str], seen: frozenset[str] = frozenset()) -> list[str]:
    """Lines in the syntax of a requirements file, with each `-r` followed."""
    found = []
    # As for pip, a backslash does not continue a comment.
    text = re.sub(r"(?m)^[ \t]*#.*", "", "\n".join(lines).replace("\r", ""))
    for line in text.replace("\\\n", " ").split("\n"):
        line = re.sub(r"(?:^|\s)#.*|\s--hash\b.*", "", line).strip()
        if include := _INCLUDE.fullmatch(line):
            path = posixpath.normpath(posixpath.join(folder, include[1]))
            if path not in seen:
                found += read_lines(tree, posixpath.dirname(path), [tree.text(path)], seen | {path})
        elif line:
            found.append(line)
    return found


def read_toml(tree: Tree, path: str) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(tree.text(path))
    return {}


def poetry_range(text: str) -> str:
    """`^1.2`, `~1.2` and bare versions in standard syntax. Of alternatives, the first one's floor is kept."""
    if "|" in text:
        return ",".join(part for part in poetry_range(text.split("|")[0]).split(",") if part.startswith(">"))
    parts = []
    for operator, version in re.findall(r"(\^|~=|~|[<>!=]=?)?\s*v?(\d[\w.*+!-]*)", text):
        numbers = [int(n) for n in re.findall(r"\d+", re.sub(r"[^\d.].*", "", version))]
        if operator in ("^", "~"):
            first_set = next((i for i, n in enumerate(numbers) if n), len(numbers) - 1)
            place = first_set if operator == "^" else min(1, len(numbers) - 1)
            ceiling = ".".join(map(str, [*numbers[:place], numbers[place] + 1]))
            parts += [f">={version.removesuffix('.*')}", f"<{ceiling}"]
        else:
            parts.append(f"{'==' if operator in ('', '=') else operator}{version}")
    return ",".join(parts)


def from_poetry(table: dict[str, Any], *, optional: bool = False) -> list[str]:
    """A table of Poetry's or Pipenv's dependencies."""
    found = []
    for name, value in table.items():
        for choice in value if isinstance(value, list) else [value]:
            choice = choice if isinstance(choice, dict) else {"version": str(choice)}
            if name == "python" or "version" not in choice or (choice.get("optional") and not optional):
                continue
            pythons = re.findall(r"([<>!=~]+)([^,]+)", poetry_range(choice.get("python", "")))
            markers = [f"python_version {operator} '{version}'" for operator, version in pythons]
            markers += [f"({choice['markers']})"] if "markers" in choice else []
            markers += [f"sys_platform == '{choice['platform']}'"] if "platform" in choice else []
            extras = f"[{','.join(choice['extras'])}]" if choice.get("extras") else ""
            found.append(
                f"{name}{extras}{poetry_range(choice['version'])}; {' and '.join(markers)}".rstrip("; ")
            )
    return found


def locked_versions(tree: Tree, folder: str) -> list[str]:
    """What the repository's own lock files pin. The resolver keeps these where it can."""
    found = set()
    for place in dict.fromkeys([folder, ""]):
        for name in ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"):
            # A search is enough for these generated files, and far quicker than parsing them.
            text = tree.text(posixpath.join(place, name))
            found |= {"==".join(pin) for pin in re.findall(r'\nname = "(.+)"\r?\nversion = "(.+)"', text)}
        with suppress(ValueError, AttributeError, TypeError):
            pipenv = json.loads(tree.text(posixpath.join(place, "Pipfile.lock")))
            for section in ("default", "develop"):
                found |= {name + pin.get("version", "") for name, pin in pipenv.get(section, {}).items()}
    return sorted(pin for pin in found if re.fullmatch(r"[\w.-]+==\d[\w.+!]*", pin))
