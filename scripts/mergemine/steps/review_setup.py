"""Checks the corpus and the agents of a `review` run."""

from ..review.prepare import prepare
from .common import run

if __name__ == "__main__":
    run(lambda _, settings: prepare(settings))
