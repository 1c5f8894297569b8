"""How to run one task's tests: `tests/spec.json` and the hidden files beside it."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

FORMAT = 1


class BrokenTask(Exception):
    """The task's own files are missing or unreadable, so it gives no reward at all."""


@dataclass(frozen=True)
class Hidden:
    path: str
    # As git writes it: 100644, 100755, or 120000 for a link.
    mode: str
    content: bytes


@dataclass(frozen=True)
class Spec:
    runner: str
    # The units to run: test files, or whatever the runner builds as one.
    targets: list[str]
    # The runner's settings, from the merged commit and the recipe.
    settings: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    # Tests that crash, hang or waver, and so are not run.
    deselect: list[str] = field(default_factory=list)
    hidden: list[Hidden] = field(default_factory=list)
    delete: list[str] = field(default_factory=list)
    # Globs for tests, hooks and runner configuration: a submission's changes there are discarded.
    protected: list[str] = field(default_factory=list)
    # The script that installs the project, run again when a change matches `build_inputs`.
    install: str = ""
    build_inputs: list[str] = field(default_factory=list)
    timeout: float = 600
    # Hashes of the gold patch's lines, for diff_similarity.
    gold_lines: list[str] = field(default_factory=list)

    def on_bare_base(self, targets: list[str]) -> "Spec":
        return replace(self, targets=targets, hidden=[], delete=[])

    def to_files(self) -> dict[str, bytes]:
        # Numbered plain names: the real ones may be links, or names that Harbor leaves out.
        names = [
            f"hidden/{number}-{re.sub(r'[^A-Za-z0-9_]', '_', Path(file.path).name)[-80:]}"
            for number, file in enumerate(self.hidden, 1)
        ]
        index = [{"path": f.path, "mode": f.mode, "file": n} for f, n in zip(self.hidden, names, strict=True)]
        document = json.dumps({"format": FORMAT, **vars(self), "hidden": index}, indent=1)
        return {
            "spec.json": document.encode() + b"\n",
            **{name: file.content for name, file in zip(names, self.hidden, strict=True)},
        }

    @classmethod
    def load(cls, folder: Path) -> "Spec":
        try:
            data = json.loads((folder / "spec.json").read_bytes())
            if data.pop("format") > FORMAT:
                raise BrokenTask(f"{folder} comes from a newer mergemine. Upgrade mergemine to grade it.")
            hidden = [Hidden(f["path"], f["mode"], (folder / f["file"]).read_bytes()) for f in data["hidden"]]
            return cls(**{**data, "hidden": hidden})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BrokenTask(f"Cannot read the tests in {folder}: {error}. Copy the task again.") from error


def load_list(path: Path) -> list[str]:
    try:
        tests = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise BrokenTask(f"Cannot read {path}: {error}. Copy the task again.") from error
    if not isinstance(tests, list) or not all(isinstance(test, str) for test in tests):
        raise BrokenTask(f"{path} is not an array of test IDs. Copy the task again.")
    return tests
