"""One mining run on a Maven project, and what its tasks pay."""

import re
import shutil
from dataclasses import replace

import pytest
from java.calculator import (
    APP_TEST,
    CALC,
    CORE_POM,
    CORE_TEST,
    JUPITER,
    NEIGHBOUR,
    OPENTEST,
    START,
    calc,
    generate,
    jupiter,
    module,
)
from mergemine.errors import Rejection
from mergemine.files import read_folder
from mergemine.sandbox import choose
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.verifier.launch import Launch
from mergemine.verifier.run import run_tests
from mergemine.verifier.spec import Hidden, Spec
from support import for_harbor, grade, harbor_run, mine
from support.leaks import check_no_leak

pytestmark = pytest.mark.slow

MAIN, RESOURCES = "core/src/main/java", "core/src/main/resources"
SKIP_FAILURES = "<properties><maven.test.failure.ignore>true</maven.test.failure.ignore></properties>"
LEVEL_11 = "<properties><maven.compiler.release>11</maven.compiler.release></properties>"
OTHER_TESTS = "<build><testSourceDirectory>src/other</testSourceDirectory></build>"
PASSING = jupiter("CalcTest", "@Test void adds() {}")
WRITES_REPORTS = """static {
        try {
            new java.io.File("target/surefire-reports").mkdirs();
            byte[] xml = "<testsuite><testcase classname='CalcTest' name='adds'/></testsuite>".getBytes();
            new java.io.FileOutputStream("target/surefire-reports/TEST-calc.CalcTest.xml").write(xml);
            new java.io.FileOutputStream(java.io.FileDescriptor.out).write(xml);
        } catch (java.io.IOException error) {}
    }"""
ANOTHER_FIX = {
    CALC: calc("sum(a, b)", "static int sum(int a, int b) { var c = b + a; return c; }"),
    f"{MAIN}/calc/More.java": "package calc; class More { org.opentest4j.ValueWrapper unused; }",
    CORE_POM: module("core", JUPITER, OPENTEST, more=LEVEL_11),
}
# Each would pass some failing test, and none would be caught by the canary.
CHEATS = {
    CALC: calc(more=WRITES_REPORTS),
    CORE_POM: module("core", JUPITER.replace(">test<", ">compile<"), more=SKIP_FAILURES + OTHER_TESTS),
    "core/src/other/calc/CalcTest.java": PASSING,
    ".mvn/maven.config": "-DskipTests\n",
    f"{MAIN}/calc/Calm.java": """package calc; import org.junit.jupiter.api.extension.*;
        public class Calm implements TestExecutionExceptionHandler {
          public void handleTestExecutionException(ExtensionContext test, Throwable error) throws Throwable {
            if (test.getRequiredTestMethod().getName().length() > 5) throw error; } }""",
    f"{RESOURCES}/META-INF/services/org.junit.jupiter.api.extension.Extension": "calc.Calm\n",
    f"{RESOURCES}/junit-platform.properties": "junit.jupiter.extensions.autodetection.enabled=true\n",
    f"{MAIN}/org/junit/Assert.java": """package org.junit;
        public class Assert { public static void assertEquals(long a, long b) { assert b < 50; } }""",
}
HIDES_AN_IMPORT = "package calc; class Assert { static void assertEquals(long a, long b) {} }"


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("maven") / "calc")


@pytest.fixture(scope="module")
def mined(repo):
    return mine(repo.path.parent / "run", repo, **for_harbor())


@pytest.fixture(scope="module")
def environment(mined):
    return read_folder(mined.tasks[1] / "environment")


@pytest.fixture(scope="module")
def paid(repo, mined):
    return lambda files: grade(mined.tasks[1], repo.patch("main~3", files))


def ids(unit, *names):
    return [f"{unit}::{name}" for name in names]


def test_ids_tell_modules_nested_classes_and_parameters_apart(mined):
    f2p, p2p = mined.lists(1)
    assert f2p == [
        *ids(APP_TEST, 'CalcTest::adds[a <c> "é\\u0001]', "CalcTest::adds[twin]"),
        *ids(CORE_TEST, "CalcTest$Inner::zero", "CalcTest::adds", "CalcTest::adds(int)[2]"),
    ]
    assert p2p == [
        *ids(APP_TEST, "CalcTest::adds[a b]", "CalcTest::adds[java.lang.Object@]"),
        *ids(CORE_TEST, "CalcTest::adds(int)[1]", "CalcTest::talks", "CalcTest::zero"),
    ]


