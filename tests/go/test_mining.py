"""Go, from a generated repository to tasks and their rewards."""

import json
import shutil
from dataclasses import replace

import pytest
from go import calc
from go.module_proxy import serving
from go.submissions import SUBMISSIONS
from mergemine.bootstrap.workshop import Workshop
from mergemine.ecosystems import load
from mergemine.errors import Rejection
from mergemine.files import read_folder
from mergemine.sandbox import choose
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.verifier import score
from mergemine.verifier.launch import Launch
from mergemine.verifier.run import run_tests
from mergemine.verifier.spec import Hidden, Spec
from support import for_harbor, grade, harbor_run, mine
from support.leaks import check_no_leak

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return calc.build(tmp_path_factory.mktemp("go") / "calc")


@pytest.fixture(scope="module")
def mined(repo):
    with serving(repo.path.parent / "proxy", calc.MODULES) as variables:
        old = calc.build_old(repo.path.parent / "old")
        yield mine(repo.path.parent / "run", [repo, old], env=variables, **for_harbor())


def launcher(task):
    return choose("local").open(read_folder(task / "environment"))


def paid(repo, mined, pr, files):
    base = next(task["base"] for task in mined.manifest["tasks"] if task["pr"] == pr)
    return score.grade(mined.tasks[pr] / "tests", repo.patch(base, files), launcher(mined.tasks[pr]))[0]


def ids(package, names):
    return [f"calc.test/calc{package}::{name}" for name in names.split()]


def test_lists_hold_each_test_without_subtests_once(mined):
    f2p, p2p = mined.lists(1)
    assert f2p == ids(
        "",
        "ExampleAbs FuzzAbs/seed#0 TestChecksLast/earlier TestNew TestPanics TestStopsEarly/later "
        "TestTable/deep/negative",
    )
    assert p2p == ids("/text", "TestNew TestOld") + ids(
        "",
        "TestParallelByDefault "
        'TestPrints TestRunsOthers TestStartsItself TestTable/"é"_---_PASS:_x TestTable/TestTable0x '
        "TestTable/a/b_ TestTable/a_b TestTable/a_b#01",
    )


def test_the_canary_leaves_no_trace(mined):
    details = grade(mined.tasks[1], (mined.tasks[1] / "solution/patch.diff").read_bytes())
    assert (details["reward"], details["exit_code"], details["eval_grade"]) == (1.0, 0, True)


def test_a_package_that_does_not_compile_keeps_its_old_tests_as_p2p(mined):
    f2p, p2p = mined.lists(2)
    assert (f2p, p2p) == (ids("/text", "TestRows/waits TestTwice"), ids("/text", "TestNew TestOld"))
    instruction = (mined.tasks[2] / "instruction.md").read_text()
    assert "`func twice(s string) (string, error)`" in instruction
    assert "said it twice" in instruction


def test_tests_that_crash_are_left_out(mined):
    assert Spec.load(mined.tasks[2] / "tests").deselect == ids("/text", "TestExits TestRows/crashes")


def test_a_hang_is_laid_at_its_test(mined):
    hang = calc.go("text", "testing time", "func TestZ(t *testing.T) { time.Sleep(time.Hour) }")
    spec = Spec.load(mined.tasks[3] / "tests")
    spec = replace(spec, hidden=[Hidden("text/z_test.go", "100644", hang.encode())], timeout=20)
    run = run_tests(spec, b"", launcher(mined.tasks[3]))
    assert (run.culprits, run.error) == (ids("/text", "TestZ"), "the run timed out after 20 s")


def test_a_change_of_testdata_runs_its_package(mined):
    assert mined.lists(3) == (ids("/text", "TestNew"), [])


def test_a_fix_may_use_the_new_dependency_or_the_dropped_one(repo, mined):
    assert "`require modules.test/quote v1.0.0`" in (mined.tasks[4] / "instruction.md").read_text()
    new = calc.name_is('quote.Single("t" + "wo")', calc.QUOTE.path)
    old = calc.name_is('"<" + pad.Left("two>")[1:]', calc.PAD.path)
    assert [paid(repo, mined, 4, files)["reward"] for files in (new, old)] == [1.0, 1.0]


def test_an_agent_can_test_and_add_the_dependency_offline(mined):
    script = f"""\
cd /workspace/repo
test -z "$(git status --porcelain --ignored)"
go get {calc.QUOTE.path}@{calc.QUOTE.version}
go test -vet=off -x -c -o /tmp/test ./text"""
    outcome = launcher(mined.tasks[4])(Launch(script, 300))
    assert outcome.exit_code == 0, outcome.tail()
    compiled = {
        line.split(" -p ")[1].split()[0] for line in outcome.log.decode().splitlines() if "/compile " in line
    }
    assert compiled == {"calc.test/calc/text", "main"}


def test_nested_modules_build_tags_vendoring_and_workspaces(mined):
    assert mined.lists(5) == mined.lists(7) == (ids("/tool/v2", "TestUse"), [])
    assert mined.lists(6) == (["kit.test/kit::TestName"], [])


def test_a_project_without_modules_gets_the_releases_of_its_day_and_the_oldest_go(mined):
    assert mined.lists(8) == (["forge.test/me/old::TestName"], [])
    script = "cd /workspace/repo; go version; go list -m all; git status --porcelain"
    version, *listed = launcher(mined.tasks[8])(Launch(script, 300)).stdout.decode().splitlines()
    assert " go1.16." in version
    assert listed == ["forge.test/me/old", f"{calc.PAD.path} {calc.PAD.version}"]


def test_the_toolchain_is_of_its_time_and_locks_are_shared_and_hold_no_url(mined):
    environments = {task["pr"]: task["environment"] for task in mined.manifest["tasks"]}
    assert environments[1] == environments[2] == environments[3] != environments[4]
    files = read_folder(mined.tasks[4] / "environment")
    assert any("/go-1.23." in package["file"] for package in json.loads(files["conda/toolchain.json"]))
    assert not any(b"127.0.0.1" in content for content in files.values())


def test_the_leak_scan_reads_installed_modules(mined):
    fix = FileVersions("code.go", calc.COMMENTS.encode(), calc.QUOTE.code.encode())
    with pytest.raises(Rejection, match=r"/opt/deps/modules/.*code\.go"):
        check_no_leak(Evidence([fix], [], [], [], b""), launcher(mined.tasks[4]))


def test_go_names_its_default_proxy_and_checksum_database(tmp_path):
    assert load("go").default_indexes(Workshop(choose("local"), "unused", tmp_path)).count("//") == 2


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_submissions_are_paid_what_is_due(repo, mined, name):
    files, due = SUBMISSIONS[name]
    assert paid(repo, mined, 1, files)["reward"] == due


@pytest.mark.docker
@pytest.mark.extended
def test_harbor_pays_for_the_fix_alone(mined, tmp_path):
    shutil.copytree(mined.tasks[1], tmp_path / "tasks/gold")
    (shutil.copytree(mined.tasks[1], tmp_path / "tasks/nothing") / "solution/solve.sh").write_text(
        "#!/bin/bash\n"
    )
    details = harbor_run(tmp_path / "tasks", "oracle", tmp_path / "jobs")
    assert {name: (found["reward"], found["p2p_rate"]) for name, found in details.items()} == {
        "gold": (1.0, 1.0),
        "nothing": (0.0, 1.0),
    }
