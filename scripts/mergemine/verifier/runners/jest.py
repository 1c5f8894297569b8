"""jest 24 or later, with jest-circus or jasmine2."""

from .node import REPORTERS, NodeRunner


class Adapter(NodeRunner):
    package = prefix = "jest"

    def arguments(self, own: list[str]) -> list[str]:
        return [
            *own,
            # With --ci, a missing snapshot fails and is not written.
            *("--ci", "--runInBand", "--bail=0", "--coverage=false", "--watchman=false", "--colors=false"),
            *(f"--reporters={REPORTERS}/jest_reporter.js", "--passWithNoTests", "--runTestsByPath"),
        ]
