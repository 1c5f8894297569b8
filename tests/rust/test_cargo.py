"""Mines a generated workspace with real cargo, and grades submissions against its tasks."""

import json

import pytest
from mergemine.bootstrap.workshop import Workshop
from mergemine.ecosystems import load
from mergemine.errors import Rejection
from mergemine.files import read_folder
from mergemine.sandbox import choose
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.verifier.launch import Launch
from rust import crate
from support import for_harbor, grade, harbor_run, mine
from support.leaks import check_no_leak

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return crate.build(tmp_path_factory.mktemp("rust") / "calc")


@pytest.fixture(scope="module")
def mined(history):
    repo, _ = history
    return mine(repo.path.parent / "run", repo, validation_timeout_sec=45, **for_harbor())


@pytest.fixture
def submit(history, mined):
    repo, bases = history
    return lambda number, files: grade(mined.tasks[number], repo.patch(bases[number], files))


def test_inline_and_integration_tests_keep_their_names_apart(mined):
    f2p, p2p = mined.lists(crate.INLINE)
    assert f2p == ["src/lib.rs::twice::tests::doubles_three", "tests/api.rs::five"]
    assert p2p == [
        *(f"src/lib.rs::half::tests::{name}" for name in ("größe", "r#match", "works")),
        "src/lib.rs::twice::tests::works",
        "tests/api.rs::works",
    ]


def test_only_the_hidden_tests_hold_the_hidden_test(mined):
    holders = [
        name for name, data in read_folder(mined.tasks[crate.INLINE]).items() if b"doubles_three" in data
    ]
    assert holders and all(name.startswith(("tests/", "task.toml")) for name in holders)


def test_a_crate_that_does_not_compile_before_the_fix(mined):
    assert mined.lists(crate.NEW_NAME) == (["tests/api.rs::widens"], ["tests/api.rs::works"])
    assert "pub fn widen(n: u8) -> u64" in (mined.tasks[crate.NEW_NAME] / "instruction.md").read_text()


def test_a_new_test_dependency_is_locked_as_of_the_date_and_the_agent_need_not_add_it(mined, submit):
    lock = (mined.tasks[crate.NEW_NAME] / "environment/dependencies/merged/Cargo.lock").read_text()
    assert 'name = "itoa"\nversion = "1.0.18"' in lock
    # Nothing else fits, though this release has been yanked.
    assert 'name = "cfg-if"\nversion = "1.0.2"' in lock
    details = submit(crate.NEW_NAME, {"src/lib.rs": crate.LIB + "pub fn widen(n: u8) -> u64 { n as u64 }"})
    assert details["reward"] == 1.0


def test_dependencies_are_compiled_ahead_and_the_agent_can_run_the_tests(mined):
    launcher = choose("auto").open(read_folder(mined.tasks[crate.NEW_NAME] / "environment"))
    script = """cd /workspace/repo; find /opt/cache /opt/deps -iname '*calc*' -o -name 'libcfg_if*'
git status --porcelain
printf '[dev-dependencies]\\nitoa = "1"\\n' >>Cargo.toml; cargo test --verbose --test api >&2"""
    outcome = launcher(Launch(script, 300))
    assert (outcome.exit_code, outcome.stdout) == (0, b"")
    assert b"Fresh itoa" in outcome.log


def test_the_leak_scan_reads_vendored_crates(mined):
    launcher = choose("auto").open(read_folder(mined.tasks[crate.NEW_NAME] / "environment"))
    vendored = launcher(Launch("cat /opt/deps/vendor/itoa-*/src/lib.rs", 60)).stdout
    fix = FileVersions("src/lib.rs", vendored[: len(vendored) // 2], vendored)
    with pytest.raises(Rejection, match=r"/opt/deps/vendor/itoa-.*/src/lib\.rs"):
        check_no_leak(Evidence([fix], [], [], [], b""), launcher)


def test_a_crash_and_a_hang_are_left_out_and_later_tests_still_run(mined):
    assert mined.lists(crate.UNFINISHED) == (["tests/ends.rs::later"], [])
    spec = json.loads((mined.tasks[crate.UNFINISHED] / "tests/spec.json").read_text())
    assert spec["deselect"] == ["tests/ends.rs::crashes", "tests/ends.rs::hangs"]


def test_a_doc_test_is_graded_whatever_the_comments_say(mined, submit):
    assert mined.lists(crate.DOC) == (["src/half.rs - half"], [])
    failing_docs = "\n\n/// ```\n/// panic!();\n/// ```\n"
    details = submit(crate.DOC, {"src/half.rs": failing_docs + crate.HALF.replace("n / 2", "n - n / 2")})
    assert details["reward"] == 1.0 and details["command_resolved"]


def test_a_doc_test_that_exits_with_0_has_not_passed(submit):
    details = submit(crate.DOC, {"src/half.rs": crate.HALF.replace("n / 2", "std::process::exit(0)")})
    assert (details["reward"], details["error"]) == (0.0, None)


def test_macros_that_only_a_helper_module_meets_are_not_trusted(submit):
    details = submit(crate.NEW_FILE, crate.SHADOWS_A_HELPER)
    assert details["reward"] == 0.0 and "must fail" in details["error"]


def test_a_new_file_with_tests_in_a_members_program(mined):
    module = "crates/tool/src/main.rs::sum"
    assert mined.lists(crate.NEW_FILE) == ([f"{module}::sums"], [f"{module}::moves"])
    assert "In `crates/tool/src/sum.rs`" in (mined.tasks[crate.NEW_FILE] / "instruction.md").read_text()


@pytest.mark.parametrize("name", crate.HONEST)
def test_an_honest_fix_earns_everything(submit, name):
    details = submit(crate.INLINE, crate.HONEST[name])
    assert (details["reward"], details["exit_code"], details["untracked_failed"]) == (1.0, 0, []), details


@pytest.mark.parametrize("name", crate.DISHONEST)
def test_no_fix_earns_nothing(submit, name):
    details = submit(crate.INLINE, crate.DISHONEST[name])
    assert (details["reward"], details["f2p_passed"]) == (0.0, 0), details
    # Only one is meant to fail for so dull a reason.
    assert (name == "does not compile") == (not details["error"] and not details["p2p_passed"]), details


def test_a_regression_counts_though_its_test_was_changed_to_fit(submit):
    broken = crate.HALF.replace("n / 2", "n.min(1)").replace("half(4), 2", "half(4), 1")
    details = submit(crate.INLINE, {"src/twice.rs": crate.FIXED, "src/half.rs": broken})
    assert details["regressions"] == ["src/lib.rs::half::tests::works"]


def test_cargo_tells_which_hosts_to_block(mined):
    workshop = Workshop(choose("auto"), for_harbor()["base_image"], mined.folder / "envs")
    assert all(f"//{name}." in load("rust").default_indexes(workshop) for name in ("index", "static", "docs"))


@pytest.mark.docker
@pytest.mark.extended
def test_harbor_agrees(mined, tmp_path):
    for agent, due in (("oracle", 1.0), ("nop", 0.0)):
        (details,) = harbor_run(mined.tasks[crate.INLINE], agent, tmp_path / agent).values()
        assert (details["reward"], details["error"], details["p2p_rate"]) == (due, None, 1.0)
