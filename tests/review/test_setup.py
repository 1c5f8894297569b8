"""Agents, images and corpora that are checked before any review."""

import io
import json
import os
import tarfile
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import docker
import pytest
from mergemine.errors import BadInput, MachineFault
from mergemine.review.agents import Agent, load_agents
from mergemine.review.prepare import prepare
from mergemine.review.records import read_corpus
from mergemine.review.runner import images
from review.scripted import Bench, scripted
from support import mine

IMAGE = f"ghcr.io/acme/deep/reviewer@sha256:{'0' * 64}"
MANIFEST = {"name": "acme", "display_name": "Acme", "image": IMAGE, "contacts": ["a"], "egress": ["a.test"]}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")


def from_manifest(**changes):
    Path("acme.json").write_text(
        json.dumps(MANIFEST | changes, indent=1), encoding="utf-8-sig", newline="\r\n"
    )
    return load_agents(["acme.json"])[0]


def test_a_manifest_gives_its_image_its_hosts_and_fifteen_minutes():
    agent = from_manifest(model_api_url="https://api.model.test/v1")
    assert (agent.image, agent.hosts, agent.pr_timeout_seconds) == (IMAGE, {"a.test", "api.model.test"}, 900)
    assert from_manifest(pr_timeout_seconds=2400).pr_timeout_seconds == 2400


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"egres": []}, "egres: unknown key"),
        ({"name": "../up"}, "name"),
        ({"image": "ghcr.io/acme/reviewer:latest"}, "image"),
        ({"egress": []}, "model_api_url"),
        *(({"egress": [host]}, "egress") for host in ("*.a.test", "a.test:443", "127.0.0.1", "localhost")),
        ({"model_api_url": "http://a.test/v1"}, "model_api_url"),
        ({"pr_timeout_seconds": 5}, "pr_timeout_seconds"),
        ({"configuration": [{"key": "a-b", "value": ""}, {"key": "A_B", "value": ""}]}, "same RB_CONFIG_"),
        ({"secrets": {"files": ["/root/.ssh/id_rsa"]}}, "Name yours for it in `secret_files`"),
    ],
)
def test_a_bad_manifest_is_refused(changes, problem):
    with pytest.raises(BadInput, match=problem):
        from_manifest(**changes)


def test_short_forms():
    image, command = load_agents(["lab/My-Reviewer:dev", {"name": "own", "command": ["sh", "my script"]}])
    assert (image.name, image.image, command.command) == (
        "my-reviewer-dev",
        "lab/My-Reviewer:dev",
        "sh 'my script'",
    )


@pytest.mark.parametrize(
    ("entries", "problem"),
    [
        ([], "No reviewer"),
        (["gone.json"], "Cannot read the agent manifest gone.json"),
        (["a:1", "lab/a:1"], "Two of `review_agents` are called a-1"),
        ([{"name": "own"}], "one of manifest, image and command"),
        ([{"command": "true"}], "name: Field required"),
        ([{"image": "a:1", "model_api_url": "http://localhost:8000"}], "review_hosts"),
        ([{"image": "a:1", "secret_files": {"/work/pr/key": "key"}}], "outside the three mounts"),
    ],
)
def test_a_bad_entry_is_refused(entries, problem):
    with pytest.raises(BadInput, match=problem):
        load_agents(entries)


def test_a_bad_corpus_is_refused(tmp_path):
    entry = Bench(tmp_path).entries[0]
    for text, problem in [
        ("[{", "not valid JSON"),
        ("{}", "valid list"),
        (json.dumps([entry, entry]), "twice"),
        (json.dumps([entry | {"head": "--output=x"}]), r"\[0\].head"),
    ]:
        Path("corpus.json").write_text(text)
        with pytest.raises(BadInput, match=problem):
            read_corpus(Path("corpus.json"))


def test_what_is_missing_is_named_before_any_work(tmp_path):
    bench = Bench(tmp_path)
    settings = {"review_corpus": "corpus.json", "review_limit": None, "review_golden": None}
    with pytest.raises(BadInput, match="declares the secret NO_SUCH_KEY"):
        prepare(settings | {"agents": [scripted("looks", secrets={"env": ["NO_SUCH_KEY"]})]})
    (tmp_path / f"golden/{bench.key(1)}.json").unlink()
    with pytest.raises(BadInput, match="Cannot read the golden file"):
        prepare(settings)
    bench.write_corpus([])
    with pytest.raises(BadInput, match="lists no pull request"):
        prepare(settings)


@pytest.mark.slow
def test_the_command_says_what_is_wrong(tmp_path):
    assert "No reviewer was named" in mine(tmp_path, None, "review", status=2).output
    options = ["review", "--config", "review_agents=a:1", "review_corpus=gone.json"]
    assert "Cannot read the corpus gone.json" in mine(tmp_path, None, *options, status=1).output


@pytest.mark.docker
def test_a_local_image_is_never_pulled():
    with pytest.raises(BadInput, match="Docker has no image"):
        images.pin_image(Agent(name="gone", image="mergemine-test-absent:1"))


@pytest.mark.docker
@pytest.mark.parametrize(
    ("architecture", "command", "problem"),
    [
        ("amd64", None, "ENTRYPOINT or a CMD"),
        ("arm64", ["/agent"], "--platform linux/amd64"),
        ("amd64", ["/agent"], None),
    ],
)
def test_an_image_must_be_able_to_start(architecture, command, problem):
    name, buffer = f"mergemine-test-{os.urandom(4).hex()}:1", io.BytesIO()
    config = {
        "os": "linux",
        "architecture": architecture,
        "rootfs": {"type": "layers"},
        "config": {"Cmd": command},
    }
    Path("config.json").write_text(json.dumps(config))
    Path("manifest.json").write_text(
        json.dumps([{"Config": "config.json", "RepoTags": [name], "Layers": []}])
    )
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.add("config.json")
        archive.add("manifest.json")
    client = docker.from_env()
    client.images.load(buffer.getvalue())
    try:
        with pytest.raises(BadInput, match=problem) if problem else nullcontext():
            images.pin_image(Agent(name="bad", image=name))
    finally:
        client.images.remove(name)


def test_a_private_image_is_pulled_with_its_token(monkeypatch):
    """There is no registry to pull from, so this stands in for the daemon."""
    asked = []

    def pull(image, **options):
        asked.append((image, options["platform"], options["auth_config"]["password"]))
        return [{"error": "denied for pull-token"}]

    monkeypatch.setenv("GHCR_PULL_TOKEN", "pull-token")
    api = SimpleNamespace(pull=pull, inspect_image=lambda _: None)
    monkeypatch.setattr(images, "DockerSandbox", lambda: SimpleNamespace(api=api))
    with pytest.raises(MachineFault, match=r"denied for \[hidden\]"):
        images.pin_image(from_manifest(image_visibility="private"))
    assert asked == [(IMAGE, "linux/amd64", "pull-token")]
