"""Takes the candidates from a published dataset, in place of a repository's history."""

from pathlib import Path
from typing import Any

from ..reproduce.from_manifest import add_tasks
from ..reproduce.from_rows import add_rows
from ..reproduce.index import Index
from .common import run


def main(_: Path, settings: dict[str, Any]) -> dict[str, Any]:
    index, files = Index(settings), [Path(name) for name in settings["origin"]["files"]]
    if settings["origin"]["kind"] == "manifest":
        add_tasks(index, files[0])
    else:
        add_rows(index, files)
    return index.to_json()


if __name__ == "__main__":
    run(main)
