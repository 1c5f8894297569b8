"""Runs a task's tests and scores a patch: in mining, in the gate, in `grade` and under Harbor.

It ships in every task, so it uses the standard library and relative imports only.
"""
