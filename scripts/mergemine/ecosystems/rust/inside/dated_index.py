"""Writes a `Cargo.lock` as of a day: `python dated_index.py JOB.json`, in a workspace's folder.

Cargo takes the newest release and never a yanked one. So it is shown the index as it stood, on loopback.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

MOST_RELAXED = 30
_WANTING = re.compile(r"(?:select a version for(?: the requirement)?|package named|package name:) `([\w-]+)")


class Index(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, job: dict[str, Any]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.job = job
        # Crates of which nothing fits: their yanked and slightly later releases are shown too.
        self.relaxed: set[str] = set()
        self.faults: list[str] = []

    def shown(self, release: dict[str, Any]) -> bool:
        job, name = self.job, release["name"]
        day = job["own_day"] if name in job["own"] else job["last_day" if name in self.relaxed else "day"]
        needs = re.match(r"1\.(\d+)", release.get("rust_version") or "")
        builds = not needs or int(needs[1]) <= job["minor"]
        usable = name in self.relaxed or (builds and not release.get("yanked"))
        return usable and (release.get("pubtime") or "") < day


class Handler(BaseHTTPRequestHandler):
    server: Index

    def do_GET(self) -> None:
        try:
            body = download(self.path)
            if body and self.path != "/config.json":
                releases = filter(self.server.shown, map(json.loads, filter(None, body.splitlines())))
                body = "".join(json.dumps({**r, "yanked": False}) + "\n" for r in releases).encode()
        except (OSError, ValueError) as error:
            self.server.faults.append(f"error sending request for {self.path}: {error}")
            body = b""
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


@cache
def upstream() -> str:
    """The host's mirror, or else the address in cargo's own program."""
    if mirror := os.environ.get("CARGO_MIRROR"):
        return mirror.removeprefix("sparse+").rstrip("/")
    program = Path(shutil.which("cargo") or "").read_bytes()
    return str(re.findall(rb"sparse\+(https://[a-z.]+)/", program)[0].decode())


@cache
def download(path: str) -> bytes:
    try:
        with urllib.request.urlopen(upstream() + path, timeout=180) as response:
            return bytes(response.read())
    except urllib.error.HTTPError as error:
        if error.code in (403, 404, 410, 451):
            return b""
        raise


def main() -> None:
    if proxy := os.environ.get("CARGO_HTTP_PROXY"):
        os.environ["https_proxy"] = proxy
    index = Index(json.loads(Path(sys.argv[1]).read_bytes()))
    threading.Thread(target=index.serve_forever, daemon=True).start()
    command = ["cargo", "generate-lockfile", "--config", 'source.crates-io.replace-with="dated"']
    command += ["--config", f'source.dated.registry="sparse+http://127.0.0.1:{index.server_port}/"']
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    for _ in range(MOST_RELAXED):
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"no_proxy": direct})
        wanting = set(_WANTING.findall(done.stderr)) - index.relaxed
        if index.faults or not done.returncode or not wanting:
            break
        index.relaxed |= wanting
    # A crate that could not be read would pass for one that does not exist.
    print(*index.faults[:3] or [done.stderr], file=sys.stderr)
    sys.exit(1 if index.faults else done.returncode)


if __name__ == "__main__":
    main()
