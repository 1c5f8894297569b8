"""What a Python project declares, in whichever files it declares it."""

import configparser
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from packaging.utils import canonicalize_name

from ...history.git import Tree
from . import versions
from .requirements import OWN, from_poetry, name_of, parse, poetry_range, read_lines, read_toml

_REQUIREMENTS_FILE = re.compile(
    r"(?:(?:tests?|ci|\.ci)/)?(?:[^/]*requirements[^/]*|requirements[^/]*/[^/]+)\.(?:txt|in|pip)"
)


def read_ini(text: str) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(text)
    return parser


def table(data: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def strings(value: Any) -> list[str]:
    items = value.splitlines() if isinstance(value, str) else value if isinstance(value, list) else []
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


class Manifests:
    def __init__(self, tree: Tree, folder: str, run_setup_py: Callable[[], dict[str, Any]] = dict) -> None:
        self.tree, self.folder = tree, folder
        self.name = ""
        self.requires_python = ""
        self.runtime: list[str] = []
        self.extras: dict[str, list[str]] = defaultdict(list)
        # Dependency groups, tox's and Hatch's environments, and requirements files, by name.
        self.groups: dict[str, list[str]] = defaultdict(list)
        self.pytest_plugins: dict[str, str] = {}
        # What tox sets for the tests.
        self.variables: dict[str, str] = {}

        texts = tree.read_all([self.path(n) for n in ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini")])
        classifiers = re.findall(rb"Python :: 3\.\d+", b" ".join(texts))
        self.tested_pythons = versions.mentioned(b" ".join(classifiers).decode())
        self.pyproject = read_toml(tree, self.path("pyproject.toml"))
        build_system = table(self.pyproject, "build-system")
        self.backend = str(build_system.get("build-backend", "setuptools"))
        self.build = strings(build_system.get("requires")) or ["setuptools"]
        # A manifest that is not as its tool documents it gives what was read up to that point.
        for read in (self._setup_cfg, self._pyproject, self._poetry, self._tools, self._tox, self._files):
            with suppress(AttributeError, KeyError, TypeError):
                read()
        if self.path("setup.py") in tree and "dependencies" not in table(self.pyproject, "project"):
            self._setup_arguments(run_setup_py())
        self.is_package = self.path("setup.py") in tree or bool(self.name)

    def path(self, name: str) -> str:
        return posixpath.join(self.folder, name)

    def expand(self, lines: list[str], seen: frozenset[str] = frozenset()) -> list[str]:
        """Plain requirements: files are read, and the project's own extras are spelled out."""
        found: list[str] = []
        for line in read_lines(self.tree, self.folder, lines):
            own, requirement = OWN.fullmatch(line), parse(line)
            if own or (requirement and name_of(line) == canonicalize_name(self.name)):
                asked = (
                    re.findall(r"[\w.-]+", own[1] or "") if own else requirement.extras if requirement else []
                )
                for extra in sorted({"", *map(canonicalize_name, asked)} - seen):
                    found += self.expand(
                        self.extras.get(extra, []) if extra else self.runtime, seen | {extra}
                    )
            elif requirement:
                found.append(str(requirement))
        return list(dict.fromkeys(found))

    def _add_extras(self, extras: dict[str, Any]) -> None:
        for key, lines in extras.items():
            # setuptools also writes a marker after a colon.
            name, _, marker = key.partition(":")
            marked = [f"{line}; {marker}" if marker else line for line in strings(lines)]
            (self.extras[canonicalize_name(name)] if name else self.runtime).extend(marked)

    def _add_plugins(self, declared: Any) -> None:
        pairs = (
            declared.items()
            if isinstance(declared, dict)
            else (s.partition("=")[::2] for s in strings(declared))
        )
        self.pytest_plugins |= {name.strip(): str(module).strip() for name, module in pairs}

    def _setup_arguments(self, given: dict[str, Any]) -> None:
        self.name = self.name or str(given.get("name") or "")
        self.requires_python = self.requires_python or str(given.get("python_requires") or "")
        self.runtime += strings(given.get("install_requires"))
        self.build += strings(given.get("setup_requires"))
        self.groups["tests_require"] += strings(given.get("tests_require"))
        self._add_extras(table(given, "extras_require"))
        self._add_plugins(table(given, "entry_points").get("pytest11"))

    def _setup_cfg(self) -> None:
        ini = read_ini(self.tree.text(self.path("setup.cfg")))
        sections = {
            name: {k.replace("-", "_"): re.sub(r"^file:", "-r", v) for k, v in ini.items(name)}
            for name in ini.sections()
        }
        self._setup_arguments(
            sections.get("metadata", {})
            | sections.get("options", {})
            | {name: sections.get(f"options.{name}") for name in ("extras_require", "entry_points")}
        )

    def _pyproject(self) -> None:
        project, flit = table(self.pyproject, "project"), table(self.pyproject, "tool", "flit", "metadata")
        self.name = str(project.get("name") or flit.get("dist-name") or flit.get("module") or self.name)
        self.requires_python = str((flit | project).get("requires-python", self.requires_python))
        self.runtime += strings(project.get("dependencies")) + strings(flit.get("requires"))
        self._add_extras(table(project, "optional-dependencies") | table(flit, "requires-extra"))
        self._add_plugins(table(project, "entry-points", "pytest11"))
        dynamic = table(self.pyproject, "tool", "setuptools", "dynamic")
        self.runtime += [f"-r {path}" for path in strings(table(dynamic, "dependencies").get("file"))]
        for extra, source in table(dynamic, "optional-dependencies").items():
            self._add_extras({extra: [f"-r {path}" for path in strings(source["file"])]})
        groups = {canonicalize_name(k): v for k, v in table(self.pyproject, "dependency-groups").items()}
        for name in groups:
            included = [name]
            for member in included:
                self.groups[name] += strings(groups.get(member))
                nested = (e.get("include-group", "") for e in groups.get(member, []) if isinstance(e, dict))
                included += [other for other in map(canonicalize_name, nested) if other not in included]

    def _poetry(self) -> None:
        poetry = table(self.pyproject, "tool", "poetry")
        main = table(poetry, "dependencies")
        self.name = self.name or str(poetry.get("name", ""))
        self.requires_python = self.requires_python or poetry_range(str(main.get("python", "")))
        self.runtime += from_poetry(main)
        self.groups["dev"] += from_poetry(table(poetry, "dev-dependencies"))
        for name, group in table(poetry, "group").items():
            self.groups[name] += from_poetry(table(group, "dependencies"))
        everything = from_poetry(main, optional=True)
        for extra, names in table(poetry, "extras").items():
            self._add_extras({extra: [r for r in everything if name_of(r) in map(name_of, strings(names))]})
        self._add_plugins(table(poetry, "plugins", "pytest11"))

    def _tools(self) -> None:
        tool, pipfile = table(self.pyproject, "tool"), read_toml(self.tree, self.path("Pipfile"))
        self.groups["dev"] += from_poetry(table(pipfile, "packages") | table(pipfile, "dev-packages"))
        for name in ("uv", "rye"):
            self.groups["dev"] += strings(table(tool, name).get("dev-dependencies"))
        for name, lines in table(tool, "pdm", "dev-dependencies").items():
            self.groups[name] += strings(lines)
        for name, env in table(tool, "hatch", "envs").items():
            lines = strings(env.get("dependencies")) + strings(env.get("extra-dependencies"))
            self.groups["dev" if name == "default" else name] += lines + [
                f".[{e}]" for e in strings(env.get("features"))
            ]

    def _tox(self) -> None:
        tox = table(self.pyproject, "tool", "tox") or read_toml(self.tree, self.path("tox.toml"))
        ini = read_ini(self.tree.text(self.path("tox.ini")) or str(tox.get("legacy_tox_ini", "")))
        env = dict(ini.items("testenv")) if ini.has_section("testenv") else table(tox, "env_run_base")

        def lines(key: str) -> list[str]:
            text = "\n".join(strings(env.get(key)))
            text = re.sub(r"\{\[([^]]+)\](\w+)\}", lambda m: ini.get(m[1], m[2], fallback=""), text)
            text = re.sub(r"\{(?:toxinidir|tox_root)\}(?:/|\{/\})?", "", text)
            # Of the lines that depend on a factor, keep those for plain test runs.
            matches = (re.fullmatch(r"(?:([\w{},!.-]+):\s+)?(.*)", line) for line in strings(text))
            return [m[2] for m in matches if m and (not m[1] or re.search(r"(?<![!\w])tests?\b", m[1]))]

        for line in lines("setenv") + lines("set_env"):
            if pair := re.fullmatch(r"(?!PYTHON|PATH\b|COV|PIP_|LD_)([A-Za-z_]\w*) *= *([^{}]+)", line):
                self.variables[pair[1]] = pair[2]
        self.groups["tox"] += lines("deps") + [f".[{extra}]" for extra in lines("extras")]
        for group in re.findall(r"[\w.-]+", " ".join(lines("dependency_groups"))):
            self.groups["tox"] += self.groups.get(canonicalize_name(group), [])

    def _files(self) -> None:
        start = len(self.path(""))
        for path in (path for path in self.tree.entries if "requirements" in path):
            if not (path.startswith(self.path("")) and _REQUIREMENTS_FILE.fullmatch(path, start)):
                continue
            # A compiled file says all that its source does.
            if not (path.endswith(".in") and f"{path[:-3]}.txt" in self.tree):
                words = re.findall(r"[a-z0-9]+", posixpath.splitext(path[start:])[0].lower())
                name = "-".join(word for word in words if word != "requirements") or "requirements"
                self.groups[name].append(f"-r {path[start:]}")
