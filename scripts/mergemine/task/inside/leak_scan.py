"""Prints, as JSON, the places in this environment that hold the fix. It runs as the agent would."""

import io
import json
import os
import subprocess
from collections.abc import Iterator

HERE = os.path.dirname(__file__)
WORKSPACE, REPO = "/workspace", "/workspace/repo"
# Searched file by file. Elsewhere a copy of the project would keep its file names, so only those are read.
SEARCHED = [WORKSPACE, "/opt/deps", "/opt/cache", "/home"]
SEARCHED_BY_NAME = ["/opt/toolchain", "/opt/verifier", "/usr/lib", "/usr/local", "/usr/share"]
ZIPS = (".whl", ".zip", ".egg", ".jar", ".pyz")
TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".crate")
LARGEST_MEMBER = 64 << 20


def output(*command: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE).stdout


def read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(4 * LARGEST_MEMBER)
    except OSError:
        return b""


def ripgrep(roots: list[str], globs: list[str], *options: str, stdin: bytes = b"") -> list[str]:
    # With no folder to search, it would search the current one.
    if not (roots := list(filter(os.path.isdir, roots))):
        return []
    command = ["rg", "--no-config", "-uuu", "--text", "--null", "--no-messages", "--threads=1", *options]
    found = output(*command, *(f"--glob={g}" for g in globs), *roots, stdin=stdin)
    return sorted(map(os.fsdecode, found.split(b"\0")[:-1]))


class Scan:
    def __init__(self) -> None:
        job = json.loads(read(f"{HERE}/job.json"))
        self.lines = [text.encode() for text in job["lines"]]
        self.literals = [text.encode() for text in job["literals"]]
        self.files = job["files"]
        self.stems = {file["stem"] for file in self.files}
        self.finds: list[str] = []
        self.bytecode: dict[str, bytes] = {}

    def is_copy(self, name: str, data: bytes) -> bool:
        """Whether this is a version of a file that the fix changes, and not just a file with a like line."""
        parts = [part.partition(".")[0] for part in name.split("/") if part != "__pycache__"]
        for file in self.files:
            *folders, _ = (part for part in file["path"].split("/") if part not in ("src", "lib"))
            own = [*folders[-1:], file["stem"]]
            if parts[-len(own) :] == own and (folders or parts[-2:-1] in ([], ["site-packages"])):
                return True
            old = file["old_lines"]
            if len(old) >= 3 and 2 * sum(line.encode() in data for line in old) >= len(old):
                return True
        return False

    def look(self, name: str, data: bytes, *, own: bool, depth: int = 0) -> None:
        """`own` is for the task's own layer, where nothing is an unrelated package."""
        if name.endswith(ZIPS + TARS) and depth < 2:
            for member, content in self.members(name, data, everything=own):
                self.look(f"{name}/{member}", content, own=own, depth=depth + 1)
            return
        is_bytecode = name.endswith(".pyc") or data[2:4] == b"\r\n"
        has_line = any(line in data for line in self.lines)
        has_literal = b"\0" in data and any(text in data for text in self.literals)
        if (own and (has_line or (has_literal and is_bytecode))) or (
            (has_line or has_literal) and self.is_copy(name, data)
        ):
            self.finds.append(name)
        elif is_bytecode and (own or self.is_copy(name, data)):
            self.bytecode[name] = data

    def members(self, name: str, data: bytes, *, everything: bool) -> Iterator[tuple[str, bytes]]:
        import tarfile
        import zipfile

        def wanted(member: str, size: int) -> bool:
            stem = os.path.basename(member).partition(".")[0]
            return size < LARGEST_MEMBER and (everything or stem in self.stems)

        try:
            if name.endswith(ZIPS):
                archive = zipfile.ZipFile(io.BytesIO(data))
                for info in archive.infolist():
                    if wanted(info.filename, info.file_size):
                        yield info.filename, archive.read(info)
            else:
                with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                    for entry in tar:
                        if (
                            wanted(entry.name, entry.size)
                            and entry.isfile()
                            and (file := tar.extractfile(entry))
                        ):
                            yield entry.name, file.read()
        except (
            Exception
        ):  # A damaged or encrypted archive, such as a fixture, is unreadable to the agent too.
            return

    def git_objects(self, folder: str) -> None:
        git = ("git", f"--git-dir={folder}")
        unknown = set(output(*git, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split())
        if folder == f"{REPO}/.git":
            unknown -= set(
                output(*git, "rev-list", "--objects", "--no-object-names", "--max-parents=0", "HEAD").split()
            )
        if unknown:
            objects = output(*git, "cat-file", "--batch", stdin=b"\n".join(unknown) + b"\n")
            self.look(f"{folder}/objects", objects, own=folder.startswith(WORKSPACE))

    def run(self) -> list[str]:
        named = [f"{''.join(c if c.isalnum() or c in '_-' else '?' for c in stem)}.*" for stem in self.stems]
        packed = [f"*{ending}" for ending in ZIPS + TARS]
        paths = ripgrep([WORKSPACE], ["*.pyc", "HEAD", *packed], "--files")
        paths += ripgrep(SEARCHED[1:], ["HEAD", *packed, *(f"{name}pyc" for name in named)], "--files")
        # Maven bundles libraries that are projects in their own right.
        paths += ripgrep(["/opt/toolchain/opt"], ["*.jar"], "--files")
        if marks := b"\n".join(self.lines + self.literals):
            search = ("--files-with-matches", "--fixed-strings", "--file=-")
            paths += ripgrep(SEARCHED, [], *search, stdin=marks)
            paths += ripgrep(SEARCHED_BY_NAME, named, *search, stdin=marks)
        tracked = set(map(os.fsdecode, output("git", "-C", REPO, "ls-files", "-z").split(b"\0")))
        for path in dict.fromkeys(paths):
            if path.endswith("/HEAD") and os.path.isdir(f"{path[:-5]}/objects"):
                self.git_objects(path[:-5])
            elif not is_compiled_from_neighbour(path):
                # The base's own archives are fixtures or vendored packages.
                own = path.startswith(WORKSPACE) and not (
                    path.endswith(ZIPS + TARS) and path[len(REPO) + 1 :] in tracked
                )
                self.look(path, read(path), own=own)
        return self.finds + self.compiled_fixes()

    def compiled_fixes(self) -> list[str]:
        if not self.bytecode or not os.path.isdir(f"{HERE}/python"):
            return []
        request = json.dumps({name: data.hex() for name, data in self.bytecode.items()}).encode()
        finds: list[str] = json.loads(
            output("python", "-I", "-S", f"{HERE}/leak_bytecode.py", stdin=request) or "[]"
        )
        return finds


def is_compiled_from_neighbour(path: str) -> bool:
    """Python would use such bytecode in place of its source, so the no-change run speaks for it."""
    folder, name = os.path.split(path)
    source = f"{os.path.dirname(folder)}/{name.partition('.')[0]}.py"
    if not (path.endswith(".pyc") and folder.endswith("/__pycache__") and os.path.isfile(source)):
        return False
    status = os.stat(source)
    return (
        int(status.st_mtime).to_bytes(4, "little") + status.st_size.to_bytes(4, "little") in read(path)[:16]
    )


if __name__ == "__main__":
    print(json.dumps(Scan().run()))
