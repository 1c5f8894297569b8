import random
import time

import pytest
from instruction.builders import FIX, GOLD_LINE, SHA, issue_body, statement
from mergemine.history.text import PullText
from mergemine.task.instruction.secrets import Secrets, squeeze
from mergemine.task.instruction.strip import strip_leaks

SECRETS = Secrets(FIX)
# Each leak, and the part of it that must not survive.
LEAKS = {
    SHA: SHA[:7],
    "0f71fe7": "0f71fe7",
    "`0f71fe7`": "0f71fe7",
    "Closes #4321": "4321",
    "(#4321)": "4321",
    "acme/widget#4321": "4321",
    "widget#4321": "4321",
    "group/sub/widget!4321": "4321",
    "GH-4321": "4321",
    "https://github.com/acme/widget/pull/4321/files": "4321",
    "https://git.corp.io/a/b/-/merge_requests/4321": "4321",
    f"[the fix](https://github.com/acme/widget/commit/{SHA})": SHA[:7],
    f"https://github.com/acme/widget/blob/{SHA}/pkg/core.py#L3": SHA[:7],
    "jane.doe+x@mail.corp.io": "jane",
    "test_strips_marker": "test_strips_marker",
    "tests/test_markers.py::TestMarkers": "Markers",
    f"`{GOLD_LINE}`": "removeprefix",
    GOLD_LINE.replace(" ", "\n"): GOLD_LINE,
}
# Much of this looks like a leak and is none.
HARMLESS = """
    the parser fails when a value is empty Fixes see closes defaced 1234567 1e100000 v8.4.0 C# a[0] f() é 漢
    0x7f3a2b1c9d40 550e8400-e29b-41d4-a716-446655440000 #ff00aa `#333` &#39; c0ffee42 bob@corp.io
    me@example.com git@github.com:a/b.git @app.route pkg@1.2.3 app.test_client() test_other
    https://docs.python.org/3/library/re.html#re.sub
""".split()  # noqa: SIM905
HARMLESS += ["step #2", "x != 3", "return value"]
GLUE = [" ", " ", " ", ". ", ", ", "\n", "\r\n", "\n\n", "\n- ", "  ", "\n# "]
FENCES = ["\n```\n", "\n~~~python\n", "\n\n    ", "\n>>> ", "\n> "]


def generate(rng, words, glue):
    return "".join(rng.choice(words) + rng.choice(glue) for _ in range(rng.randrange(1, 40)))


@pytest.mark.parametrize("seed", range(5))
def test_text_with_no_leak_is_left_alone(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = generate(rng, HARMLESS, GLUE + FENCES)
        assert strip_leaks(text, SECRETS) == text


@pytest.mark.parametrize("seed", range(5))
def test_the_strip_is_idempotent(seed):
    rng = random.Random(seed)
    pieces = [*HARMLESS, *LEAKS, *"()[]#!@`+", "12", "(#", "commit ", *GOLD_LINE.split(".")]
    for _ in range(200):
        once = strip_leaks(generate(rng, pieces, [*GLUE, *FENCES, "", "", ""]), SECRETS)
        assert strip_leaks(once, SECRETS) == once


@pytest.mark.parametrize("seed", range(5))
def test_no_leak_survives_and_the_problem_does(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = generate(rng, [*HARMLESS, *LEAKS], GLUE) + "\n\nThe parser fails."
        stripped = strip_leaks(text, SECRETS)
        assert [part for part in LEAKS.values() if part in squeeze(stripped)] == [], text
        assert stripped.endswith("The parser fails.")


def test_leaks_nested_too_deep_to_unwrap_leave_nothing():
    start, end = GOLD_LINE.split(" ")

    def nested(depth):
        return "It fails.\n" + f"{start}\n" * depth + f"{end}\n" * depth

    assert strip_leaks(nested(3), SECRETS) == "It fails.\n"
    assert strip_leaks(nested(50), SECRETS) == ""


def assert_linear(text):
    def cost(size):
        start = time.process_time()
        statement(PullText([], title="Title", body=f"x1 {text[:size]} (#1)"))
        return time.process_time() - start

    # Thirty-two times the text: a quadratic scan would cost a thousand times as much CPU.
    assert cost(len(text)) < 200 * max(cost(len(text) // 32), 0.002)


def test_a_megabyte_takes_linear_time():
    rng = random.Random(0)
    pieces = (rng.choice([*HARMLESS, *LEAKS]) + rng.choice(GLUE + FENCES) for _ in range(80_000))
    text = "".join(pieces)
    assert len(text) > 2**20
    assert_linear(text[: 2**20])


@pytest.mark.parametrize(
    "unit",
    [
        *["a", "1", "a1", " ", "\n", "(", "[", "`", "a.", "a/", "a@", "a1-", "#1, ", "(#1 ", "Fixes #1. "],
        *["- a\n", "https://", "<!--", "    a\n\n", "```\n", "## a\n", "**a", GOLD_LINE[:-1]],
    ],
)
def test_no_repeated_prefix_makes_a_scan_backtrack(unit):
    assert_linear(unit * (2**16 // len(unit)))


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Crash on empty input (#12)", "Crash on empty input"),
        ("Crash on empty input.\n\nCloses #12 and #13\nRefs: acme/widget#3", "Crash on empty input."),
        ("Fix issue #12 - copy the attributes", "copy the attributes"),
        ("Copy the attributes, closing #12", "Copy the attributes"),
        ("It was deferred (0f71fe7, #34), so it fails.", "It was deferred, so it fails."),
        ("This was broken by #34.", "This was broken by […]."),
        ("Ask jane@corp.io about it.", "Ask user@example.com about it."),
        ("See [this change](https://github.com/a/b/pull/3).", "See this change."),
        (f"It is in https://github.com/a/b/blob/{SHA}/pkg/core.py#L3.", "It is in pkg/core.py."),
        (f"Markers stay. Just use `{GOLD_LINE}` there. It hurts.", "Markers stay. It hurts."),
        ("It crashes. Added test_strips_marker for it.", "It crashes."),
        ("test_strips_marker fails on Windows.", "[…] fails on Windows."),
        (f"It crashes.\n\n```python\ndef parse():\n    {GOLD_LINE}\n```", "It crashes."),
        ("It crashes.\n\n```diff\n-    x = 1\n+    x += 1\n```", "It crashes."),
        ("```diff\n-expected\n+actual\n```", "```diff\n-expected\n+actual\n```"),
        ("```\ndef test_strips_marker():\n    parse('#1')\n```", "```\ndef a_test():\n    parse('#1')\n```"),
        (f"```\npip install git+https://x.org/a@{SHA}\n```", "```\npip install git+https://x.org/a@[…]\n```"),
    ],
)
def test_what_is_left(text, left):
    assert issue_body(text) == left
