"""Candidates from a manifest of ours, with their environments and instructions pinned."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..errors import BadInput, MachineFault
from ..history.git import Git
from ..task.instruction import Instruction
from . import clones
from .change import change_between
from .index import Index
from .untrusted import Beside, Pin, PinnedLock, Repository, Task, checked, explain, parse_manifest

_INSTRUCTION = TypeAdapter(Instruction)


def add_tasks(index: Index, path: Path) -> None:
    manifest = parse_manifest(json.loads(path.read_bytes()), path)
    beside = Beside(manifest, path.parent)
    index.about["mergemine"] = manifest.mergemine
    index.about["settings"] = index.settings["origin"]["settings"]
    tasks = {}
    for number, entry in enumerate(manifest.tasks, 1):
        place = f"Task {number} of {path.name}"
        try:
            tasks[place] = checked(Task, entry, place)
        except BadInput as error:
            index.about["malformed"].append(str(error))
    repositories = {entry.repo: entry for entry in manifest.repos}
    for repo, chosen in index.choose(tasks).items():
        about = repositories.get(repo) or Repository(repo=repo)
        try:
            git = _commits(about, chosen, beside, index.settings)
        except (BadInput, MachineFault) as error:
            index.fail(chosen, error)
            continue
        index.add_repository(repo, about.url, about.head)
        for task in chosen:
            with index.candidate(task) as files:
                files |= _files(task, git, beside)


def _commits(about: Repository, tasks: list[Task], beside: Beside, settings: dict[str, Any]) -> Git:
    if about.pack and beside.path(about.pack).exists():
        return clones.unpack(about.repo, beside.read(about.pack))
    source = clones.local_source(about.repo, settings)
    if not source:
        raise BadInput(
            f"The commits of {about.repo} are missing from pins/commits/. "
            "Copy that folder too, or name the repository in `repos` or `clones`."
        )
    return clones.fetch(about.repo, source, {oid for task in tasks for oid in (task.base, task.merged)})


def _files(task: Task, git: Git, beside: Beside) -> dict[str, Any]:
    pin = beside.load(Pin, task.pin)
    lock = _lock(beside, pin.lock)
    clones.require(git, task.repo, task.base, task.merged)
    try:
        merged_at = datetime.fromisoformat(task.merged_at)
        instruction = _INSTRUCTION.validate_python(pin.instruction)
    except ValidationError as error:
        raise BadInput(f"The instruction in {task.pin} is malformed: {explain(error)}.") from error
    except ValueError as error:
        raise BadInput(f"Its `merged_at` is malformed: {error}.") from error
    # The language was decided then, perhaps by the files of a HEAD that is gone.
    split = pin.split | {"language": task.language}
    change = change_between(git, task.base, task.merged, merged_at, split, None)
    return {
        "change": vars(change),
        "pull": {
            **task.model_dump(include={"repo", "pr", "url"}),
            "split": pin.split,
            "pinned_instruction": vars(instruction),
        },
        "pinned": pin.model_dump(include={"given", "recipe", "release", "answers", "left_out"}) | lock,
        "published": {"digest": task.digest, **pin.model_dump(include={"f2p", "p2p", "files"})},
    }


@cache
def _lock(beside: Beside, name: str) -> dict[str, Any]:
    return beside.load(PinnedLock, name).model_dump()
