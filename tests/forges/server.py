"""What the two stand-in forges share: HTTP on loopback, git's smart protocol, and scripted failures."""

import base64
import json
import os
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

TOKEN = "t0ken-of-the-stand-in-forge"


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes


class Server:
    """A reply is a status, a body and headers. A status of 0 drops the connection."""

    kind = ""

    def __init__(self, projects=None):
        self.projects = projects or {}
        # Former names of projects.
        self.renamed = {}
        # Hosts that git is sent on to, by project.
        self.moved = {}
        self.requests, self.git_requests = [], []
        # Given each API request, it may return a reply in place of the usual one.
        self.interfere = lambda request: None
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.forge = self
        self.host = f"127.0.0.1:{self._http.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    @property
    def environment(self):
        """What a user of gh or glab has set for this host."""
        if self.kind == "github":
            return {"GH_HOST": self.host, "GH_ENTERPRISE_TOKEN": TOKEN}
        return {"GITLAB_HOST": self.url, "GITLAB_TOKEN": TOKEN}

    def fail(self, *replies, after=0):
        """After so many more requests, these replies come, one to a request."""
        first = len(self.requests) + after + 1
        self.interfere = lambda _: dict(enumerate(replies, first)).get(len(self.requests))

    def answer(self, request):
        if not request.target.startswith("/api/"):
            self.git_requests.append(request)
            return self._git(request)
        self.requests.append(request)
        return self.interfere(request) or self.api(request)

    def api(self, request):
        return 404, "No API is here.", {}

    def _git(self, request):
        url = urlsplit(request.target)
        name, _, rest = url.path[1:].removesuffix("/refs").replace("/info", "/git-info").partition("/git-")
        name = name.removesuffix(".git")
        project = self.projects.get(name)
        if name in self.renamed:
            return 301, "", {"Location": request.target.replace(name, self.renamed[name])}
        login = base64.b64decode(request.headers.get("Authorization", "Basic ").split(" ")[1])
        if (not project or project.private) and not login.endswith(f":{TOKEN}".encode()):
            return 401, "", {"WWW-Authenticate": 'Basic realm="forge"'}
        if name in self.moved:
            return 301, "", {"Location": self.moved[name] + request.target}
        if not project:
            return 404, "Repository not found.", {}
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(project.repo.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": "/.git/info/refs" if rest == "info" else f"/.git/git-{rest}",
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=request.body, capture_output=True, env=variables)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return 200, body, dict(line.split(": ", 1) for line in head.decode().split("\r\n"))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body, headers = self.server.forge.answer(Request(self.command, self.path, self.headers, body))
        if not status:
            return
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        body = body.encode() if isinstance(body, str) else body
        self.send_response_only(status)
        for name, value in ({"Date": self.date_time_string(), "Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET
