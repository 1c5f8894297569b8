"""How a Node project is set up in its work tree, and how its tests are started."""

from __future__ import annotations

import posixpath
import re
import shlex
from itertools import pairwise
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...verifier.globs import Globs, literal
from ...verifier.layout import REPO
from ...verifier.spec import Hidden, Spec
from . import recipes
from .locking import LINKS
from .manifests import manifest
from .runner_settings import (
    CONFIGURATION,
    LOADING_OPTION,
    files_named,
    may_be_source,
    package_keys,
    stand_ins,
    steering_files,
)
from .scripts import Command
from .test_files import SNAPSHOT_PARTS

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# Never honest work.
_DISCARDED = ["**/node_modules/**", "**/.mergemine-*"]
_OUTPUT = ("node_modules", *recipes.OUTPUT)
_NAME_NO_TESTS = ("-r", "--require", "--file", "--config", "--opts")
_COMMENT = re.compile(r"(?<!\S)(?:(?://|#).*|/\*[\s\S]*?\*/)")
_LINK = f"cp -RP --remove-destination {LINKS}/. {REPO}\n"
# The build ran the submission's code, which may have put a package of its own in a dependency's place.
_RELINK = f"""\
cd {REPO}
find . -name .git -prune -o -name node_modules -prune -print0 | while read -rd '' folder; do
  [ -n "$(git --literal-pathspecs ls-files -- "$folder")" ] || rm -rf "$folder"
done
{_LINK}"""


def spec(subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
    tree, change = subject.merged, subject.change
    known = [command for command in recipes.commands(subject) if command.runner == recipe.runner]
    known.sort(key=lambda command: command.arguments != recipe.test_args)
    command = known[0] if known else Command(recipe.runner, [], {}, [], [])
    targets = recipes.targets(subject)
    fix = [edit.path for edit in change.source]
    options = [*recipe.test_args, command.env.get("NODE_OPTIONS", "")]
    steering = [
        p for p in steering_files(tree, recipe.directory, options, targets) if not may_be_source(p, fix)
    ]
    protected = [*_DISCARDED, *CONFIGURATION, *(glob for path in steering for glob in stand_ins(path))]
    is_protected = Globs(protected)
    # What the gold patch may not change still has to be as the PR left it.
    settings = [edit.path for edit in change.other if edit.path in is_protected]
    # The hidden files are put back after a build, which runs the submission's code.
    tests = [path for path in tree.entries if re.sub(SNAPSHOT_PARTS, "", path) in targets]
    restored = {*settings, *steering, *(tests if recipe.install else [])} - {
        edit.path for edit in change.tests
    }
    compiled = _compiled_folder(subject, recipe, command)
    # A compiler that writes nothing on an error would leave the base's tests to run.
    clean = f"rm -rf {shlex.quote(posixpath.join(REPO, compiled))} *.tsbuildinfo\n" if compiled else ""
    build = f"""\
cd {shlex.quote(posixpath.join(REPO, recipe.directory))}
PATH=$PWD/node_modules/.bin:{REPO}/node_modules/.bin:$PATH
{clean}{recipe.install}
{_RELINK}"""
    arguments = [*recipe.test_args, *_default_folder(subject, recipe, steering)]
    return Spec(
        runner=recipe.runner,
        targets=targets,
        settings={
            "directory": recipe.directory,
            "arguments": arguments,
            "base_arguments": _without_new_files(subject, recipe.directory, arguments),
            "env": {name: value for name, value in command.env.items() if name not in recipe.env},
            "packages": package_keys(tree),
            "compiled": compiled,
            # A build runs the submission's scripts, and may write protected paths only here.
            "build_output": [f"**/{literal(name)}/**" for name in (*_OUTPUT, compiled) if name],
        },
        variables={"CI": "true"},
        hidden=[Hidden(p, tree.entries[p].mode, tree.read(p)) for p in sorted(restored) if p in tree],
        delete=[path for path in settings if path not in tree],
        protected=[*protected, *(f"!{literal(path)}" for path in fix if path in is_protected)],
        install=_LINK + (build if recipe.install else ""),
        build_inputs=["**/*"] if recipe.install else [],
    )


def _without_new_files(subject: Subject, folder: str, arguments: list[str]) -> list[str]:
    """Less the options that load a file which the bare base lacks."""
    kept: list[str] = []
    for word in arguments:
        option, _, value = word.rpartition("=")
        named = files_named(subject.merged, folder, value)
        if all(path in subject.base for path in named):
            kept.append(word)
        elif not option and kept and LOADING_OPTION.fullmatch(kept[-1]):
            kept.pop()
    return kept


def _default_folder(subject: Subject, recipe: Recipe, steering: list[str]) -> list[str]:
    """Told of no files, mocha loads `test/`, and with it set-up files. Naming our targets would end that."""
    tree, folder = subject.merged, posixpath.join(recipe.directory, "test", "")
    if recipe.runner != "mocha" or not any(path.startswith(folder) for path in tree.entries):
        return []
    texts = {path: _COMMENT.sub("", tree.text(path)) for path in steering if "mocha" in path}
    settings = " ".join([*texts.values(), str(manifest(tree, recipe.directory).get("mocha"))])
    words = pairwise(["", *recipe.test_args])
    given = any(re.match(r"(?!-).*[*/]|--spec=|test|spec", b) for a, b in words if a not in _NAME_NO_TESTS)
    given = given or any("*" in text for path, text in texts.items() if path.endswith(".opts"))
    return [] if given or re.search(r"""\bspec["']?\s*[:=]""", settings) else ["./test"]


def _compiled_folder(subject: Subject, recipe: Recipe, command: Command) -> str:
    """Where the build puts the tests, if the project runs them from there."""
    for pattern in command.patterns if recipe.install else []:
        top = re.match(r"(?:\./)?(\.?(?:dist|build|lib|out|tmp)[\w-]*)(?:/|$)", pattern)
        folder = posixpath.join(recipe.directory, top[1]) if top else ""
        if folder and not any(path.startswith(f"{folder}/") for path in subject.merged.entries):
            return folder
    return ""
