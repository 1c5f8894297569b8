"""A model's change to a recipe: what it may hold, and how it carries over to another PR."""

import json
import posixpath
import re
from dataclasses import replace
from typing import Any

from ... import settings
from ...errors import BadInput
from ..recipe import Recipe

# These decide what a PR's fix and tests are, and who reports on them. That is not a model's to say.
FIXED = ("language", "test_paths", "source_paths", "test_command", "canary")
LONGEST = 4000
# Lists whose order means nothing, and which differ between PRs as their manifests do.
_SETS = ("tools", "dependencies", "build_dependencies", "build_inputs")
# A URL, a channel, an installer's option, a second line, a path, or npm's name@owner/repository.
_ELSEWHERE = re.compile(r"://|::|^\s*-|\n|.@\s*[^\s@]*/|\b(?:git\w*|file|link):|\b(?:channel|url) *=")
# Variables reach the installers, which have network, and the sandbox's own program. These steer them.
_STEERING = re.compile(
    r"(?:LD_|GLIBC_|GCONV_|LOC(?:PATH|ALDOMAIN)|BASH|SHELL|GIT_|TAR_|XDG_|SSL|OPENSSL|CURL_|REQUESTS_|PERL|UV_|PIP_"
    r"|CONDA|PYTHON|PYTEST_|NPM_|YARN|PNPM|COREPACK|NODE_(?!ENV$)|CARGO|RUST(?!_)|MAVEN|MVN|GRADLE|_?JAVA|JDK_).*"
    r"|PATH|HOME|ENV|IFS|PS4|TMPDIR|VIRTUAL_ENV|CLASSPATH|GO[A-Z0-9]+|.*_PROXY",
    re.IGNORECASE,
)


class Refusal(Exception):
    """Why a recipe is not accepted, in words that the model may read."""


def proposed(current: Recipe, fields: Any, given: dict[str, Any]) -> Recipe:
    """The current recipe with these fields replaced, checked as a user's is, and then some more."""
    if not isinstance(fields, dict):
        raise Refusal("A recipe is a JSON object of fields.")
    try:
        fields = settings.load([], {"recipes": {"recipe": fields}})["recipes"]["recipe"]
    except BadInput as error:
        raise Refusal(str(error).replace("recipes.recipe.", "").replace(" See config.yaml.", "")) from error
    changed = {name: value for name, value in fields.items() if value != getattr(current, name)}
    if fixed := [name for name in changed if name in FIXED or name in given]:
        raise Refusal(f"You may not change `{fixed[0]}`.")
    recipe = replace(current, **changed)
    new = novelties(current, recipe)
    text = "\n".join(entry for entries in new.values() for entry in entries)
    if len(text) > LONGEST or not re.sub(r"[\n\t]", "", text).isprintable():
        raise Refusal(f"A recipe takes up to {LONGEST} characters of printable text.")
    if posixpath.normpath(recipe.directory).split("/")[0] in ("", ".."):
        raise Refusal("`directory` must lie inside the repository.")
    for name in ("toolchain", "tools", "dependencies", "build_dependencies"):
        for entry in new[name]:
            if _ELSEWHERE.search(entry):
                raise Refusal(f"`{name}` takes names and versions from the usual registry, not {entry!r}.")
    for entry in new["env"]:
        if _STEERING.fullmatch(entry.partition("=")[0]) or re.search(r"\$[({]|`", entry):
            raise Refusal(f"`env` is for the project's own variables, with plain values, not {entry!r}.")
    return recipe


def novelties(start: Recipe, recipe: Recipe) -> dict[str, list[str]]:
    """By field, the texts that a recipe has and its starting point lacks."""

    def texts(value: Any) -> list[str]:
        if isinstance(value, dict):
            return [f"{name}={entry}" for name, entry in value.items()]
        return [entry if isinstance(entry, str) else json.dumps(entry) for entry in _as_list(value)]

    return {
        name: [text for text in texts(value) if text not in texts(getattr(start, name))]
        for name, value in vars(recipe).items()
    }


def difference(start: Recipe, recipe: Recipe) -> dict[str, Any]:
    """The changed fields. For those that are sets, only what was added and removed."""
    found = {}
    for name, value in vars(recipe).items():
        if value != (old := getattr(start, name)):
            found[name] = value
            if name in _SETS:
                found[name] = {"add": _without(value, old), "remove": _without(old, value)}
    return found


def carried_over(start: Recipe, changes: dict[str, Any], given: dict[str, Any]) -> Recipe:
    """A difference, applied to what another PR's manifests ask for. The user's fields win."""
    fields = {name: value for name, value in changes.items() if name not in given}
    for name in fields.keys() & _SETS:
        kept = _without(getattr(start, name), fields[name]["remove"])
        fields[name] = kept + _without(fields[name]["add"], kept)
    return replace(start, **fields)


def _without(entries: list[str], unwanted: list[str]) -> list[str]:
    return [entry for entry in entries if entry not in unwanted]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
