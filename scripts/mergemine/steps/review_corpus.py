"""Writes the corpus, the golden files and the proofs."""

from ..review.cases.corpus import write_cases
from .common import run

if __name__ == "__main__":
    run(lambda *_: write_cases())
