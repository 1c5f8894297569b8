"""Runs and scores code reviewers, under ReviewBench's agent contract and in its formats."""
