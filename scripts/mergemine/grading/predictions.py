"""Reads a SWE-bench predictions file, and finds each prediction's task."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from ..errors import BadInput
from ..reproduce.rows import read_records
from ..reproduce.untrusted import explain


class Prediction(BaseModel):
    instance_id: str
    # Null when the agent changed nothing.
    model_patch: str | None
    model_name_or_path: str | None = None


class Entry(NamedTuple):
    prediction: Prediction
    task: Path


def tasks_in(dataset: Path) -> dict[str, Path]:
    """By ID. The dataset is a folder of tasks, or the folder or manifest just above one."""
    top = dataset.parent if dataset.is_file() else dataset
    for folder in (top, top / "tasks"):
        if found := {path.parent.name: path.parent for path in sorted(folder.glob("*/task.toml"))}:
            return found
    raise BadInput(
        f"{dataset} is no task and holds none. Give one whole folder from results/tasks/, or all of it."
    )


def read_predictions(path: Path, tasks: dict[str, Path]) -> tuple[list[Entry], list[str]]:
    """The predictions that can be graded, and what is wrong with each of the others."""
    entries, problems = [], []
    for place, record in read_records(path, Prediction.model_fields):
        try:
            prediction = Prediction.model_validate(_with_id(place, record))
        except ValidationError as error:
            problems.append(f"{path.name}, {place}, {explain(error)}.")
        except (ValueError, RecursionError):
            problems.append(f"{path.name}, {place}: it is not JSON in UTF-8.")
        else:
            if task := tasks.get(prediction.instance_id):
                entries.append(Entry(prediction, task))
            else:
                problems.append(f"{path.name}, {place}: the dataset has no task {prediction.instance_id!r}.")
    if not entries:
        wanted = f"Each needs a model_patch and an instance_id such as {next(iter(tasks))}."
        raise BadInput("\n".join([*problems[:5], f"{path} holds no prediction for this dataset. {wanted}"]))
    return entries, problems


def _with_id(place: str, record: Any) -> Any:
    """Predictions that are listed by ID need not repeat it."""
    if isinstance(record, dict) and place.startswith("entry "):
        return {"instance_id": json.loads(place.removeprefix("entry ")), **record}
    return json.loads(record) if isinstance(record, bytes) else record
