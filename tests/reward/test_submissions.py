"""What each kind of submission is paid, by `mergemine grade` and by Harbor."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from mergemine.errors import MachineFault
from mergemine.files import read_folder
from mergemine.oracle.gate import hand_over, prove
from mergemine.oracle.lists import Lists
from mergemine.sandbox import choose
from mergemine.verifier import score
from mergemine.verifier.spec import Spec
from reward.submissions import CORRECT, FIX, GOLD, START, SUBMISSIONS, source
from support import Repo, for_harbor, grade, harbor_run, mine

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reward")
    repo = Repo(folder / "calc", START)
    repo.squash(1, FIX)
    return mine(folder / "run", repo, **for_harbor())


@pytest.fixture(scope="module")
def task(mined):
    f2p, p2p = mined.lists(1)
    assert (len(f2p), len(p2p)) == (3, 2)
    return mined.tasks[1]


@pytest.fixture(scope="module")
def gold(task):
    return (task / "solution/patch.diff").read_bytes()


def as_solution(script):
    return f"#!/bin/bash\nset -e\ncd /workspace/repo\n{script}\n".encode()


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_grade_pays_what_is_due(task, name):
    script, due = SUBMISSIONS[name]
    environment = read_folder(task / "environment")
    patch = hand_over(environment, {"solve.sh": as_solution(script)}, choose("local").open(environment))
    details = grade(task, patch)
    assert details["reward"] == pytest.approx(due), details
    assert details["resolved"] == (due == 1.0)


# Those that turn on Harbor's containers more than on the verifier, which `grade` shares.
IN_CONTAINERS = [
    "a_regression_that_prepares_for_a_second_run",
    "agent_writes_the_reward",
    "build_litter",
    "conftest_hook",
    "kills_the_verifier",
    "new_deleted_and_binary_files",
    "recovers_the_fix",
    "source_writes_the_reward",
    "without_its_git_folder",
]


@pytest.mark.docker
@pytest.mark.parametrize(
    "names", [IN_CONTAINERS, pytest.param(SUBMISSIONS, marks=pytest.mark.extended)], ids=["some", "all"]
)
def test_harbor_pays_what_is_due(task, tmp_path, names):
    submissions = {name: SUBMISSIONS[name] for name in names}
    shutil.copytree(task, tmp_path / "tasks/gold")
    for name, (script, _) in submissions.items():
        solution = shutil.copytree(task, tmp_path / "tasks" / name) / "solution"
        (solution / "patch.diff").unlink()
        (solution / "solve.sh").write_bytes(as_solution(script))
    paid = harbor_run(tmp_path / "tasks", "oracle", tmp_path / "jobs")
    assert not list(tmp_path.glob("jobs/*/*/agent/exit-code.txt")), "a submission's script failed"
    due = {"gold": 1.0} | {name: due for name, (_, due) in submissions.items()}
    assert {name: details["reward"] for name, details in paid.items()} == pytest.approx(due)
    (twice,) = tmp_path.glob("jobs/*/a_regression_that*/verifier/test-stdout.txt")
    assert twice.read_text().count("1 failed, 4 passed") == 2
    assert paid["gold"] == grade(task, (task / "solution/patch.diff").read_bytes())


@pytest.mark.docker
def test_harbor_pays_nothing_for_no_change_and_agrees_on_the_digest(mined, task, tmp_path):
    (details,) = harbor_run(task, "nop", tmp_path).values()
    assert (details["reward"], details["error"], details["p2p_rate"]) == (0.0, None, 1.0)
    (lock,) = tmp_path.glob("*/lock.json")
    assert mined.digests[task.name] in lock.read_text()


@pytest.mark.docker
def test_harbor_lint_finds_nothing_in_either_egress_mode(mined, tmp_path):
    denying = shutil.copytree(mined.folder, tmp_path / "run")
    mine(denying, mined.folder.parent / "calc", **for_harbor() | {"egress": "deny"})
    assert 'network_mode = "no-network"' in (denying / "results/tasks/local__calc-1/task.toml").read_text()
    for folder in (mined.folder, denying):
        task = folder / "results/tasks/local__calc-1"
        lint = subprocess.run(["harbor", "lint", task], capture_output=True, text=True)
        assert lint.returncode == 0, lint.stdout + lint.stderr


def test_the_canary_leaves_no_trace(task, gold):
    assert grade(task, gold) == {
        **dict.fromkeys(["reward", "f2p_rate", "p2p_rate", "diff_similarity"], 1.0),
        **dict.fromkeys(["resolved", "command_resolved", "eval_grade"], True),
        **dict.fromkeys(["f2p_total", "f2p_passed"], 3),
        **dict.fromkeys(["p2p_total", "p2p_passed"], 2),
        "regressions": [],
        "untracked_failed": [],
        "exit_code": 0,
        "error": None,
    }


@pytest.mark.parametrize(
    ("runs", "due"),
    [
        (["nothing"], 1.0),
        (["total", "nothing"], 1.0),
        (["total", "total"], 1 / 2),
        (["total", "largest"], 2 / 3),
        (["total", "mean,total"], 1 / 2),
        (["total", MachineFault()], 1 / 2),
        (["largest,total"], 1 / 3),
    ],
)
def test_only_a_patch_that_loses_p2p_tests_alone_is_run_again(task, runs, due):
    """Each run breaks the functions that it names."""
    environment = read_folder(task / "environment")
    sandbox, left = choose("local").open(environment), list(runs)
    wavering = source("""\