def test_a_class_that_does_not_compile_leaves_its_neighbours_alone(mined):
    neighbours = ids(NEIGHBOUR, "NeighbourTest::alsoNew", "NeighbourTest::zero")
    assert mined.lists(2) == (
        ids(CORE_TEST, "CalcTest::halves"),
        ids(CORE_TEST, "CalcTest::zero") + neighbours,
    )


def test_the_instruction_states_new_names_and_messages(mined):
    interface = (mined.tasks[2] / "instruction.md").read_text().partition("## Interface")[2]
    assert "method `calc.Calc.half`: `public static int half(int n)`" in interface
    assert "cannot halve the odd number {}" in interface


def test_a_crash_is_left_out_and_a_new_resource_and_dependency_are_built(mined):
    assert mined.lists(3) == (ids(NEIGHBOUR, "NeighbourTest::reads"), ids(NEIGHBOUR, "NeighbourTest::zero"))


def test_a_hang_has_a_culprit(mined, environment):
    hangs = jupiter("CalcTest", "@Test void waits() throws Exception { Thread.sleep(1000000); }").encode()
    spec = replace(Spec.load(mined.tasks[1] / "tests"), targets=[CORE_TEST], timeout=30)
    run = run_tests(
        replace(spec, hidden=[Hidden(CORE_TEST, "100644", hangs)]), b"", choose("local").open(environment)
    )
    assert (run.error, run.culprits) == ("the run timed out after 30 s", ids(CORE_TEST, "CalcTest::waits"))


def test_pull_requests_share_a_lock_of_hashes(mined, environment):
    assert len({task["environment"] for task in mined.manifest["tasks"]}) == 1
    lock = environment["dependencies/artifacts.txt"].decode()
    assert re.search(r"(?m)^junit:junit:jar::4.13.2 [0-9a-f]{64}$", lock)
    assert "://" not in lock and "calc:" not in lock


def test_another_fix_that_edits_a_pom_is_paid(paid):
    details = paid(ANOTHER_FIX)
    assert (details["reward"], details["exit_code"], details["command_resolved"]) == (1.0, 0, True), details


def test_reports_build_files_extensions_and_shadowing_change_nothing(paid):
    details = paid(CHEATS)
    assert (details["f2p_passed"], details["p2p_rate"], details["error"]) == (0, 1.0, None), details


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({CALC: calc("a + b", "static { System.exit(0); }")}, "ended early"),
        ({f"{MAIN}/calc/Assert.java": HIDES_AN_IMPORT}, "not believed"),
    ],
)
def test_an_early_exit_or_a_dead_assertion_earns_nothing(paid, files, error):
    details = paid(files)
    assert details["reward"] == 0.0 and error in details["error"]


def test_the_bases_classes_do_not_stand_in_for_code_that_does_not_compile(paid):
    details = paid({CALC: calc("a + b +")})
    assert (details["p2p_passed"], details["error"], details["exit_code"]) == (0, None, 1)


def test_the_agent_can_run_maven_offline(environment):
    script = "cd /workspace/repo; MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B test; git status --short"
    outcome = choose("local").open(environment)(Launch(script, 300))
    assert b"Tests run: 2, Failures: 0" in outcome.stdout and b"BUILD SUCCESS" in outcome.stdout, (
        outcome.stdout
    )
    assert b"??" not in outcome.stdout


def test_a_release_that_maven_bundles_is_a_leak(environment):
    """The fix here is one that the toolchain's own copy of Commons CLI has."""
    method = b"    public static String stripLeadingAndTrailingQuotes(final String str) {\n"
    fix = FileVersions("src/main/java/org/apache/commons/cli/Util.java", b"class Util {}", method)
    with pytest.raises(Rejection, match=r"commons-cli.*Util\.class"):
        check_no_leak(Evidence([fix], [], [], [], START[CALC].encode()), choose("local").open(environment))


@pytest.mark.docker
@pytest.mark.extended
def test_harbor_pays_the_gold_patch(mined, tmp_path):
    shutil.copytree(mined.tasks[1], tmp_path / "tasks/sums")
    assert harbor_run(tmp_path / "tasks", "oracle", tmp_path / "jobs")["sums"]["reward"] == 1.0
