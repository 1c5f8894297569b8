"""A task's instruction: the problem in its authors' words, less the answer, plus what the tests need."""

from mergemine.task.instruction.sources import raw_statement
from mergemine.task.instruction.write import Instruction, write_instruction

__all__ = ["Instruction", "raw_statement", "write_instruction"]
