"""The shapes of a manifest and its pins. A stranger may have written them, so every field is checked."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator

from ..bootstrap.lock import Lock
from ..bootstrap.recipe import Recipe
from ..ecosystems import LANGUAGES
from ..errors import BadInput
from ..manifest import FORMAT
from ..settings import Settings

FILE_LIMIT = 2 << 30
_CONDA_FILE = re.compile(r"(?:linux-\w+|noarch)/\w[\w.+!-]*-[\w.+!]+-[\w.+]+\.(?:conda|tar\.bz2)", re.ASCII)
M = TypeVar("M", bound=BaseModel)


def is_plain_path(path: str) -> bool:
    """Relative, and with no way up."""
    return path.isprintable() and not {"", ".", ".."}.intersection(path.split("/"))


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it must be one line of text")
    return text


def _check_packages(packages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    for package in packages:
        if not _CONDA_FILE.fullmatch(str(package.get("file"))):
            raise ValueError(f"{package.get('file')!r} is not the name of a conda-forge file")
        if not re.fullmatch(r"[0-9a-f]{64}", str(package.get("sha256"))):
            raise ValueError(f"{package['file']} has no SHA-256")
    return packages


def _check_recipe(fields: dict[str, Any]) -> dict[str, Any]:
    """By the rules for a user's own."""
    try:
        checked = vars(Settings.model_validate({"recipes": {"pinned": fields}}).recipes["pinned"])
    except ValidationError as error:
        raise ValueError(explain(error)) from error
    return {name: checked[name] for name in fields}


def _check_language(language: str) -> str:
    if language not in LANGUAGES:
        raise ValueError(f"this mergemine knows only {', '.join(LANGUAGES)}")
    return language


Line = Annotated[str, Field(max_length=1000), AfterValidator(_printable)]
Oid = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
Packages = Annotated[list[dict[str, Any]], AfterValidator(_check_packages)]
RecipeFields = Annotated[dict[str, Any], AfterValidator(_check_recipe)]


class Repository(BaseModel):
    repo: Line
    # Only ever shown: no repository is fetched from where a manifest says.
    url: Line = ""
    head: Line = ""
    pack: Line = ""


class Manifest(BaseModel):
    mergemine: Line
    settings: dict[str, Any]
    blackhole_hosts: list[str] = []
    repos: list[Repository]
    # Each is checked alone, so that one bad entry does not stop the rest.
    tasks: list[Any]
    checksums: dict[str, str]


class Task(BaseModel):
    repo: Annotated[Line, Field(pattern=r"^.{1,100}/[^/]{1,100}$")]
    pr: int = Field(gt=0, lt=10**12)
    url: Line
    language: Annotated[str, AfterValidator(_check_language)]
    base: Oid
    merged: Oid
    merged_at: str = Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$")
    digest: str = Field(pattern=r"^sha256:[0-9a-f]{64}$")
    pin: Line


class Pin(BaseModel):
    split: RecipeFields
    given: RecipeFields
    recipe: RecipeFields
    release: tuple[Line, int]
    answers: dict[str, Any]
    lock: Line
    left_out: list[str]
    instruction: dict[str, Any]
    f2p: list[str]
    p2p: list[str]
    files: dict[str, str]


class CommonPackages(BaseModel):
    tools: Packages
    verifier: Packages


class PinnedLock(BaseModel):
    lock: Lock
    common_packages: CommonPackages

    @field_validator("lock")
    @classmethod
    def _stays_inside(cls, lock: Lock) -> Lock:
        _check_packages(lock.toolchain)
        _check_recipe(vars(Recipe(env=lock.variables)))
        if stray := [name for name in lock.files if not is_plain_path(name)]:
            raise ValueError(f"the file name {stray[0]!r} leaves its folder")
        return lock


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    problem = first["msg"].removeprefix("Value error, ")
    return f"field `{field}`: {problem}" if field else problem


def checked(model: type[M], document: Any, where: str) -> M:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise BadInput(f"{where} is malformed: {explain(error)}.") from error


def parse_manifest(document: dict[str, Any], path: Path) -> Manifest:
    found = document.get("format")
    if isinstance(found, int) and found > FORMAT:
        raise BadInput(
            f"{path} has format {found}, and this mergemine reads format {FORMAT}. "
            "It comes from a newer mergemine: upgrade to reproduce it."
        )
    if found != FORMAT:
        raise BadInput(f"{path} is no manifest of mergemine's: its `format` is not {FORMAT}.")
    return checked(Manifest, document, str(path))


def read_limited(path: Path) -> bytes:
    if not path.exists():
        raise BadInput(f"There is no file {path}. Check its name.")
    if not path.is_file() or path.stat().st_size > FILE_LIMIT:
        raise BadInput(f"{path} is not a plain file of at most {FILE_LIMIT >> 30} GB.")
    return path.read_bytes()


class Beside:
    """The files that a manifest names: only from its own folder, and only as its checksums have them."""

    def __init__(self, manifest: Manifest, folder: Path) -> None:
        self.checksums = manifest.checksums
        self.folder = folder.resolve()

    def path(self, name: str) -> Path:
        if not is_plain_path(name) or not (self.folder / name).resolve().is_relative_to(self.folder):
            raise BadInput(f"The manifest names {name!r}, which leads out of its folder. It was not read.")
        return self.folder / name

    def read(self, name: str) -> bytes:
        if not self.path(name).exists():
            raise BadInput(f"{name} is missing. Copy the whole of pins/ with the manifest.")
        content = read_limited(self.path(name))
        # A checkout on Windows may have changed a text file's line ends.
        readings = [content] + [content.replace(b"\r\n", b"\n")] * name.endswith(".json")
        if self.checksums.get(name, "") not in (hashlib.sha256(data).hexdigest() for data in readings):
            raise BadInput(f"The checksum of {name} does not match the manifest's. Copy the dataset again.")
        return content

    def load(self, model: type[M], name: str) -> M:
        try:
            return checked(model, json.loads(self.read(name)), name)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{name} is not valid JSON: {error}.") from error
