"""Reads the `scripts` of a package.json: how the tests are started, and what is built first."""

import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from .manifests import Json, table

_PROGRAMS = {"jest": "jest", "vitest": "vitest", "mocha": "mocha", "_mocha": "mocha"}
_ASSIGNMENT = re.compile(r"(\w+)=([^$`]*)")
_BUILDS = re.compile(
    r"(?:build|compile|bundle|transpile|generate|codegen)(?![\w:-]*(?:doc|site|watch))[\w:-]*"
)
_BUILDERS = {"tsc", "babel", "rollup", "tsup", "tsdown", "unbuild", "esbuild", "microbundle", "tshy", "swc"}
# To these, `test/mocha` or `coverage/jest` is a folder and no runner.
_TAKE_PATHS = {*_BUILDERS, "rm", "rimraf", "mkdir", "mkdirp", "cp", "cd", "eslint", "jshint", "prettier"}
# Options that choose tests or shape the output, which is the verifier's business.
_DROPPED = re.compile(
    r"--(?:no-)?(?:watch\w*|(?:experimental-test-)?coverage[\w.-]*|collect-?[cC]overage\w*|bail|colou?rs?|ui|run"
    r"|update\w*|typecheck[\w.]*|parallel|silent|verbose|ci|runInBand|changed|onlyChanged|growl|test|json"
    r"|invert|test-(?:update-snapshots|only|coverage-[\w-]+))|-[uwbi]"
)
_DROPPED_WITH_VALUE = re.compile(
    r"--(?:reporters?|reporter-options?|outputFile|maxWorkers|max-workers|jobs|shard|testPathPatterns?"
    r"|test-(?:reporter|reporter-destination|concurrency|isolation|name-pattern)|f?grep|testNamePattern)"
    r"|-[ROjgf]"
)
_TAKES_VALUE = re.compile(
    r"--(?:config|root|rootDir|dir|env|environment|mode|pool|project|projects|selectProjects|testTimeout|require"
    r"|import|loader|experimental-loader|conditions|env-file|test-timeout|setupFiles|setupFilesAfterEnv)|-[crC]"
)


class Command(NamedTuple):
    runner: str
    arguments: list[str]
    env: dict[str, str]
    # The script's own choice of test files.
    patterns: list[str]
    # What the script runs first to build the project.
    build: list[str]


def commands(package: Json) -> list[Command]:
    """Each start of a runner that we know, those of `npm test` first."""
    scripts = table(package, "scripts")
    others = [name for name in scripts if re.search("test|unit|spec|mocha|cov", name) and "watch" not in name]
    found: list[Command] = []
    for name in ["test", *others]:
        build: list[str] = []
        for within, words in steps(scripts, name):
            if command := _command(words, build):
                found += [command] * (command not in found)
            elif script := next(filter(_BUILDS.fullmatch, within), None):
                build = [*dict.fromkeys([*build, run_script(script)])]
            elif _builds(words):
                build = [*build, shlex.join(words)]
    return found


def run_script(name: str) -> str:
    return f"npm run --silent {shlex.quote(name)}"


def build_script(package: Json) -> str | None:
    names = ("build", "compile", "prepare", "prepack", "prepublishOnly", "prepublish", "pretest")
    scripts = table(package, "scripts")
    return next((name for name in names if name in scripts and "husky" not in str(scripts[name])), None)


def steps(
    scripts: Json, name: str, within: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The simple commands that a script comes down to, each with the scripts that lead to it."""
    if name in within or len(within) > 4 or name not in scripts:
        return
    for part in (f"pre{name}", name):
        for words in _split(str(scripts.get(part, ""))):
            called = _called(words, scripts)
            if not called:
                yield (*within, name), words
            variables = [word for word in words if _ASSIGNMENT.fullmatch(word)]
            passed = words[words.index("--") + 1 :] if "--" in words else []
            for other in called[:20]:
                for path, inner in steps(scripts, other, (*within, name)):
                    yield path, [*variables, *inner, *passed]


def _split(script: str) -> list[list[str]]:
    # The number in `2>&1` is no argument.
    lexer = shlex.shlex(re.sub(r"(?<=\s)\d(?=>)", "", script), posix=True, punctuation_chars="&|;<>")
    lexer.whitespace_split = True
    found: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("&|;<>"):
                found.append([])
            else:
                found[-1].append(word)
    except ValueError:
        return []
    return [words for words in found if words]


def _called(words: list[str], scripts: Json) -> list[str]:
    for at, word in enumerate(words):
        rest = [name for name in words[at + 1 :] if name not in ("run", "run-script") and name[:1] != "-"]
        if word in ("npm", "pnpm", "yarn") or words[at : at + 2] == ["node", "--run"]:
            return [name for name in rest[:1] if name in scripts]
        if word in ("run-s", "run-p", "npm-run-all"):
            return [name for pattern in rest for name in scripts if fnmatchcase(name, pattern)]
    return []


def _builds(words: list[str]) -> bool:
    return words[0] in _BUILDERS and not {"--noEmit", "--emitDeclarationOnly"}.intersection(words)


def _command(words: list[str], build: list[str]) -> Command | None:
    programs = ["" if "=" in word else re.sub(r".*/|\.[cm]?js$", "", word) for word in words]
    if next(filter(None, programs), "") in _TAKE_PATHS:
        return None
    at = next((at for at, name in enumerate(programs) if name in _PROGRAMS), None)
    is_built_in = at is None and "--test" in words
    if is_built_in:
        at = next((at for at, name in enumerate(programs) if name in ("node", "tsx")), None)
    if at is None or words[at + 1 : at + 2] in (["bench"], ["typecheck"]):
        return None
    env = {match[1]: match[2] for match in map(_ASSIGNMENT.fullmatch, words[:at]) if match}
    if "node" in words[:at]:
        options = [env.get("NODE_OPTIONS", ""), *_node_options(words[words.index("node") + 1 : at])]
        env["NODE_OPTIONS"] = " ".join(options).strip()
    runner = "node" if is_built_in else _PROGRAMS[programs[at]]
    arguments, patterns = _arguments(words[at + 1 :], keeps_patterns=runner == "mocha")
    return Command(runner, ["--import=tsx"] * (programs[at] == "tsx") + arguments, env, patterns, build)


def _node_options(words: list[str]) -> list[str]:
    """They end at the script that node runs, such as a coverage tool around the runner."""
    for at, word in enumerate(words):
        is_script = not word.startswith("-") and re.search(r"/|\.[cm]?js$", word)
        if is_script and not (at and _TAKES_VALUE.fullmatch(words[at - 1])):
            return words[:at]
    return words


def _arguments(words: list[str], *, keeps_patterns: bool) -> tuple[list[str], list[str]]:
    """mocha keeps its patterns, since they also find its set-up files."""
    kept, patterns, rest = [], [], iter(words)
    for word in rest:
        option, has_value, _ = word.partition("=")
        if _DROPPED_WITH_VALUE.fullmatch(option):
            if not has_value:
                next(rest, "")
        elif (
            word == "--"
            or "$" in word
            or (_DROPPED.fullmatch(option) and not (keeps_patterns and word == "-u"))
        ):
            continue
        elif _TAKES_VALUE.fullmatch(word) and not (keeps_patterns and word in ("-c", "-C")):
            kept.append(f"{word}={next(rest, '')}" if word.startswith("--") and not keeps_patterns else word)
            kept += [] if "=" in kept[-1] else [next(rest, "")]
        elif word.startswith("-"):
            kept.append(word)
        else:
            patterns.append(word)
            kept += [word] * keeps_patterns
    return kept, patterns
