"""Runs pytest with the task's settings and reports each result. Python 3.6 and pytest 3.5, or later."""

import gc

# pytest's own start makes no garbage worth looking for. `Reporter` turns collection on again.
gc.disable()

import os
import re
import sys
import unittest
from typing import TYPE_CHECKING, Any, Dict, Generator, List, Tuple

import pytest

if TYPE_CHECKING:
    from .mergemine_channel import Channel
else:
    from mergemine_channel import Channel

# What keeps a plugin from changing which tests run, where, or in which order.
NEUTRAL = {
    "xdist": ["-n0"],
    "pytest_cov": ["--no-cov"],
    "randomly": ["--randomly-seed=0"],
    "random_order": ["--random-order-seed=0"],
    "hypothesispytest": ["--hypothesis-seed=0"],
}
WHILE_LOADING = 200_003


class Reporter:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.session: Any = None
        self.statuses: Dict[str, List[str]] = {}
        self.units: Dict[str, str] = {}
        # By canary, the test that it follows.
        self.canaries: Dict[str, str] = {}
        self.finalizer_failed = False
        self.threshold = gc.get_threshold()[0]

    def pytest_addoption(self) -> None:
        """Called before any of the project's code loads. Later collections pass over what exists by now."""
        getattr(gc, "freeze", gc.enable)()
        # Imports make little garbage too. The tests themselves run with the usual threshold.
        gc.set_threshold(WHILE_LOADING)
        gc.enable()

    def pytest_collection_finish(self) -> None:
        if gc.get_threshold()[0] == WHILE_LOADING:
            gc.set_threshold(self.threshold)

    def pytest_sessionfinish(self) -> None:
        """pytest ends with several full collections, when every result has been sent."""
        getattr(gc, "freeze", gc.enable)()

    def pytest_sessionstart(self, session: Any) -> None:
        self.session = session

    def pytest_collectreport(self, report: Any) -> None:
        unit = report.nodeid.split("::")[0]
        self.channel.check_unchanged(unit)
        if not report.passed:
            # A folder's conftest.py takes every file below it along.
            folder = unit.rstrip(".") + "/" if unit.strip(".") else ""
            for target in self.channel.job["targets"]:
                if target == unit or target.startswith(folder):
                    self.channel.send("broken" if report.failed else "skipped", target)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: List[Any]) -> Generator[None, None, None]:
        yield
        deselect = set(self.channel.job["deselect"])
        # The settings may add the source's doctests, which a submission is free to rewrite.
        targets = set(self.channel.job["targets"])
        items[:] = [i for i in items if i.nodeid not in deselect and i.nodeid.split("::")[0] in targets]
        if len(items) > self.channel.job["most_tests"]:
            self.channel.send("error", f"the run has more than {self.channel.job['most_tests']} tests")
            self.channel.finish(1)
        # Per file and kind of test, the places where a canary splits no class.
        places: Dict[Tuple[str, bool], List[int]] = {}
        for index, item in enumerate(items):
            unit = self.units[item.nodeid] = item.nodeid.split("::")[0]
            owner = getattr(item, "cls", None)
            following = getattr(items[index + 1], "cls", None) if index + 1 < len(items) else None
            if item.getparent(pytest.Module) and (owner is None or owner is not following):
                is_case = owner is not None and issubclass(owner, unittest.TestCase)
                places.setdefault((unit, is_case), []).append(index)
        chosen = [(self.channel.chance.choice(found), is_case) for (_, is_case), found in places.items()]
        for index, is_case in sorted(chosen, reverse=True):
            items.insert(index + 1, self.make_canary(items[index].getparent(pytest.Module), is_case))
            self.canaries[items[index + 1].nodeid] = items[index].nodeid

    def make_canary(self, module: Any, is_case: bool) -> Any:
        name = self.channel.job["canary"]
        if is_case:
            case = self.channel.canary_case(module.obj)
            made = module.ihook.pytest_pycollect_makeitem(collector=module, name=case.__name__, obj=case)
            (item,) = made.collect()
        else:
            setattr(module.obj, name, self.channel.canary(module.obj, method=False))
            if hasattr(pytest.Function, "from_parent"):
                item = pytest.Function.from_parent(module, name=name)
            else:
                item = pytest.Function(name, parent=module)
        # The file's marks and fixtures could skip it, and its presence must not disturb them.
        item.iter_markers_with_node = lambda name=None: iter(())
        del item.fixturenames[:]
        self.units[item.nodeid] = item.nodeid.split("::")[0]
        return item

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.channel.send("start", self.units.get(nodeid, ""), nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> None:
        """Cuts pytest's own frames off a traceback. They are slow to print and say nothing."""
        if call.excinfo:
            frames = call.excinfo.traceback
            self.finalizer_failed = any(frame.name == "teardown_exact" for frame in frames)
            own = (
                n for n, frame in enumerate(frames) if not re.search("/(_pytest|pluggy)/", str(frame.path))
            )
            call.excinfo.traceback = frames[next(own, 0) :]

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        self.channel.explain(node.nodeid, (call.excinfo.type, call.excinfo.value, call.excinfo.tb))

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        statuses = self.statuses.setdefault(report.nodeid, [])
        expected_to_fail = hasattr(report, "wasxfail")
        if report.failed and self.finalizer_failed and report.nodeid in self.canaries:
            # A shared fixture ends after its last test. Without the canary, that is the one before.
            self.channel.send("result", self.units[report.nodeid], self.canaries[report.nodeid], "error")
        elif report.failed:
            statuses.append("failed" if report.when == "call" else "error")
            if report.nodeid in self.canaries:
                self.forget(report)
        elif hasattr(report, "context"):
            pass  # A subtest decides nothing unless it fails.
        elif report.skipped:
            statuses.append("xfailed" if expected_to_fail else "skipped")
        elif report.passed and report.when == "call":
            statuses.append("xpassed" if expected_to_fail else "passed")
        if report.when == "teardown":
            for status in self.statuses.pop(report.nodeid) or ["skipped"]:
                self.channel.send("result", self.units.get(report.nodeid, ""), report.nodeid, status)

    def forget(self, report: Any) -> None:
        """Takes a canary's failure out of the exit code and the log."""
        self.session.testsfailed -= 1
        terminal = self.session.config.pluginmanager.getplugin("terminalreporter")
        for reports in getattr(terminal, "stats", {}).values():
            reports[:] = [other for other in reports if other is not report]
        if terminal and not terminal.stats.get("failed", True):
            del terminal.stats["failed"]


def spare_bystanders() -> None:
    """pytest lays a finalizer's error at the running test. In a collection, that may be any test."""
    set_aside: List[Any] = []

    def around_collection(phase: str, _: Any) -> None:
        hook = getattr(sys, "unraisablehook", None)
        owner = getattr(getattr(hook, "func", hook), "__module__", "")
        if phase == "stop" and set_aside:
            sys.unraisablehook = set_aside.pop()
        elif phase == "start" and owner == "_pytest.unraisableexception":
            set_aside.append(hook)
            # Silent, since the test may be reading standard error.
            sys.unraisablehook = lambda _: None

    gc.callbacks.append(around_collection)


def declared_plugins(path: str) -> List[Tuple[str, str]]:
    with open(path, encoding="utf-8") as file:
        text = file.read()
    if "pytest11" not in text:
        return []
    # Late, since few packages have a plugin.
    import configparser

    declared = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
    declared.optionxform = str  # type: ignore[assignment,method-assign]
    declared.read_string(text)
    return declared.items("pytest11") if declared.has_section("pytest11") else []


def plugin_arguments(job: Dict[str, Any]) -> List[str]:
    """Only the lock's plugins load, and those that the merged commit itself declares."""
    arguments = []
    for folder in filter(os.path.isdir, dict.fromkeys(sys.path)):
        for entry in sorted(os.listdir(folder)):
            path = os.path.join(folder, entry, "entry_points.txt")
            is_package = entry.lower().endswith(("dist-info", "egg-info"))
            for name, module in declared_plugins(path) if is_package and os.path.isfile(path) else []:
                if folder.startswith(job["dependencies"] + "/"):
                    is_off = re.search(
                        rf"no:{re.escape(name)}\b", " ".join([job["config"], *job["arguments"]])
                    )
                    arguments += [] if is_off else NEUTRAL.get(name, [])
                elif job["plugins"].get(name) != module:
                    arguments += ["-p", "no:" + name]
    return arguments


def main() -> None:
    channel = Channel()
    job = channel.job
    if not job["targets"]:
        channel.finish(0)
    # In the work tree, since pytest reads some settings as paths from this file.
    settings = os.path.join(channel.root, job["config_path"])
    if os.path.lexists(settings):
        os.unlink(settings)
    with open(settings, "x", encoding="utf-8") as file:
        file.write(job["config"])
    arguments = [
        *("-c", settings, "--rootdir", channel.root, "--confcutdir", channel.root),
        *("--continue-on-collection-errors", "--maxfail=0", "--tb=native", "--show-capture=no"),
        *("--verbosity=-1" if hasattr(pytest, "version_tuple") else "-q", "--color=no"),
        # Rewriting asserts changes no result, and takes longer than most test files run.
        "--assert=plain",
        *plugin_arguments(job),
        *job["arguments"],
        *(os.path.join(".", os.path.relpath(f"{channel.root}/{target}")) for target in job["targets"]),
    ]
    reporter = Reporter(channel)
    spare_bystanders()
    try:
        exit_code = int(pytest.main(arguments, plugins=[reporter]))
    except Exception:
        # Old versions let the error of a conftest.py or a plugin escape.
        sys.excepthook(*sys.exc_info())
        exit_code = 4
    if reporter.session is None or (exit_code == 4 and not reporter.units):
        channel.send("broken", "*")
    elif exit_code not in (0, 1, 5):
        channel.send("error", f"pytest stopped early, with exit code {exit_code}")
    channel.finish(exit_code)
