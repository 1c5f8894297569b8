"""Generated Go modules, and a module proxy on loopback that serves them."""

import base64
import hashlib
import json
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Module:
    name: str
    version: str
    code: str
    day: str = "2020-01-01"

    @property
    def path(self):
        return f"modules.test/{self.name}"

    @property
    def files(self):
        return {"go.mod": f"module {self.path}\n", "code.go": f"package {self.name}\n\n{self.code}\n"}

    @property
    def packed(self):
        return {f"{self.path}@{self.version}/{name}": text for name, text in self.files.items()}

    @property
    def require(self):
        return f"require {self.path} {self.version}\n"

    @property
    def sums(self):
        manifest = _hash({"go.mod": self.files["go.mod"]})
        return (
            f"{self.path} {self.version} {_hash(self.packed)}\n{self.path} {self.version}/go.mod {manifest}\n"
        )

    def vendored(self, folder):
        listing = f"# {self.path} {self.version}\n## explicit\n{self.path}\n"
        return {
            f"{folder}/vendor/modules.txt": listing,
            f"{folder}/vendor/{self.path}/code_{self.version[-1]}.go": self.files["code.go"],
        }


def _hash(files):
    listing = "".join(
        f"{hashlib.sha256(files[name].encode()).hexdigest()}  {name}\n" for name in sorted(files)
    )
    return f"h1:{base64.b64encode(hashlib.sha256(listing.encode()).digest()).decode()}"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, modules):
    """Gives the variables that send Go there."""
    for module in modules:
        versions = folder / module.path / "@v"
        versions.mkdir(parents=True, exist_ok=True)
        with (versions / "list").open("a") as listing:
            listing.write(f"{module.version}\n")
        about = {"Version": module.version, "Time": f"{module.day}T00:00:00Z"}
        (versions / f"{module.version}.info").write_text(json.dumps(about))
        (versions / f"{module.version}.mod").write_text(module.files["go.mod"])
        with zipfile.ZipFile(versions / f"{module.version}.zip", "w") as archive:
            for name, text in module.packed.items():
                archive.writestr(name, text)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {"GOPROXY": f"http://127.0.0.1:{server.server_port}", "GOSUMDB": "off"}
        finally:
            server.shutdown()
