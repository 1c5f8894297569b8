"""Chooses the sandbox, and checks that it works."""

from pathlib import Path
from typing import Any

from ..sandbox import choose
from .common import run


def main(_: Path, settings: dict[str, Any]) -> str:
    return choose(settings["sandbox"]).name


if __name__ == "__main__":
    run(main)
