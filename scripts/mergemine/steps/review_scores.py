"""Publishes the findings, and scores every agent that finished."""

from ..review.scoring.scores import compile_scores
from .common import run

if __name__ == "__main__":
    run(lambda _, settings: compile_scores(settings["judge"]))
