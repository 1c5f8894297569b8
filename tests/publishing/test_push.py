"""A push, with a daemon that the tests with real Docker do not have."""

from unittest.mock import Mock

from mergemine.publish import images


def test_a_push_from_containerds_store_gives_its_digest(monkeypatch):
    digest, sandbox = f"sha256:{'a' * 64}", Mock()
    sandbox.api.push.return_value = [{"status": "Pushed"}, {"status": f"t-1: digest: {digest} size: 856"}]
    monkeypatch.setattr(images, "DockerSandbox", lambda: sandbox)
    assert images.push("local:t-1", "r.example/me") == f"r.example/me:t-1@{digest}"
