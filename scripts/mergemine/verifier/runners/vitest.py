"""vitest."""

from typing import ClassVar

from .node import REPORTERS, NodeRunner


class Adapter(NodeRunner):
    package = prefix = "vitest"
    env: ClassVar = {
        "MERGEMINE_REPORTERS": REPORTERS,
        # One file at a time, so that a crash has one culprit.
        **{f"VITEST_{end}_{pool}": "1" for end in ("MIN", "MAX") for pool in ("THREADS", "FORKS", "WORKERS")},
    }

    def arguments(self, own: list[str]) -> list[str]:
        return ["run", *own, "--passWithNoTests", f"--reporter={REPORTERS}/vitest_reporter.mjs"]
