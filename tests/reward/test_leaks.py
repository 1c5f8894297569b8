"""The gate's search for the fix in all that an agent can read."""

import base64
import io
import zipfile

import pytest
from mergemine.errors import Rejection
from mergemine.files import read_folder
from mergemine.sandbox import choose
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.verifier.launch import Launch
from reward.submissions import BASE, FIX, GOLD, START
from support import Repo, mine
from support.leaks import check_no_leak

pytestmark = pytest.mark.slow


def unpacked(content):
    return f"echo {base64.b64encode(content).decode()} | base64 -d"


def wheel(member):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, GOLD)
    return buffer.getvalue()


FIXED = unpacked(GOLD.encode())
COMPILE = "python -c 'import py_compile, sys; py_compile.compile(*sys.argv[1:])'"


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaks")
    clean, leaky = (Repo(folder / name, START) for name in ("clean", "leaky"))
    for repo in (clean, leaky):
        repo.git("tag", "v1.0")
        repo.squash(1, FIX)
        repo.git("tag", "v1.1")
        repo.commit("Later", {"later.txt": "from the future"})
    install = f"pip install -e .; {FIXED} >/workspace/venv/notes.txt"
    return mine(folder / "run", [clean, leaky], recipes={"local__leaky": {"install": install}})


@pytest.fixture(scope="module")
def environment(mined):
    return read_folder(mined.tasks[1] / "environment")


def scan(environment, part, plant):
    """Scans an environment whose `part` layer ran `plant` as it was built."""
    script = f"{part}/setup.sh"
    planted = {**environment, script: environment[script] + f"\n{plant}\n".encode()}
    source = FileVersions("src/calc/__init__.py", BASE.encode(), GOLD.encode())
    sandbox = choose("local")
    try:
        check_no_leak(Evidence([source], [], [], [], environment["project/base.tar"]), sandbox.open(planted))
    finally:
        sandbox.discard(planted)


def test_the_gate_rejects_a_task_that_leaks(mined):
    assert [task["repo"] for task in mined.manifest["tasks"]] == ["local/clean"]
    assert mined.reasons == {1: "leak"}
    assert "/workspace/venv/notes.txt" in mined.detail(1)


@pytest.mark.parametrize(
    ("part", "plant", "place"),
    [
        ("project", f"{FIXED} >/tmp/x.py; {COMPILE} /tmp/x.py src/calc/__pycache__/old.pyc", "old.pyc"),
        ("project", f"{FIXED} | git hash-object -w --stdin", ".git/objects"),
        ("project", f"{unpacked(wheel('calc/__init__.py'))} >/workspace/calc-1.1-py3-none-any.whl", ".whl"),
        (
            "dependencies",
            f"{unpacked(wheel('calc/__init__.py'))} >/tmp/calc.whl\n"
            "python -m zipfile -e /tmp/calc.whl /opt/deps/lib/python3*/site-packages",
            "site-packages/calc/__init__.py",
        ),
    ],
    ids=["bytecode", "unreachable git object", "wheel", "installed wheel"],
)
def test_a_planted_fix_is_found(environment, part, plant, place):
    with pytest.raises(Rejection, match=place):
        scan(environment, part, plant)


def test_a_like_line_in_an_unrelated_package_is_no_leak(environment):
    scan(environment, "dependencies", f"mkdir /opt/deps/other; {FIXED} | head -2 >/opt/deps/other/stats.py")


def test_the_agents_repository_holds_the_base_alone(environment):
    script = """cd /workspace/repo
id -un; git log --all --format=%s; git remote; git for-each-ref --format='%(refname)'; git reflog --all
git fsck --unreachable --no-progress; git status --short; ls later.txt 2>/dev/null || true"""
    outcome = choose("local").open(environment)(Launch(script, 60))
    assert outcome.stdout.split() == [b"agent", b"Base", b"refs/heads/main", b"refs/tags/v1.0"]
