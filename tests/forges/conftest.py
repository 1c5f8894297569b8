"""A stand-in forge with a reader on it, for the tests that need no workflow."""

import os
import time

import pytest
from forges.github import GitHub
from forges.gitlab import GitLab
from forges.reading import NAME, Reading
from support.command import environment


@pytest.fixture
def no_tokens(monkeypatch, tmp_path):
    for name in os.environ.keys() - environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("GH_CONFIG_DIR", str(tmp_path / "gh"))


@pytest.fixture
def waits(monkeypatch):
    """The client's pauses, in whole seconds. They take no time."""
    found, start = [], time.time()
    monkeypatch.setattr("mergemine.forges.client.sleep", lambda seconds: found.append(round(seconds)))
    monkeypatch.setattr("mergemine.forges.client.now", lambda: start)
    return found


@pytest.fixture
def serve(no_tokens, waits, monkeypatch, tmp_path):
    servers = []

    def start(kind, project):
        servers.append(server := {"github": GitHub, "gitlab": GitLab}[kind]({NAME: project}).__enter__())
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        return Reading(server, project, tmp_path / "cache")

    yield start
    for server in servers:
        server.__exit__()
