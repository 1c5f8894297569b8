"""From runs to lists and verdicts, with one PR for each way in which that goes wrong."""

import json

import pytest
from support import PYPROJECT, Repo, grade, mine

pytestmark = pytest.mark.slow

OLD = "def test_old():\n    pass\n"
MANY = "".join(f"def test_old_{n}():\n    pass\n" for n in range(51))
WAVERS = "".join(f"def test_wavers_{n}():\n    assert os.urandom(1)[0] % 2\n" for n in range(4))


def pr(number, tests, before="ok = False\n", after="ok = True\n", old_tests=OLD):
    """Its base's files and its own."""
    source, test_file = f"src/calc/m{number}.py", f"tests/test_{number}.py"
    header = f"import os, time, pytest\nfrom calc import m{number} as m\n"
    return (
        {source: before, test_file: header + old_tests},
        {source: after + f"# {number}\n", test_file: header + old_tests + tests},
    )


FIXED = "def test_fixed():\n    assert m.ok\n"
PRS = {
    1: pr(
        1,
        """
@pytest.mark.parametrize("text", ["a b", "a c", "é]::'"])
def test_ids(text):
    assert m.ok
@pytest.mark.skipif(not m.ok, reason="")
def test_was_skipped(): pass
@pytest.mark.xfail(not m.ok, reason="")
def test_was_xfailed():
    assert m.ok
@pytest.mark.xfail
def test_xpasses(): pass
@pytest.mark.skip
def test_skipped(): pass
def test_always_fails():
    assert False
@pytest.mark.parametrize("text", [os.urandom(4).hex()])
def test_random_id(text):
    assert m.ok
def test_is_alone():
    import socket
    assert (os.getuid(), os.environ["TZ"], os.listdir(os.path.expanduser("~"))) == (1000, "UTC", [])
    assert "HOST_SECRET" not in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]
    assert not any(os.access(path, os.W_OK) for path in ("/", "/opt/deps", "/opt/toolchain/bin", "/usr"))
""",
    ),
    2: pr(2, "from calc.m2 import added\ndef test_added():\n    assert added\n", after="added = True\n"),
    3: pr(3, "from calc.m3 import CONSTANT\n", after="CONSTANT = 1\n"),
    4: pr(4, FIXED, old_tests="def test_turns_red():\n    assert not m.ok\n"),
    5: pr(5, "def test_crashes():\n    m.ok or os.abort()\n" + FIXED),
    6: pr(6, "def test_floods():\n    while True: os.write(700, bytes(1 << 20))\n"),
    7: pr(7, WAVERS + FIXED),
    8: (
        {
            "src/calc/m8.py": "text = 'old'\n",
            "tests/golden/expected.txt": "old",
            "tests/golden/test_golden.py": "from calc.m8 import text\ndef test_golden():\n"
            "    assert open('tests/golden/expected.txt').read() == text\n",
        },
        {"src/calc/m8.py": "text = 'new'\n", "tests/golden/expected.txt": "new"},
    ),
    9: ({}, {"src/calc/m9.py": ""}),
    10: ({}, {"tests/test_10.py": OLD}),
    11: pr(
        11,
        """
pytestmark = pytest.mark.filterwarnings("error")
class Leak:
    def __del__(self):
        assert m.ok
def test_leaks_at_once():
    Leak()
def test_leaks_a_cycle():
    leak = Leak()
    leak.itself = leak
    del leak
    assert m.ok
def test_bystander(capfd):
    assert [[] for _ in range(1_000_000)] and not capfd.readouterr().err
""",
    ),
    13: (
        {"tests/test_13.py": "class TestOld:\n    def test_kept(self): pass\n"},
        {
            "src/calc/m13.py": "new = 13\n",
            "tests/test_13.py": "import calc.m13\n"
            "class TestNew:\n    def test_kept(self): pass\n    def test_added(self): pass\n",
        },
    ),
    12: (
        {"tests/test_12.py": MANY},
        {
            "src/calc/m12.py": "new = 1\n",
            "tests/test_12.py": "import calc.m12\n" + MANY.replace("old", "new"),
        },
    ),
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    start = {name: text for base, _ in PRS.values() for name, text in base.items()}
    start |= {"pyproject.toml": PYPROJECT + '[tool.pytest.ini_options]\naddopts = "-x"\n'}
    repo = Repo(tmp_path_factory.mktemp("lists") / "calc", start | {"src/calc/__init__.py": ""})
    for number, (_, files) in PRS.items():
        (repo.merge if number % 2 else repo.squash)(number, files)
    return repo


@pytest.fixture(scope="module")
def mined(repo):
    return mine(
        repo.path.parent / "run", repo, prs=[*range(1, 7), *range(8, 14), 99], env={"HOST_SECRET": "x"}
    )


def names(result, number):
    return [[test.partition("::")[2] for test in listed] for listed in result.lists(number)]


def test_only_real_passes_are_listed_under_their_exact_ids(mined):
    assert names(mined, 1) == [
        ["test_ids[\\xe9]::']", "test_ids[a b]", "test_ids[a c]", "test_was_skipped", "test_was_xfailed"],
        ["test_is_alone", "test_old"],
    ]


def test_a_failure_outside_the_lists_costs_no_reward(mined):
    details = grade(mined.tasks[1], (mined.tasks[1] / "solution/patch.diff").read_bytes())
    assert (details["reward"], details["resolved"], details["command_resolved"]) == (1.0, True, False)
    assert details["untracked_failed"] == ["tests/test_1.py::test_always_fails"]


def test_old_tests_in_a_file_that_did_not_collect_are_pass_to_pass(mined):
    assert names(mined, 2) == [["test_added"], ["test_old"]]


def test_so_are_those_of_a_renamed_class(mined):
    assert names(mined, 13) == [["TestNew::test_added"], ["TestNew::test_kept"]]


def test_the_tests_after_a_crash_are_run_without_the_culprit(mined):
    assert names(mined, 5) == [["test_fixed"], ["test_old"]]


def test_a_test_is_not_blamed_for_the_garbage_of_another(mined):
    assert names(mined, 11) == [["test_leaks_a_cycle", "test_leaks_at_once"], ["test_bystander", "test_old"]]


def test_a_changed_fixture_runs_its_folder(mined):
    assert mined.lists(8) == (["tests/golden/test_golden.py::test_golden"], [])


def test_every_other_pr_has_its_reason(mined):
    assert mined.reasons == {
        3: "no_fail_to_pass",
        4: "regression",
        6: "tests_did_not_finish",
        9: "no_test_change",
        10: "no_source_change",
        12: "renamed_tests",
        99: "unknown_pr",
    }
    assert "13 PRs -> 10 candidates -> 10 working environments -> 6 tasks" in mined.output


def test_flaky_tests_are_dropped_and_recorded(repo, tmp_path):
    mined = mine(tmp_path, repo, prs=7, gate_repeats=6)
    if mined.reasons.get(7) == "regression":
        pytest.skip("a coin fell the same way six times")
    assert names(mined, 7) == [["test_fixed"], ["test_old"]]
    assert all("wavers" in test for test in mined.manifest["tasks"][0]["flaky"])


@pytest.mark.extended
def test_settings_widen_and_narrow_the_lists(repo, tmp_path):
    mined = mine(tmp_path, repo, prs=[2, 3], whole_suite_p2p=True, require_fail_to_pass=False)
    assert "tests/golden/test_golden.py::test_golden" in mined.lists(2)[1]
    assert json.loads((tmp_path / "results/ungated/local__calc-3/tests/f2p.json").read_text()) == []
    assert [path.name for path in (tmp_path / "results/tasks").iterdir()] == ["local__calc-2"]
    mined = mine(tmp_path, repo, prs=2, whole_suite_p2p=True, min_fail_to_pass=2)
    assert mined.reasons == {2: "too_few_fail_to_pass"}
    assert not list((tmp_path / "results/tasks").iterdir())


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"require_new_test_funcs": True}, "no_new_test_function"),
        ({"max_files_per_pr": 1}, "too_many_files"),
        ({"min_problem_statement_words": 50}, "short_statement"),
        ({"lite_filter": True}, "lite_filter"),
    ],
)
def test_filters_reject_before_any_test_runs(repo, tmp_path, settings, reason):
    assert mine(tmp_path, repo, prs=3, **settings).reasons == {3: reason}
    assert not list(tmp_path.glob("results/work/*/3/*.log"))
