"""Telling failures apart by their logs."""

import pytest
from mergemine.review.cases.failure import read_failure

FILES = ["tests/test_a.py", "calc/a_test.go", "src/test/java/ATest.java", "tests/a.rs", "test/a.test.js"]


def failure(log):
    return read_failure(log.encode(), FILES, lambda _: b"first\n  calc.double(2)\nthird\n")


def python(error, line=2, source_line=10):
    return (
        f'Traceback (most recent call last):\n  File "/workspace/repo/tests/test_a.py", line {line}\n'
        f'    x\n  File "/workspace/repo/calc.py", line {source_line}, in f\n    y\n{error}\n'
        "=== short test summary info ===\nFAILED tests/test_a.py::test - ...\n1 failed in 0.31s\n"
    )


@pytest.mark.parametrize(
    "log",
    [
        python("ValueError: got {}"),
        python("calc.Abort: got {}"),
        "=== RUN   TestA\n    a_test.go:2: got {}\n--- FAIL: TestA (0.00s)\n",
        "org.opentest4j.AssertionFailedError: got {}\n\tat calc.ATest.adds(ATest.java:2)\n",
        "thread 'adds' (12) panicked at tests/a.rs:2:5:\nassertion failed\n  left: {}\nnote: run with\n",
        "AssertionError [ERR_ASSERTION]: got {}\n    at f (/workspace/repo/test/a.test.js:2:3)\n",
    ],
)
def test_each_runner(log):
    three, four = failure(log.format(3)), failure(log.format(4))
    assert three.statements == ["calc.double(2)"]
    assert three.is_same(failure(log.format(3))) and three.is_like(four) and not three.is_same(four)


def test_addresses_and_source_lines_do_not_matter():
    one = failure(python("ValueError: <A at 0x7f00aa11>"))
    assert one.is_same(failure(python("ValueError: <A at 0x7f00bb22>", source_line=99)))


def test_another_statement_or_kind_is_another_failure():
    one = failure(python("ValueError: no"))
    assert not one.is_like(failure(python("ValueError: no", line=3)))
    assert not one.is_like(failure(python("KeyError: no")))


def test_a_log_that_says_nothing_proves_nothing():
    assert not failure("it failed").is_same(failure("it failed"))


@pytest.mark.parametrize(
    ("error", "is_missing"),
    [
        ("ImportError: cannot import name 'x'", True),
        ("AttributeError: module 'calc' has no attribute 'x'", True),
        ("AttributeError: 'Calc' object has no attribute 'double'", True),
        ("TypeError: f() got an unexpected keyword argument 'x'", True),
        ("AttributeError: 'NoneType' object has no attribute 'double'", False),
        ("AttributeError: 'int' object has no attribute 'split'", False),
    ],
)
def test_missing_names(error, is_missing):
    assert failure(python(error)).lacks_name is is_missing
