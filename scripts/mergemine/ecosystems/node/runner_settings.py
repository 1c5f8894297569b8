"""The files and keys that steer a test run. They come from the merged commit, whatever a submission does."""

import json
import posixpath
import re
from codecs import BOM_UTF8

from ...history.change import Edit
from ...history.git import Tree
from ...verifier.globs import Globs, literal
from ...verifier.runners.node import PACKAGE_KEYS
from .manifests import Json, manifest, read_json, upwards
from .scripts import commands
from .test_files import CODE

# A compiler's settings can rewrite a test or redirect its imports, so they count too.
CONFIGURATION = [
    *(f"**/{tool}.config.*" for tool in ("jest", "vitest", "vite", "babel", "postcss")),
    *("**/vitest.workspace.*", "**/vitest.projects.*", "**/vitest.*.config.*", "**/jest.*.config.*"),
    *("**/.mocharc*", "**/mocha.opts", "**/.babelrc*", "**/.swcrc", "**/.postcssrc*", "**/.npmrc"),
    *("**/tsconfig*.json", "**/jsconfig.json"),
]
_CONFIGURATION = Globs([*CONFIGURATION, "!**/node_modules/**"])
# A setting that loads code before the tests, and its value.
_LOADS = re.compile(
    r"(?:(?<!\S)-r|\b(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|environment"
    r"|snapshot(?:Serializers|Resolver)|resolver|transform"
    r"|preset|presets|plugins|testRunner|runner|require|file|import|loader|extends))"
    r"[\"']?\s*[:= ]\s*(?:(?=([\[{][\s\S]{0,2000}))|((?:(?:\s*#.*)*+\s*- .*)+|[^\n,]{0,300}))"
)
LOADING_OPTION = re.compile(r"-[cr]|--(?:config|opts|require|import|file|setupFiles\w*|(?:\w+-)?loader)")
_BRACKET = re.compile(r"""[][{}]|(["'])(?:\\.|[^\\\n])*?\1|//.*|/\*[\s\S]*?\*/""")
_IMPORTS = re.compile(r"""(?:from|require\()\s*["'](\.[^"']+)""")
_PATH = re.compile(r"[\w@.][\w@./-]*")
# Beside shipped code, a runner's name may as well be that of a plugin for it.
_SETS_UP = re.compile(
    r"(?i)set-?up|teardown|^(?!(?:.*/)?(?:src/|lib/|index\.)).*\b(?:test|vitest|jest|mocha)"
)


def package_keys(tree: Tree) -> dict[str, Json | None]:
    """None for a fixture that is no package.json at all."""
    paths = [path for path in tree.entries if posixpath.basename(path) == "package.json"]
    found: dict[str, Json | None] = {}
    for path, content in zip(paths, tree.read_all(paths), strict=True):
        package = read_json(tree, path)
        is_valid = package or b"".join(content.removeprefix(BOM_UTF8).split()) == b"{}"
        found[path] = {key: package[key] for key in PACKAGE_KEYS if key in package} if is_valid else None
    return found


def may_be_source(path: str, fix: list[str]) -> bool:
    """A plugin's own configuration loads the plugin, and another fix may change another of its files."""
    if path in fix or path in _CONFIGURATION or re.search(r"(?i)setup|test|mock|jest|config", path):
        return path in fix
    folder = posixpath.dirname(path)
    return path.startswith("index.") or any(folder and other.startswith(f"{folder}/") for other in fix)


def steering_files(tree: Tree, directory: str, arguments: list[str], targets: list[str]) -> list[str]:
    """The configuration around the tests, and the set-up files that it or the command line names."""
    folders = {above for path in targets for above in upwards(posixpath.dirname(path))} | {directory}
    queue = [path for path in tree.entries if posixpath.dirname(path) in folders and path in _CONFIGURATION]
    for option, value in re.findall(r"(?:^| )(-[cr]|--[\w-]+)[= ]([^-]\S*)", " ".join(arguments)):
        if LOADING_OPTION.fullmatch(option):
            queue += files_named(tree, directory, value)
    own = {key: value for key, value in manifest(tree, directory).items() if key in PACKAGE_KEYS}
    queue += _loaded_by(tree, directory, json.dumps(own))
    found: set[str] = set()
    while queue:
        if (path := queue.pop()) not in found:
            found.add(path)
            if path in _CONFIGURATION or "config" in posixpath.basename(path):
                text, folder = tree.text(path), posixpath.dirname(path)
                queue += _loaded_by(tree, directory if path.endswith(".opts") else folder, text)
                queue += [file for name in _IMPORTS.findall(text) for file in files_named(tree, folder, name)]
    return sorted(path for path in found if posixpath.basename(path) != "package.json")


def set_up_paths(edits: list[Edit], tree: Tree) -> list[str]:
    """Globs for the changed files that set the tests up. They are no part of a fix, wherever they lie."""
    found = []
    for path in (edit.path for edit in edits if edit.path.endswith(CODE) and _SETS_UP.search(edit.path)):
        for folder in upwards(posixpath.dirname(path)):
            options = [word for command in commands(manifest(tree, folder)) for word in command.arguments]
            if path not in _CONFIGURATION and path in steering_files(tree, folder, options, []):
                found.append(literal(path))
                break
    return found


def stand_ins(path: str) -> list[str]:
    """Globs for a file, and for those that a name with no ending could find first."""
    stem = literal(posixpath.splitext(path)[0])
    return [literal(path), *(stem + ending for ending in ("", *CODE) if path.endswith(CODE))]


def _loaded_by(tree: Tree, folder: str, settings: str) -> list[str]:
    found = (plain or _until_closed(opened) for opened, plain in _LOADS.findall(settings))
    values = " ".join(found).replace("<rootDir>", ".")
    return [
        path
        for name in _PATH.findall(values)
        if "." in name or "/" in name
        for path in files_named(tree, folder, name)
    ]


def _until_closed(text: str) -> str:
    depth = 0
    for token in _BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            return text[: token.end()]
    return text


def files_named(tree: Tree, folder: str, name: str) -> list[str]:
    if not name.strip("./"):
        return []
    stem = posixpath.normpath(posixpath.join(folder, name))
    paths = [stem, *(f"{stem}{index}{ending}" for index in ("", "/index") for ending in (*CODE, ".json"))]
    return [path for path in paths if path in tree][:1]
