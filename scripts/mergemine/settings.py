"""The settings of a run, checked once before any work. config.yaml explains each."""

import difflib
import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from .bootstrap.recipe import Recipe
from .ecosystems import LANGUAGES
from .errors import BadInput
from .forges.setting import Forges
from .publish.setting import DatasetName, ImageRepository
from .verifier.runners import RUNNERS


def _as_list(value: Any) -> Any:
    """One item, a list, or items with commas between."""
    if isinstance(value, str):
        items = [value] if os.path.exists(value) else re.split(r"[,\n]", value)
        return [item.strip() for item in items if item.strip()]
    return [] if value is None else [value] if isinstance(value, int) else value


def _as_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {repo: _as_numbers(numbers) for repo, numbers in value.items()}
    return re.findall(r"[^\s,#]+", value) if isinstance(value, str) else _as_list(value)


def _unless_off(value: Any) -> Any:
    return None if str(value).lower() in ("none", "off", "false") else value


def _as_recipe(fields: Any) -> Any:
    """An empty field is not given, and one word is a list of one. Several words could be either."""
    if not isinstance(fields, dict):
        return fields
    lists = {name for name, default in vars(Recipe()).items() if default == []}
    return {
        name: [value] if name in lists and isinstance(value, str) and len(value.split()) == 1 else value
        for name, value in fields.items()
        if value is not None
    }


Positive = Annotated[int, Field(gt=0)]
Hosts = Annotated[list[Annotated[str, Field(pattern=r"^[A-Za-z0-9.-]+$")]], BeforeValidator(_as_list)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    repos: Annotated[list[str], BeforeValidator(_as_list)] = []
    prs: Annotated[list[Positive] | dict[str, list[Positive]], BeforeValidator(_as_numbers)] = []
    limit: Positive | None = None
    since: date | None = None
    until: date | None = None
    forges: Forges = {}
    skip_drafts: bool = True

    require_new_test_funcs: bool = False
    min_problem_statement_words: int = Field(0, ge=0)
    lite_filter: bool = False
    max_files_per_pr: Positive | None = None

    require_fail_to_pass: bool = True
    min_fail_to_pass: Positive = 1
    validation_timeout_sec: float = Field(600, gt=0, allow_inf_nan=False)
    gate_repeats: Positive = 1
    whole_suite_p2p: bool = False

    sandbox: Literal["auto", "local", "docker"] = "auto"
    base_image: str = Field("debian:bookworm-slim", pattern=r"^[A-Za-z0-9][A-Za-z0-9_./:@-]*$")
    egress: Literal["deny", "blackhole"] = "deny"
    blackhole_hosts: Hosts = []
    recipes: dict[str, Annotated[Recipe, BeforeValidator(_as_recipe)]] = {}

    llm: Annotated[Annotated[str, Field(pattern=r"^\S+$")] | None, BeforeValidator(_unless_off)] = None
    llm_endpoint: str | None = None
    llm_max_steps: Positive = 40
    llm_max_seconds: Positive = 1200
    llm_max_dollars: float = Field(3, gt=0, allow_inf_nan=False)
    llm_run_max_steps: Positive = 400
    llm_run_max_seconds: Positive = 7200
    llm_run_max_dollars: float = Field(15, gt=0, allow_inf_nan=False)

    reproduce: str | None = None
    clones: Annotated[list[str], BeforeValidator(_as_list)] = []

    dataset_name: DatasetName | None = None
    hub_dataset: DatasetName | None = None
    hub_private: bool = True
    image_repository: ImageRepository | None = None

    review_agents: Annotated[
        list[Any], BeforeValidator(lambda v: [v] if isinstance(v, dict) else _as_list(v))
    ] = []
    review_corpus: str = "results/review/corpus.json"
    review_golden: str | None = None
    review_limit: Positive | None = None
    review_rounds: Positive = 1
    review_attempts: Positive = 3
    review_judge: str | None = None
    review_hosts: dict[str, Annotated[str, Field(pattern=r"^[^\s/]+:\d{1,5}$")]] = {}

    @model_validator(mode="after")
    def _consistent(self) -> "Settings":
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until})")
        # The manifest records it, and this message does not quote it.
        if self.llm_endpoint and not re.fullmatch(r"https?://[^\s@?#]+", self.llm_endpoint):
            raise ValueError("llm_endpoint must be an http(s) URL with no password or query")
        for repo, recipe in self.recipes.items():
            for field, known in (("language", LANGUAGES), ("runner", RUNNERS)):
                if getattr(recipe, field) not in ("", *known):
                    raise ValueError(f"recipes.{repo}.{field} must be one of {', '.join(known)}")
            by_hand = recipe.language == "custom" or recipe.runner == "junit-xml"
            if (by_hand or recipe.test_command or recipe.canary) and not (
                recipe.test_command and recipe.canary
            ):
                raise ValueError(f"recipes.{repo} needs both test_command and canary (see docs/junit-xml.md)")
            for name, value in recipe.env.items():
                if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or not value.isprintable():
                    raise ValueError(f"recipes.{repo}.env.{name} needs a plain name and a value of one line")
        return self


class _Loader(yaml.SafeLoader):
    """Leaves values as they were typed, for each setting to read. To YAML, 3.10 is 3.1 and 012 is 10."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """YAML would keep the last of two equal keys, and say nothing."""
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise BadInput(f"has `{name}` twice, on lines {lines[name]} and {line}. Make them one.")
            lines[name] = line
        return node


for _kind in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)


def _read(path: Path) -> dict[str, Any]:
    try:
        document = yaml.load(path.read_bytes(), _Loader) or {}
    except BadInput as error:
        raise BadInput(f"{path} {error}") from None
    except yaml.reader.ReaderError as error:
        raise BadInput(f"{path} is not plain text at position {error.position}. Save it as UTF-8.") from error
    except yaml.YAMLError as error:
        raise BadInput(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise BadInput(f"{path} must hold lines of the form `setting: value`.")
    return document


def load(files: list[Path], overrides: dict[str, Any]) -> dict[str, Any]:
    """Later files win, and the command line over all. The result is JSON, with recipes as they were given."""
    values: dict[str, Any] = {}
    for path in filter(Path.is_file, files):
        values |= _read(path)
    # An empty value, or `null` on the command line, asks for the default.
    values = {
        name: value
        for name, value in (values | overrides).items()
        if name not in Settings.model_fields or value not in (None, "", "null", "None")
    }
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        problems = dict(reversed([(p["loc"][:1], _explain(dict(p))) for p in error.errors()]))
        raise BadInput("\n".join(reversed(problems.values()))) from error
    recipes = {
        repo: {k: v for k, v in vars(recipe).items() if values["recipes"][repo].get(k) is not None}
        for repo, recipe in settings.recipes.items()
    }
    return settings.model_dump(mode="json") | {"recipes": recipes}


def _explain(problem: dict[str, Any]) -> str:
    place = [str(part) for part in problem["loc"] if "[" not in str(part)]
    name = ".".join(place)
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = Recipe.__dataclass_fields__ if place[0] == "recipes" else Settings.model_fields
        close = difflib.get_close_matches(place[-1], list(known), n=1)
        return f"Unknown setting `{name}`. " + (
            f"Did you mean `{close[0]}`?" if close else "See config.yaml."
        )
    if not name:
        return f"Bad settings: {problem['msg'].removeprefix('Value error, ')}."
    is_day = problem["type"].startswith("date_")
    advice = "Give a day as year-month-day, such as 2024-01-31" if is_day else problem["msg"]
    return f"Bad value {problem['input']!r} for `{name}`: {advice}."
