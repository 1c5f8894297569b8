"""The gate's leak scan, with nothing run after it."""

from mergemine.task.leaks import after_leak_scan
from mergemine.verifier.launch import Launch


def check_no_leak(evidence, launcher):
    after_leak_scan(evidence, launcher)(Launch("", 0))
