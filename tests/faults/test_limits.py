"""A PR past a limit of docs/results.md is rejected by name, in bounded memory, and the others are mined."""

import resource
import subprocess

import pytest
import yaml
from faults.trial import PATIENCE, START, fix
from mergemine.files import read_json
from mergemine.history.archive import MOST_FILES, TREE_LIMIT
from mergemine.history.change import MOST_CHANGED_FILES
from mergemine.history.git import CHANGE_LIMIT
from mergemine.usage import SUFFIX
from mergemine.verifier.results import TEST_LIMIT
from support import Repo, Result
from support.command import MERGEMINE, environment

pytestmark = [pytest.mark.slow, pytest.mark.extended]

MEMORY = 500 << 20
FLOOD = """
def test_floods(capfd):
    with capfd.disabled():
        while True:
            print("x" * 100_000)
"""
# Quicker than running that many.
MANY = {
    "test_command": f"""{{ echo '<testsuite>'; seq -f '<testcase name="t%.0f"/>' 0 {TEST_LIMIT}
echo "<testcase name='$(cat canary)'><failure/></testcase></testsuite>"; }} >"$REPORTS/all.xml" """,
    "canary": 'echo "$CANARY" >canary',
}


def commit_copies(repo, message, content, copies, files=None):
    """Adds a folder of so many thousand copies of a file, which git stores once. No copies delete it."""

    def git(*arguments, stdin):
        done = subprocess.run(
            ["git", *arguments], cwd=repo.path, input=stdin, capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    def tree(entry, count):
        return git("mktree", stdin="".join(f"{entry}\t{n}\n" for n in range(count)).encode())

    repo.write(files or {})
    repo.git("add", "--", *files or ())
    top = [
        row
        for row in repo.git("ls-tree", repo.git("write-tree").strip()).splitlines()
        if b"\tdata" not in row
    ]
    if copies:
        inner = tree(f"100644 blob {git('hash-object', '-w', '--stdin', stdin=content)}", 1000)
        top.append(f"040000 tree {tree(f'040000 tree {inner}', copies)}\tdata".encode())
    commit = repo.git(
        "commit-tree", "-p", "HEAD", "-m", message, git("mktree", stdin=b"\n".join(top) + b"\n")
    )
    repo.git("update-ref", "HEAD", commit.strip())


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    top = tmp_path_factory.mktemp("limits")
    repo = Repo(top / "calc", START)
    repo.squash(1, fix(1))
    repo.squash(2, fix(2) | {"tests/test_2.py": FLOOD})
    # Two with one source file, so that the search for duplicates compares them.
    for number in (3, 4):
        repo.squash(
            number,
            {
                "src/calc/table.py": b"%d\n" % number * CHANGE_LIMIT,
                f"tests/test_{number}.py": fix(1)["tests/test_1.py"],
            },
        )
    repo.squash(
        5,
        fix(5)
        | {"src/calc/table.py": None, "tests/test_5.py": b"def test_a(): pass\n" * (CHANGE_LIMIT // 16)},
    )
    commit_copies(repo, "Many files (#6)", b"", MOST_CHANGED_FILES // 1000 + 1, fix(6))
    commit_copies(repo, "Grow", bytes(TREE_LIMIT // 900), 1)
    commit_copies(repo, "On a large tree (#7)", bytes(TREE_LIMIT // 900), 1, fix(7))
    commit_copies(repo, "Grow", b"", MOST_FILES // 1000 + 1)
    commit_copies(repo, "On a wide tree (#8)", b"", MOST_FILES // 1000 + 1, fix(8))
    commit_copies(repo, "Shrink", b"", 0)
    many = Repo(top / "many", START)
    many.squash(9, fix(9))
    settings = {
        "repos": [str(repo), str(many)],
        "recipes": {"local/many": MANY},
        "require_new_test_funcs": True,
    }
    (top / "config.yaml").write_text(yaml.safe_dump(settings))

    def cap():
        # Only the soft limit, since the sandbox sets its own.
        resource.setrlimit(resource.RLIMIT_DATA, (4 * MEMORY, resource.RLIM_INFINITY))

    command = [MERGEMINE, "run", "--cores", "2"]
    done = subprocess.run(
        command, cwd=top, env=environment(), preexec_fn=cap, timeout=PATIENCE, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return Result(top, done.returncode, done.stdout)


@pytest.mark.parametrize(
    ("number", "reason", "words"),
    [
        (2, "tests_did_not_finish", "test_floods"),
        (3, "too_large", "changed files hold more than 32 MB"),
        (4, "too_large", "changed files hold more than 32 MB"),
        (5, "too_large", "changed files hold more than 32 MB"),
        (6, "too_large", "more than 20,000 files"),
        (7, "too_large", "base tree holds more than 1024 MB"),
        (8, "too_large", "base tree has more than 200,000 files"),
        (9, "tests_did_not_finish", "more than 200000 tests"),
    ],
)
def test_past_a_limit_a_pr_is_rejected_by_name(mined, number, reason, words):
    assert mined.reasons[number] == reason
    assert words in mined.detail(number)


def test_the_others_are_mined(mined):
    assert list(mined.tasks) == [1]


def test_memory_and_logs_stay_small(mined):
    work = mined.folder / "results/work"
    assert max(read_json(path)["peak_mb"] for path in work.rglob(f"*{SUFFIX}")) < MEMORY >> 20
    assert max(path.stat().st_size for path in work.glob("*/*/*.log")) < 8 << 20
