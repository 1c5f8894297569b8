"""ReviewBench's corpus, golden and findings files."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from ..errors import BadInput

T = TypeVar("T")

Severity = Literal["high", "medium", "low"]
Category = Literal[
    "correctness",
    "security",
    "reliability",
    "maintainability",
    "testing",
    "documentation",
    "performance",
    "api-architecture",
    "accessibility",
    "other",
]
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]


def _encodable(value: Any) -> Any:
    # JavaScript leaves half of an emoji behind when it cuts a string short.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _relative(path: str) -> str:
    if "\\" in path or "\0" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValueError("must be relative to the repository, with forward slashes and no ./ or ../")
    return path


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


Text = Annotated[str, BeforeValidator(_encodable)]
Line = Annotated[int, Field(strict=True, ge=1, lt=1 << 31), BeforeValidator(_whole)]


class PullRef(BaseModel):
    """The `pr` of a golden or findings file."""

    # The repository's URL.
    repo: str
    pr_number: int = Field(gt=0)
    base: Commit
    head: Commit


class PullInfo(PullRef):
    """`pr.json`: all that an agent is told."""

    nwo: str = Field(pattern=r"^[^/\x00-\x1f]+(/[^/\x00-\x1f]+)+$", max_length=200)
    title: Annotated[Text, BeforeValidator(lambda value: value or "")] = ""
    body: Annotated[Text, BeforeValidator(lambda value: value or "")] = ""

    @property
    def key(self) -> str:
        return f"{self.nwo.replace('/', '_')}_{self.pr_number}-{self.head[:8]}"

    @property
    def ref(self) -> PullRef:
        return PullRef.model_validate(self.model_dump())


class CorpusEntry(PullInfo):
    """A corpus file is an array of these."""

    pr_url: str | None = None
    language: str | None = None
    repo_size_kb: int | float | None = None
    lines_added: int | None = None
    lines_removed: int | None = None
    files_changed: int | None = None


class Finding(BaseModel):
    file: Annotated[Text, AfterValidator(_relative)]
    start_line: Line
    end_line: Line
    message: Annotated[Text, Field(pattern=r"\S")]
    producer: Text = ""

    def model_post_init(self, _: Any) -> None:
        if self.end_line < self.start_line:
            raise ValueError("end_line is before start_line")


class Findings(BaseModel):
    """What an agent writes at RB_OUT."""

    pr: PullRef
    agent: str
    findings: list[Finding]


class GoldenFinding(BaseModel):
    """Its place is taken as given: some published ones would not pass as a Finding."""

    file: Text
    start_line: int
    end_line: int
    message: Text
    tp_fp: Literal["tp", "fp"]
    severity: Severity
    category: Category
    scope: str = "introduced-by-pr"
    difficulty: str | None = None
    context_required: str | None = None
    tp_fp_justification: str = ""
    severity_justification: str = ""
    category_justification: str = ""
    producer: str = ""
    source: dict[str, Any] | None = None


class Golden(BaseModel):
    """`golden/<key>.json`."""

    pr_key: str
    pr: PullRef
    findings: list[GoldenFinding]


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    said = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
    return f"{place.lstrip('.') or 'top level'}: {said.removeprefix('Value error, ')}"


def read_record(path: Path, shape: type[T], what: str) -> T:
    try:
        return TypeAdapter(shape).validate_python(json.loads(path.read_bytes()))
    except OSError as error:
        raise BadInput(f"Cannot read the {what} {path}: {error.strerror}.") from error
    except ValidationError as error:
        raise BadInput(f"{path} is not a valid {what}: {first_problem(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The {what} {path} is not valid JSON: {error}.") from error


def read_corpus(path: Path) -> list[CorpusEntry]:
    corpus = read_record(path, list[CorpusEntry], "corpus")
    if twice := [key for key, count in Counter(entry.key for entry in corpus).items() if count > 1]:
        raise BadInput(f"{path} lists {twice[0]} twice. Remove one.")
    return corpus


def read_golden(folder: Path, pull: PullInfo) -> Golden:
    path = folder / f"{pull.key}.json"
    golden = read_record(path, Golden, "golden file")
    if (golden.pr.pr_number, golden.pr.head) != (pull.pr_number, pull.head):
        raise BadInput(f"{path} is about another PR or head than the corpus's {pull.key}. Mend one of them.")
    return golden
