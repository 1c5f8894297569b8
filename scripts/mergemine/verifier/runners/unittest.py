"""unittest. Test IDs are dotted names, and units are test files."""

from .python import PythonRunner


class Adapter(PythonRunner):
    reporter = "unittest_reporter.py"
