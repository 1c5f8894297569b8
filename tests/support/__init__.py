"""What tests share: generated repositories, and the real command."""

from .command import Result, grade, mine
from .repo import PYPROJECT, Repo

__all__ = ["PYPROJECT", "Repo", "Result", "grade", "mine"]
