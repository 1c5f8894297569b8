"""A repository with its corpus, scripted agents, and servers for them to call."""

import io
import json
import os
import re
import shutil
import ssl
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import docker
import pytest
from support import Repo, mine

SCRIPT = Path(__file__).with_name("agent.sh")
KINDS = [pytest.param("image", marks=pytest.mark.docker), "command"]
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 12345\n"


def known(file, start, end, tp_fp="tp", severity="high", category="correctness", message="It subtracts."):
    place = {"file": file, "start_line": start, "end_line": end}
    return {**place, "message": message, "tp_fp": tp_fp, "severity": severity, "category": category}


class Bench:
    """Each PR branches off, and its base has moved on since."""

    def __init__(self, folder, prs=1):
        self.folder, self.entries = folder, []
        start = {"calc.py": "def add(a, b):\n    return a + b\n", "big.bin": POINTER}
        self.repo = repo = Repo(folder / "calc", {**start, ".gitattributes": "*.bin filter=lfs -text\n"})
        for number in range(1, prs + 1):
            repo.git("checkout", "--quiet", "-b", f"pr-{number}")
            head = repo.commit(
                f"Change {number}", {"calc.py": f"def add(a, b):\n    return a - b - {number}\n"}
            )
            repo.git("checkout", "--quiet", "main")
            base = repo.commit(f"Move on {number}", {"moved.txt": f"{number}\n"})
            pr = {"repo": "https://forge.test/acme/calc", "pr_number": number, "base": base, "head": head}
            self.entries.append(
                {**pr, "nwo": "acme/calc", "title": "Ça va $(id)", "body": None, "language": "C"}
            )
            golden = {"pr_key": self.key(number), "pr": pr, "findings": [known("calc.py", 2, 2)]}
            (folder / "golden").mkdir(exist_ok=True)
            (folder / f"golden/{self.key(number)}.json").write_text(json.dumps(golden))
        self.later = repo.commit("The later fix", {"calc.py": "fixed = True\n"})
        self.write_corpus(self.entries)

    def key(self, number):
        return f"acme_calc_{number}-{self.entries[number - 1]['head'][:8]}"

    def write_corpus(self, entries):
        (self.folder / "corpus.json").write_text(json.dumps(entries))

    def review(self, agents, *arguments, **settings):
        settings = {"review_corpus": "corpus.json", "review_agents": agents, **settings}
        # Nothing may be fetched.
        settings["env"] = {"GIT_ALLOW_PROTOCOL": "file", **settings.get("env", {})}
        return mine(self.folder, self.repo, "review", *arguments, **settings)

    @property
    def scores(self):
        return json.loads((self.folder / "results/review/scores.json").read_text())

    def agent(self, name):
        return next(agent for agent in self.scores["agents"] if agent["name"] == name)

    def logs(self, name):
        return sorted(self.folder.glob(f"results/work/review/runs/{name}/*/*/attempt-*.log"))

    def seen(self, name, pr=1, attempt=1, round_=1):
        log = (
            self.folder
            / f"results/work/review/runs/{name}/round-{round_}/{self.key(pr)}/attempt-{attempt}.log"
        )
        return {name: value.strip() for name, value in re.findall(r"(?m)^(\w+)=(.*)$", log.read_text())}


def scripted(does, image=None, **fields):
    how = {"image": image} if image else {"command": str(SCRIPT)}
    return {"name": does, **how, **fields, "configuration": {"does": does, **fields.get("configuration", {})}}


@contextmanager
def agent_image(*changes):
    """The base image with the script, and this machine's git and curl: both are Debian 12."""
    programs = [shutil.which(name, path="/usr/bin") for name in ("git", "curl")]
    libraries = re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", *programs], text=True))
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", dereference=True) as archive:
        archive.add(SCRIPT, "agent")
        for path in {*programs, *libraries}:
            archive.add(path, f"usr/local/{'bin' if path in programs else 'lib'}/{Path(path).name}")
    client = docker.from_env(timeout=600)
    container = client.containers.create(os.environ["MERGEMINE_TEST_BASE_IMAGE"], ["true"])
    name = f"mergemine-test-agent-{os.urandom(4).hex()}"
    try:
        container.put_archive("/", buffer.getvalue())
        usual = ['ENTRYPOINT ["/agent"]', "CMD []", "USER 4242", "ENV LD_LIBRARY_PATH=/usr/local/lib"]
        container.commit(name, changes=[*usual, *changes])
    finally:
        container.remove(force=True)
    try:
        yield name
    finally:
        client.images.remove(name, force=True)


@contextmanager
def https_server(folder, answer):
    """On loopback. `connections` counts those that arrived."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Length: {len(answer)}\r\n\r\n{answer}".encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        connections = 0

        def get_request(self):
            self.connections += 1
            return super().get_request()

    pem = folder / f"{answer}.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", pem]
    subprocess.run(["openssl", "req", "-x509", *key, "-subj", "/CN=test", "-out", pem], capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with Server(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
