"""Scores patches against finished tasks: one at a time, or a file of predictions."""

from .single import grade, grade_with_log

__all__ = ["grade", "grade_with_log"]
