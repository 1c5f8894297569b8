"""Resolving against a mirror that says nothing about caching."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from mergemine.bootstrap.workshop import Workshop
from mergemine.ecosystems.python.locking import _resolve
from mergemine.sandbox import choose
from mergemine.sandbox.failures import BuildFailure
from parsers.seeded import subject

pytestmark = pytest.mark.slow

RELEASES = {"1.0": "2024-01-10", "2.0": "2024-02-10"}


class Index(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        files = [
            {
                "filename": (name := f"thing-{version}-py3-none-any.whl"),
                "url": f"/{name}",
                "hashes": {"sha256": version[0] * 64},
                "upload-time": f"{day}T00:00:00Z",
                "core-metadata": True,
            }
            for version, day in RELEASES.items()
        ]
        body = json.dumps({"meta": {"api-version": "1.1"}, "name": "thing", "files": files})
        if self.path.endswith(".metadata"):
            body = f"Metadata-Version: 2.1\nName: thing\nVersion: {self.path.split('-')[1]}\n"
        self.send_response(200)
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture
def resolve(tmp_path):
    pull = subject({"a.py": ""}, source=["a.py"])
    pull.workshop = Workshop(choose("local"), "unused", tmp_path)
    toolchain = pull.workshop.conda(["python=3.12"])
    return lambda day: _resolve(pull, toolchain, ["thing"], day, [])[0]


def test_each_day_gets_its_own_release_from_one_look_at_the_index(resolve, monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # A path of its own, since the cache outlives the test.
        path = f"/{tmp_path.stat().st_mtime_ns}"
        monkeypatch.setenv("UV_INDEX_URL", f"http://me:secret@127.0.0.1:{server.server_port}{path}")
        locks = [resolve(day) for day in ("2024-02-01", "2024-03-01", "2024-01-20")]
        server.shutdown()
    assert [lock.split()[0] for lock in locks] == ["thing==1.0", "thing==2.0", "thing==1.0"]
    assert [login for asked, login in server.asked if asked == f"{path}/thing/"] == ["Basic bWU6c2VjcmV0"]


def test_a_mistyped_index_is_named_as_the_cause(resolve, monkeypatch):
    monkeypatch.setenv("UV_INDEX_URL", "http://127.0.0.1:999999/simple")
    with pytest.raises(BuildFailure, match="invalid port"):
        resolve("2024-02-01")
