"""Runs unittest and reports each result. Python 3.6 or later."""

import importlib
import os
import sys
import traceback
import unittest
from typing import TYPE_CHECKING, Any, Iterator, List

if TYPE_CHECKING:
    from .mergemine_channel import Channel
else:
    from mergemine_channel import Channel


class Reporter(unittest.TestResult):
    """Subtests are folded into their test. The verifier keeps the worst status."""

    def __init__(self, channel: Channel, unit: str, tests: List[Any]) -> None:
        super().__init__()
        self.channel, self.unit, self.tests = channel, unit, tests
        self.statuses: List[str] = []
        self.failed = False

    def startTest(self, test: Any) -> None:
        self.statuses = []
        self.channel.send("start", self.unit, test.id())

    def stopTest(self, test: Any) -> None:
        for status in self.statuses or ["skipped"]:
            self.channel.send("result", self.unit, test.id(), status)

    def note(self, test: Any, status: str, error: Any = None) -> None:
        if error and not test.id().endswith(self.channel.job["canary"]):
            self.failed = True
            self.channel.explain(test.id(), error)
            print(f"{status}: {test.id()}", *traceback.format_exception(*error), sep="\n", file=sys.stderr)
        if isinstance(test, unittest.TestCase):
            self.statuses.append(status)
            return
        # A class's or module's set-up or tear-down, named as `setUpClass (module.Class)`.
        scope = test.id().partition("(")[2].rstrip(")") + "."
        for member in self.tests:
            if member.id().startswith(scope) and not member.id().endswith(self.channel.job["canary"]):
                self.channel.send("result", self.unit, member.id(), status)

    def addSuccess(self, test: Any) -> None:
        self.note(test, "passed")

    def addFailure(self, test: Any, err: Any) -> None:
        self.note(test, "failed", err)

    def addError(self, test: Any, err: Any) -> None:
        self.note(test, "error", err)

    def addSkip(self, test: Any, reason: str) -> None:
        self.note(test, "skipped")

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.note(test, "xfailed")

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.failed = True
        self.note(test, "xpassed")

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.note(test, "failed", err)


def load(target: str, root: str) -> Any:
    """Imports a test file under the name that `python -m unittest` would give it."""
    folder, parts = os.path.dirname(target), [os.path.splitext(os.path.basename(target))[0]]
    while folder and os.path.exists(os.path.join(root, folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.insert(0, os.path.join(root, folder).rstrip("/"))
    if folder and len(parts) == 1 and parts[0] in sys.modules:
        # Two plain folders hold a file of this name.
        parts = [*folder.split("/"), *parts]
    return importlib.import_module(".".join(parts))


def flatten(suite: Any) -> Iterator[Any]:
    for member in suite:
        yield from flatten(member) if isinstance(member, unittest.TestSuite) else [member]


def run(channel: Channel, target: str) -> bool:
    try:
        module = load(target, channel.root)
        tests = list(flatten(unittest.defaultTestLoader.loadTestsFromModule(module)))
    except unittest.SkipTest:
        channel.send("skipped", target)
        return True
    except Exception:
        traceback.print_exc()
        channel.send("broken", target)
        return False
    channel.check_unchanged(target)
    tests = [test for test in tests if test.id() not in channel.job["deselect"]]
    # `load_tests` may add the source's doctests, which a submission is free to rewrite.
    tests = [t for t in tests if type(t).__name__ != "DocTestCase" or t.id().startswith(module.__name__)]
    between_classes = [n for n in range(1, len(tests)) if type(tests[n]) is not type(tests[n - 1])]
    canary = channel.canary_case(module)(channel.job["canary"])
    tests.insert(channel.chance.choice([0, *between_classes, len(tests)]), canary)
    reporter = Reporter(channel, target, tests)
    unittest.TestSuite(tests).run(reporter)
    return not reporter.failed


def main() -> None:
    channel = Channel()
    succeeded = [run(channel, target) for target in channel.job["targets"]]
    channel.finish(0 if all(succeeded) else 1)
