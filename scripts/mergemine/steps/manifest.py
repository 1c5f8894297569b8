"""Publishes the tasks and writes the manifest."""

from ..manifest import compile_manifest
from .common import run

if __name__ == "__main__":
    run(lambda _, settings: compile_manifest(settings))
