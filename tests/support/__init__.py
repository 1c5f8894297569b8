"""What tests share: generated repositories, and the real command."""

from .command import Result, grade, mine
from .harbor import for_harbor, harbor_run
from .repo import PYPROJECT, Repo

__all__ = ["PYPROJECT", "Repo", "Result", "for_harbor", "grade", "harbor_run", "mine"]
