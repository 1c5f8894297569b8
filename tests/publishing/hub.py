"""As much of the Hugging Face Hub's HTTP API as its client needs, on loopback."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_test"


class Hub:
    """Use it in `with`. `datasets` has each one's `private` and `files`, by name."""

    def __init__(self, home):
        self.datasets = {}
        self.requests = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.hub = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.env = {
            "HF_ENDPOINT": self.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_ETAG_TIMEOUT": "60",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, path, body):
        """The status, the body and any headers."""
        if path == "/api/validate-yaml":
            return 200, {}
        if path == "/api/repos/create":
            return self._create(json.loads(body))
        match = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path)
        if not match or match[1] not in self.datasets:
            return 404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
        name, action, file = match.groups()
        files = self.datasets[name]["files"]
        if action == "preupload":
            asked = json.loads(body)["files"]
            return 200, {"files": [{**f, "uploadMode": "regular", "shouldIgnore": False} for f in asked]}
        if action == "commit":
            for step in map(json.loads, body.splitlines()):
                if step["key"] == "file":
                    files[step["value"]["path"]] = base64.b64decode(step["value"]["content"])
                elif step["key"] == "deletedFile":
                    del files[step["value"]["path"]]
        commit = _oid(repr(sorted(files.items())).encode())
        if action == "commit":
            return 200, {"commitUrl": f"{self.url}/datasets/{name}/commit/{commit}", "commitOid": commit}
        if action == "tree":
            return 200, [
                {"type": "file", "path": p, "size": len(d), "oid": _oid(d)} for p, d in files.items()
            ]
        if action == "resolve" and file not in files:
            return 404, {"error": "Entry not found"}, {"X-Error-Code": "EntryNotFound"}
        if action == "resolve":
            return 200, files[file], {"X-Repo-Commit": commit, "ETag": f'"{_oid(files[file])}"'}
        siblings = [{"rfilename": path} for path in files]
        return 200, {
            "id": name,
            "sha": commit,
            "private": self.datasets[name]["private"],
            "siblings": siblings,
        }

    def _create(self, asked):
        name = f"{asked['organization']}/{asked['name']}"
        url = {"url": f"{self.url}/datasets/{name}"}
        if name in self.datasets:
            return 409, {"error": "You already created this dataset repo", **url}
        private = asked.get("private", asked.get("visibility") == "private")
        self.datasets[name] = {"private": private, "files": {}}
        return 200, url


def _oid(content):
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        hub, path = self.server.hub, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(f"{self.command} {path}")
        allowed = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        status, reply, *headers = hub.answer(path, body) if allowed else (401, {"error": "Invalid token"})
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        kind = "application/octet-stream" if isinstance(reply, bytes) else "application/json"
        for name, value in {"Content-Length": len(data), "Content-Type": kind, **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    do_GET = do_HEAD = do_POST = serve

    def log_message(self, *_):
        pass
