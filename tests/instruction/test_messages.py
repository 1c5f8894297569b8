import pytest
from instruction.builders import evidence
from mergemine.ecosystems.needs import Literals, new_messages
from mergemine.ecosystems.python.interface import needs


def messages(fix, check, old="pass", base=""):
    source = {"pkg.py": (f"def run():\n    {old}", f"def run():\n    {old}\n    {fix}")}
    tests = {"tests/test_it.py": f"def test_it():\n    {check}"}
    return [need.name for need in needs(evidence(source, tests, base=base)) if need.kind == "message"]


@pytest.mark.parametrize(
    ("fix", "check", "expected"),
    [
        (
            'fail("The input is empty.")',
            'assert out == "Error: The input is empty.\\n"',
            ["The input is empty."],
        ),
        ('fail("The input is " "empty, so stop.")', 'raises(E, match="input is empty")', ["input is empty"]),
        ('fail("The input is empty.")', 'assert "the input" in out.lower()', ["The input"]),
        ('fail("Bad (very bad) input here")', r'raises(E, match=r"^Bad \(very bad\).*")', ["Bad (very bad)"]),
        (
            'fail(f"Key {self.key!r} takes {n + 1}.")',
            "assert out == \"Key 'a' takes 2.\"",
            ["Key {key!r} takes {value}."],
        ),
        ('fail("%s is too long" % x)', 'assertEqual(out, f"{x} is too long")', ["%s is too long"]),
        ('show("{}-{} inclusive".format(a, b))', 'assert "1-9 inclusive" in out', ["{}-{} inclusive"]),
        ('fail("The marker is unterminated here")', 'raises(E, match="unterminated")', ["unterminated"]),
        ('mode == "lenient"', 'run(mode="lenient")', ["lenient"]),
        ('show("y/n")', 'assert out == "Sure? [y/n]"', ["y/n"]),
        ('fail("The marker is unterminated here")', 'run("unterminated")', []),
        ('fail("The input is empty.")', 'assert out == "All input is welcome"', []),
        ('fail("The input is empty.")', 'assert ok, "The input is empty."', []),
        ('"""The input is empty."""', 'assert "input is empty" in out', []),
    ],
)
def test_new_text_that_the_tests_hold(fix, check, expected):
    assert messages(fix, check) == expected


def test_text_that_the_base_gives_is_not_stated():
    check = 'assert "The input is empty" in out'
    assert messages('fail("The input is empty")', check, base="The input is empty") == []
    assert messages('fail(f"No key {name}")', 'assert out == "No key a"', old='fail(f"No key {key}")') == []
    assert messages('open(mode="rb")', 'open(mode="rb")', base="open(path, 'rb')") == []


def test_a_change_of_punctuation_is_a_new_message():
    stated = messages(
        'fail(f"No key {key!r}.")', "assert out == \"No key 'a'.\"", old='fail(f"No key: {key}")'
    )
    assert stated == ["No key {key!r}."]


def test_a_new_word_in_an_old_message_comes_with_it():
    stated = messages(
        'label("methods")', 'assert out == "<generated methods A>"', old='show(f"<generated {a} {b}>")'
    )
    assert stated == ["<generated methods"]


def test_rows_constants_and_snapshots_count():
    source = {
        "pkg.py": 'A, B, C, D = "first new text", "second new text", "third new text", "fourth new text"'
    }
    test = """
        EXPECTED = "first new text"
        @pytest.mark.parametrize("text", ["second new text"])
        def test_it(text):
            assert EXPECTED
        def test_unlisted():
            assert "fourth new text" in out
    """
    stated = needs(evidence(source, {"tests/test_it.py": test, "tests/out.txt": "Error: third new text\n"}))
    assert [need.name for need in stated] == ["first new text", "second new text", "third new text"]


def test_any_language_can_bring_its_literals():
    literals = [Literals("main.go", before=["usage: app"], after=["usage: app", "flag %q is unknown"])]
    (need,) = new_messages(evidence({}, {}), literals, set(), {'flag "x" is unknown', "usage: app"})
    assert (need.kind, need.name, need.path) == ("message", "flag %q is unknown", "main.go")
