"""`node --test`, on Node 20 or later. Subtests count as part of their test."""

from .node import REPORTERS, NodeRunner


class Adapter(NodeRunner):
    package = ""
    prefix = "node_test"
    # A process for each file, as `--test` would start. That reads results from what the process prints.
    one_by_one = True

    def arguments(self, own: list[str]) -> list[str]:
        reporter = f"{REPORTERS}/node_test_reporter.js"
        return [f"--require={reporter}", f"--test-reporter={reporter}", *own]
