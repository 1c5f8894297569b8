"""The reviewer's commands, and its image under our own runner."""

import json
import os
import subprocess

import pytest
from mergemine.review.agents import load_agents
from reviewer.scripts import BUG, branch, careful
from support import mine
from support.command import MERGEMINE, environment
from support.model import KEY, ModelServer

DIGEST = "sha256:" + "ab" * 32
ENTRY = ["--contact", "@Octo", "--model", "gpt-5.5", "--endpoint", "https://models.test/v1"]


def mergemine(folder, *arguments):
    done = subprocess.run(
        [MERGEMINE, *arguments], cwd=folder, env=environment(), capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    return done


def test_the_manifest(tmp_path):
    mergemine(tmp_path, "review-manifest", f"ghcr.io/me/ours:1@{DIGEST}", *ENTRY, "--effort", "high")
    assert json.loads((path := tmp_path / "agents/mergemine.json").read_text()) == {
        "name": "mergemine",
        "display_name": "mergemine",
        "image": f"ghcr.io/me/ours@{DIGEST}",
        "configuration": [{"key": "model", "value": "gpt-5.5"}, {"key": "effort", "value": "high"}],
        "secrets": {"env": ["OPENAI_API_KEY"]},
        "model_api_url": "https://models.test/v1",
        "contacts": ["octo"],
    }
    assert load_agents([str(path)])[0].hosts == {"models.test"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["review-manifest", f"other.test/me/ours@{DIGEST}", *ENTRY], "at image"),
        (["review-manifest", f"ghcr.io/me/ours@{DIGEST}", *ENTRY, "--name", "../x"], "at name"),
        pytest.param(["review-manifest", "ghcr.io/me/ours:1", *ENTRY], "Push it", marks=pytest.mark.docker),
        (["review-agent"], "No model was named"),
        (["review-agent", "--model", "m", "--max-seconds", "soon"], "max-seconds"),
    ],
)
def test_bad_input(tmp_path, arguments, words):
    done = mergemine(tmp_path, *arguments)
    assert done.returncode == 1 and words in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.fixture
def image(tmp_path):
    tag = f"mergemine-test-reviewer-{os.urandom(4).hex()}"
    done = mergemine(tmp_path, "review-image", tag, "--base-image", os.environ["MERGEMINE_TEST_BASE_IMAGE"])
    assert done.returncode == 0, done.stdout + done.stderr
    yield tag
    subprocess.run(["docker", "rmi", "--no-prune", tag], capture_output=True)


@pytest.mark.slow
@pytest.mark.docker
@pytest.mark.extended
def test_the_image_under_our_runner(tmp_path, image):
    """The container has no network, so its requests must have gone through the proxy."""
    repo = branch(tmp_path / "calc")
    pull = {"repo": str(repo), "pr_number": 7, "base": repo.base, "head": repo.head, "nwo": "acme/calc"}
    (tmp_path / "corpus.json").write_text(json.dumps([pull]))
    agent = {
        "name": "ours",
        "image": image,
        "configuration": {"model": "gpt-4o", "effort": "low"},
        "secrets": {"env": ["OPENAI_API_KEY"]},
        "model_api_url": "http://model.internal:443/v1",
    }
    with ModelServer(careful) as server:
        hosts = {"model.internal": server.url.split("/")[2]}
        settings = {"review_corpus": "corpus.json", "review_agents": [agent], "review_hosts": hosts}
        result = mine(tmp_path, repo, "review", env={"OPENAI_API_KEY": KEY}, review_attempts=1, **settings)
    (written,) = tmp_path.glob("results/review/findings/**/*.json")
    assert json.loads(written.read_text())["findings"] == [{**BUG, "producer": "ours"}]
    assert "refused" not in result.output.lower() and "never" not in result.output.lower()
