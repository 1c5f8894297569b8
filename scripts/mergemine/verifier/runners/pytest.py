"""pytest. Test IDs are its node IDs, and units are test files."""

from .python import PythonRunner


class Adapter(PythonRunner):
    reporter = "pytest_reporter.py"