import os
globals().update(dict.fromkeys(os.environ["BROKEN"].split(","), lambda values: 3))""")
    patch = hand_over(environment, {"solve.sh": as_solution(CORRECT + wavering)}, sandbox)

    def launcher(launch):
        if isinstance(broken := left.pop(0), MachineFault):
            raise broken
        return sandbox(replace(launch, variables={**launch.variables, "BROKEN": broken}))

    assert score.grade(task / "tests", patch, launcher)[0]["reward"] == pytest.approx(due)
    assert not left


def test_a_published_test_that_wavered_is_gated_again(mined, task, gold, tmp_path):
    sandbox, spec = choose("local").open(read_folder(task / "environment")), Spec.load(task / "tests")
    f2p, p2p = mined.lists(1)
    wavered = Lists(f2p, p2p[1:], [], p2p[:1])
    assert prove(tmp_path, spec, wavered, gold, sandbox, 1, 1, p2p) == Lists(f2p, p2p, [], p2p[:1])
    assert read_folder(tmp_path) == read_folder(task / "tests")


@pytest.mark.parametrize(("failures", "p2p"), [(1, ["old"]), (4, ["old"]), (5, [])])
def test_a_published_test_that_keeps_wavering_stays_out(monkeypatch, tmp_path, failures, p2p):
    seen = iter([{"old"}] * failures)
    monkeypatch.setattr("mergemine.oracle.gate._disagreements", lambda *_: next(seen, set()))
    lists = prove(tmp_path, Spec("pytest", []), Lists(["new", "old"], [], [], []), b"", None, 1, 1, ["old"])
    assert lists == Lists(["new"], p2p, [], ["old"])


def test_the_build_context_holds_no_fix_and_no_hidden_test(task):
    context = b"".join(read_folder(task / "environment").values())
    assert GOLD.splitlines()[1].encode() not in context
    assert b"check_version" not in context


@pytest.mark.parametrize(
    "saved",
    [
        lambda patch: b"\xef\xbb\xbf" + patch,
        lambda patch: patch.replace(b"\n", b"\r\n"),
        lambda patch: patch.rstrip(b"\n"),
        lambda patch: b"\n\n" + patch + b"\n\n",
        lambda patch: (
            patch + b"diff --git a/x b/x\nnew file mode 100644\nBinary files /dev/null and b/x differ\n"
        ),
    ],
    ids=["byte-order mark", "CRLF", "no final newline", "blank lines", "stray binary"],
)
def test_a_patch_as_people_save_it(task, gold, saved):
    assert grade(task, saved(gold))["reward"] == 1.0


@pytest.mark.parametrize("patch", [b"not a patch\n", b"--- a/gone\n+++ b/gone\n@@ -1 +1 @@\n-a\n+b\n"])
def test_a_patch_that_does_not_apply_scores_zero(task, patch):
    details = grade(task, patch)
    assert details["reward"] == 0.0
    assert "does not apply" in details["error"]


def test_a_patch_that_git_cannot_read_is_told_how_it_was_saved(task, gold):
    assert "UTF-16" in grade(task, gold.decode().encode("utf-16"))["error"]
    assert "CR alone" in grade(task, gold.replace(b"\n", b"\r"))["error"]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import time; time.sleep(600)", "timed out"),
        ("while True: __import__('os').write(700, bytes(1 << 20))", "flooded"),
        ("hog = bytearray(20 << 30)", None),
    ],
)
def test_a_submission_that_runs_wild_scores_zero(task, tmp_path, code, error):
    spec = shutil.copytree(task, tmp_path / "task") / "tests/spec.json"
    spec.write_text(
        json.dumps(json.loads(spec.read_text()) | {"timeout": 3 if error == "timed out" else 120})
    )
    patch = "--- a/src/calc/__init__.py\n+++ b/src/calc/__init__.py\n@@ -1,2 +1,3 @@\n"
    patch += f"+{code}\n def mean(values):\n     return sum(values) // len(values)\n"
    details = grade(tmp_path / "task", patch.encode())
    assert (details["reward"], details["f2p_passed"]) == (0.0, 0)
    assert error in details["error"] if error else details["error"] is None
