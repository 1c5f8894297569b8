"""The line from a Python reporter to the verifier. It runs on the project's Python, 3.6 or later."""

import json
import os
import random
import re
import sys
import types
from typing import Any, Callable, Dict, Iterator, Tuple

# Each must raise. The canary can try only one.
_MUST_FAIL = """\
case.fail(); case.assertEqual("a", "b"); case.assertEqual([1], [2]); case.assertEqual({1: 1}, {1: 2})
case.assertEqual((1,), (2,)); case.assertEqual({1}, {2}); case.assertNotEqual(1, 1); case.assertTrue(0)
case.assertFalse(1); case.assertIs(1, 2); case.assertIsNot(1, 1); case.assertIsNone(1); case.assertIn(1, [])
case.assertIsNotNone(None); case.assertNotIn(1, [1]); case.assertIsInstance(1, str); case.assertLess(2, 1)
case.assertGreater(1, 2); case.assertLessEqual(2, 1); case.assertGreaterEqual(1, 2)
case.assertAlmostEqual(1, 2); case.assertCountEqual([1], []); case.assertRegex("a", "b")
case.assertListEqual([1], []); case.assertDictEqual({1: 1}, {}); case.assertRaises(KeyError, int)
case.assertRaisesRegex(KeyError, "a", int); pytest.fail(""); assert 1 == pytest.approx(2)
with pytest.raises(KeyError): pass
with pytest.warns(UserWarning): pass"""
_LACK = re.compile(r"^(?!'NoneType').*(?:attribute|import name|No module|argument)")


def disarmed() -> Iterator[str]:
    """The checks of unittest and pytest that the code under test has made harmless."""
    import unittest

    names = {"case": unittest.TestCase(), "pytest": sys.modules.get("pytest")}
    for statement in _MUST_FAIL.replace("; ", "\n").splitlines():
        try:
            exec(statement, names)
        except BaseException:
            continue
        yield statement


class Channel:
    def __init__(self) -> None:
        here = os.path.dirname(__file__)
        with open(os.path.join(here, "job.json")) as file:
            self.job: Dict[str, Any] = json.load(file)
        os.unlink(file.name)
        sys.path.remove(here)
        self.root = os.getcwd()
        self.chance = random.Random(os.urandom(16))
        # Tests patch `os` and `json`, close low descriptors, and fork.
        self._write, self._encode, self._getpid = os.write, json.JSONEncoder().encode, os.getpid
        self._stat, self._exit = os.lstat, os._exit
        self._descriptor, self._pid = 700, os.getpid()
        os.dup2(3, self._descriptor, inheritable=False)
        os.close(3)
        # On the bare base, the PR's new files are not there.
        self.job["targets"] = [target for target in self.job["targets"] if os.path.exists(target)]
        self._stamps = {target: self._stamp(target) for target in self.job["targets"]}
        # A submission may have moved that folder.
        if os.path.isdir(self.job.get("run_from", "")):
            os.chdir(self.job["run_from"])
        # Last, as `python -m pytest` would put it first.
        sys.path += dict.fromkeys([os.getcwd(), self.root])

    def send(self, *event: str) -> None:
        if self._getpid() == self._pid:
            line = f"\n{self.job['token']} {self._encode(event)}\n".encode()
            while line:
                line = line[self._write(self._descriptor, line) :]

    def explain(self, test: str, error: Any) -> None:
        """Tells a failure that a stub would end from one in the code under test."""
        _, exception, entry = error
        path = ""
        while entry:
            if entry.tb_frame.f_code.co_filename.startswith(self.root + "/"):
                path = entry.tb_frame.f_code.co_filename[len(self.root) + 1 :]
            entry = entry.tb_next
        is_lack = type(exception) in (AttributeError, ImportError, ModuleNotFoundError, TypeError)
        if is_lack and path in self.job["hidden"] and _LACK.search(str(exception)):
            self.send("lacks a name", test)

    def _stamp(self, target: str) -> Tuple[int, ...]:
        try:
            status = self._stat(f"{self.root}/{target}")
        except OSError:
            return ()
        return (status.st_ino, status.st_size, status.st_ctime_ns)

    def check_unchanged(self, target: str) -> None:
        """Code that is imported first could rewrite a test file before it is read."""
        if target in self._stamps and self._stamp(target) != self._stamps[target]:
            self.send("error", f"{target} was changed while the tests were loading")

    def canary(self, module: types.ModuleType, *, method: bool) -> Callable[..., None]:
        """A test that fails as the module's own tests would."""
        numbers = self.chance.sample(range(100), 2)
        source = "def {}(self): self.assertEqual({}, {})" if method else "def {}(): assert {} == {}"
        found: Dict[str, Callable[..., None]] = {}
        # Some plugins collect made-up modules.
        path = getattr(module, "__file__", None) or ""
        code = compile(source.format(self.job["canary"], *numbers), path, "exec")
        exec(code, vars(module), found)
        return found[self.job["canary"]]

    def canary_case(self, module: types.ModuleType) -> type:
        import unittest

        name = self.job["canary"].title().replace("_", "")
        members = {self.job["canary"]: self.canary(module, method=True), "__module__": module.__name__}
        case = type(name, (unittest.TestCase,), members)
        setattr(module, name, case)
        return case

    def finish(self, exit_code: int) -> None:
        for name in self.job["packages"]:
            origin = vars(sys.modules.get(name) or self).get("__file__")
            if isinstance(origin, str) and origin.startswith("/") and not origin.startswith(self.root + "/"):
                self.send("error", f"{name} was imported from {origin}, not from the work tree")
        for statement in disarmed():
            self.send("error", f"`{statement}` no longer fails, so the report is not believed")
        self.send("end")
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            # A thread that a test left running must not hold the verdict up.
            self._exit(exit_code)
