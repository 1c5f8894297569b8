"""mocha."""

from .node import REPORTERS, NodeRunner


class Adapter(NodeRunner):
    package = prefix = "mocha"

    def arguments(self, own: list[str]) -> list[str]:
        # The last option keeps one of the project's from taking a test file as its value.
        return ["--require", f"{REPORTERS}/mocha_reporter.js", *own, "--reporter", "dot"]
