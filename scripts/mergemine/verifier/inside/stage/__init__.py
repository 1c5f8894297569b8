"""Lays out the work tree for one run: the base, the submission, then the hidden tests.

It runs on the verifier's Python, before any of the repository's code, and tells its progress on one line.
Imports would be most of its time, so a run with no change does without any but `os`.
"""
