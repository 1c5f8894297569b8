"""The Docker sandbox gives what bubblewrap gives, and cleans up after itself."""

import os
import signal
import subprocess
import time

import docker
import pytest
from mergemine.files import read_folder
from mergemine.sandbox import named
from mergemine.sandbox.docker import tag_of
from mergemine.sandbox.host import with_host_settings
from mergemine.verifier.launch import Launch
from reward.submissions import FIX, START
from support import Repo, for_harbor, grade, mine
from support.command import MERGEMINE

pytestmark = [pytest.mark.slow, pytest.mark.docker]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("docker") / "calc", START)
    repo.squash(1, FIX)
    return repo


@pytest.fixture(scope="module")
def mined(repo):
    return mine(repo.path.parent / "docker", repo, sandbox="docker", **for_harbor())


def test_both_sandboxes_make_the_same_task(repo, mined, tmp_path):
    assert "Sandbox: docker" in mined.output
    assert mine(tmp_path, repo, sandbox="local", **for_harbor()).digests == mined.digests != {}


def test_docker_grades(mined):
    gold = (mined.tasks[1] / "solution/patch.diff").read_bytes()
    assert [grade(mined.tasks[1], patch, "--sandbox=docker")["reward"] for patch in (gold, b"")] == [1.0, 0.0]


PROBE = """\
id -u; ls /sys/class/net; grep -E 'Cap(Prm|Eff|Amb)|NoNewPrivs' /proc/self/status
kill -0 1 2>/dev/null && echo signals-root
python -c 'import socket; print(socket.gethostbyname("localhost"), socket.gethostbyname("sandbox"))'
find /opt/deps /opt/toolchain /opt/tools /opt/verifier /etc -writable ! -type l 2>/dev/null || true
find /tmp /var/tmp ~ /workspace -mindepth 1 -maxdepth 1 | sort
"""


def test_an_install_leaves_tests_nothing_but_its_layer(mined, monkeypatch):
    secret = os.urandom(8).hex()
    monkeypatch.setenv("no_proxy", f"{secret},{os.environ.get('no_proxy', '')}")
    environment = read_folder(mined.tasks[1] / "environment")
    environment["dependencies/setup.sh"] += (
        b"touch /tmp/a /var/tmp/a ~/a /workspace/a; sleep 600 &>/dev/null &\n"
    )
    # So that no image of an earlier run can answer.
    environment["dependencies/nonce"] = os.urandom(8)
    box = named("docker")
    outcome = box.open(environment)(Launch(PROBE, 60))
    assert outcome.stdout.decode().split() == [
        *("1000", "lo", "CapPrm:", "0" * 16, "CapEff:", "0" * 16, "CapAmb:", "0" * 16, "NoNewPrivs:", "1"),
        *("127.0.0.1", "127.0.0.1"),
        *("/tmp/job", "/workspace/repo", "/workspace/venv"),
    ]
    for part in ("dependencies", "project"):
        assert secret not in str(box.api.inspect_image(tag_of(part, environment, part)))
    box.discard(environment)
    box.api.remove_image(tag_of("dependencies", environment, "dependencies"))


def test_an_install_has_ca_certificates_where_the_system_has_none(mined):
    launch = Launch(with_host_settings('grep -c "BEGIN CERT" "$SSL_CERT_FILE"', "/nowhere"), 60)
    assert int(named("local").open(read_folder(mined.tasks[1] / "environment"))(launch).stdout) > 50


def test_a_kill_leaves_no_container(repo, mined, tmp_path):
    mark = os.urandom(8).hex()
    hang = {"src/calc/__init__.py": f"import os; os.system('sleep 600; : {mark}')\n"}
    (tmp_path / "patch").write_bytes(repo.patch("HEAD^", hang))
    client = docker.from_env().api

    def is_ours(container):
        try:
            return mark in str(client.top(container))
        except docker.errors.APIError:
            return False

    with subprocess.Popen(
        [MERGEMINE, "grade", mined.tasks[1], tmp_path / "patch", "--sandbox=docker"]
    ) as run:
        while not (ours := list(filter(is_ours, client.containers(filters={"label": "mergemine=run"})))):
            assert run.poll() is None
            time.sleep(0.2)
        run.send_signal(signal.SIGKILL)
    for _ in range(600):
        if not (left := client.containers(all=True, filters={"id": ours[0]["Id"]})):
            break
        time.sleep(0.2)
    assert not left
