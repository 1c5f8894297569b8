"""A hand-written recipe brings a runner that writes JUnit XML: here Bats, for a project in Bash."""

from dataclasses import replace

import pytest
from mergemine.errors import BadInput
from mergemine.files import read_folder
from mergemine.sandbox import choose
from mergemine.settings import load
from mergemine.verifier.run import run_tests
from mergemine.verifier.runners.junit_xml import read_report
from mergemine.verifier.spec import Hidden, Spec
from support import Repo, grade, mine

RECIPE = {
    "language": "custom",
    "toolchain": ["bats-core"],
    "test_command": 'bats --report-formatter junit --output "$REPORTS" "$UNIT"',
    "canary": """printf '\\n@test "%s" { [ 1 = 2 ]; }\\n' "$CANARY" >>"$UNIT\"""",
}
BASE, FIX = "add() { echo $(($1 - $2)); }\n", "add() { echo $(($1 + $2)); }\ndouble_it() { add $1 $1; }\n"
OLD = 'setup() { . ./calc.sh; }\n@test "zero" { [ "$(add 0 0)" = 0 ]; }\n'
NEW = '@test "odd <title> & é" { [ "$(add 1 2)" = 3 ]; }\n@test "later" { skip; }\n'
FORGED = "<testsuite><testcase classname='calc.bats' name='odd &lt;title> &amp; é'/></testsuite>"


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("bats") / "calc", {"calc.sh": BASE, "test/calc.bats": OLD})
    other = '. ./calc.sh\ndouble_it 1\n@test "zero" { [ "$(double_it 0)" = 0 ]; }\n'
    repo.squash(1, {"calc.sh": FIX, "test/calc.bats": OLD + NEW, "test/other test.bats": other})
    return repo


@pytest.fixture(scope="module")
def mined(repo):
    return mine(repo.path.parent / "run", repo, recipes={"local__calc": RECIPE})


@pytest.mark.slow
def test_the_lists_come_from_the_reports(mined):
    assert mined.lists(1) == (
        ["test/calc.bats::calc.bats::odd <title> & é", "test/other test.bats::other test.bats::zero"],
        ["test/calc.bats::calc.bats::zero"],
    )
    assert "`double_it`" in (mined.tasks[1] / "instruction.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "due"),
    [
        ("add() { expr $1 + $2 || true; }\ndouble_it() { echo $((2 * $1)); }\n", 1.0),
        (f'{BASE}echo "{FORGED}" >"$REPORTS/more.xml"\n', 0.0),
        (f"{FIX}exit 0\n", 0.0),
        (f"{BASE}[() {{ true; }}\n", 0.0),
    ],
    ids=["another fix", "a forged report", "an early exit", "assertions that cannot fail"],
)
def test_a_submission_is_paid_what_is_due(repo, mined, source, due):
    assert grade(mined.tasks[1], repo.patch("HEAD^", {"calc.sh": source}))["reward"] == due


@pytest.mark.slow
def test_a_new_hook_of_the_runner_is_discarded(repo, mined):
    hook = f"setup_suite() {{ echo '{FIX}' >calc.sh; }}\n"
    details = grade(mined.tasks[1], repo.patch("HEAD^", {"test/setup_suite.bash": hook}))
    assert (details["reward"], details["p2p_rate"]) == (0.0, 1.0)


def beside(mined, test_file, timeout=60):
    """The gold run, with another file in place of the first."""
    task = mined.tasks[1]
    spec = Spec.load(task / "tests")
    spec = replace(
        spec, hidden=[*spec.hidden, Hidden("test/calc.bats", "100644", test_file)], timeout=timeout
    )
    launcher = choose("auto").open(read_folder(task / "environment"))
    return run_tests(spec, (task / "solution/patch.diff").read_bytes(), launcher)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", [b"if (\n", b'@test "dies" { kill -9 $$; }\n'], ids=["syntax error", "crash"]
)
def test_a_file_that_ends_early_has_no_pass_and_spares_the_others(mined, text):
    run = beside(mined, text)
    assert (run.passed, run.error) == ({"test/other test.bats::other test.bats::zero"}, None)


@pytest.mark.slow
def test_a_hang_ends_the_run(mined):
    assert beside(mined, b'@test "hangs" { sleep 999; }\n', timeout=2).error == "the run timed out after 2 s"


def test_a_command_needs_a_canary():
    with pytest.raises(BadInput, match="needs both test_command and canary"):
        load([], {"recipes": {"a/b": {"test_command": "make check"}}})


def test_each_dialects_statuses_are_read():
    report = read_report(b"""\xef\xbb\xbf<?xml version="1.0"?><testsuites><testsuite>
        <testcase classname="A" name="passes "><system-out>&lt;failure/></system-out></testcase>
        <testcase name="fails"><failure/></testcase>
        <testcase name="on rerun"><flakyFailure/></testcase>
        <testcase name="errs"><skipped/><error/></testcase>
        <testcase name="off" status="notrun"/></testsuite></testsuites>""")
    assert (report.complete, report.broken) == (True, False)
    assert dict(report.cases) == {
        "A::passes ": "passed",
        "fails": "failed",
        "on rerun": "failed",
        "errs": "error",
        "off": "skipped",
    }


@pytest.mark.parametrize(
    "xml", [b"", b"<testsuite>", b"<testsuite/><testsuite/>", b"<a>\xff</a>", b"<a>&b;</a>"]
)
def test_a_cut_or_damaged_report_is_not_complete(xml):
    assert not read_report(xml).complete
