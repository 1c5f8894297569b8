"""The two steps with network: finding out which files a build needs, and downloading a lock's."""

import hashlib
import json
import re
import shutil
import sys
from pathlib import Path

from .javac import Job, run_jobs
from .maven import build_tools, mvn_online
from .modules import read_modules
from .places import OURS, REPO, REPOSITORY

_JOB, _SHARED = Path("/tmp/job"), Path("/opt/downloads")
_BOOKKEEPING = re.compile(r".*\.(sha1|md5|lastUpdated|part|lock|tmp)")
_EMPTY = """<project><modelVersion>4.0.0</modelVersion>
<groupId>none</groupId><artifactId>none</artifactId><version>0</version><packaging>pom</packaging></project>"""


def resolve(folder: str, *arguments: str) -> None:
    """Prints the lock for the POMs in the job folder: each file's hash and coordinates."""
    local, ours, descriptions = Path("/tmp/repository"), Path("/tmp/ours"), Path("/tmp/descriptions")
    build_tools(Path(__file__).parent, ours)
    shutil.copytree(_JOB / "tree", REPO)
    descriptions.mkdir()
    options = ["-Dmergemine.resolve", f"-Dmergemine.descriptions={descriptions}", "--fail-never"]
    mvn_online(REPO / folder, [*options, *arguments, "test"], local, ours)
    modules = read_modules(descriptions)
    if not modules:
        sys.exit("Maven could not read or plan any module.")
    own = {f"{module.name}:{module.version}" for module in modules}
    lines = []
    for path in sorted(path for path in local.rglob("*") if path.is_file()):
        *group, artifact, version, name = ["", "", *path.relative_to(local).parts]
        rest = re.fullmatch(rf"{re.escape(f'{artifact}-{version}')}(?:-([^.]+))?\.(.+)", name)
        library = f"{'.'.join(group[2:])}:{artifact}"
        if rest and not _BOOKKEEPING.fullmatch(name) and f"{library}:{version}" not in own:
            lines.append(f"{library}:{rest[2]}:{rest[1] or ''}:{version} {_hash(path)}")
    # Maven notes why each download failed, and leaves the note empty for a file that does not exist.
    notes = [*local.rglob("*.lastUpdated"), *local.rglob("resolver-status.properties")]
    faults = [fault for note in notes for fault in re.findall(r"\.error=(.+)", note.read_text("latin-1"))]
    print(json.dumps({"artifacts": lines, "faults": faults}))


def install() -> None:
    """Fills the dependency folder. No package's code runs."""
    build_tools(Path(__file__).parent, OURS)
    locked = dict(line.split() for line in (_JOB / "artifacts.txt").read_text().splitlines())
    local = _SHARED / "maven" if _SHARED.is_dir() else Path("/tmp/repository")
    for name in locked:
        if (path := local / _path(name)).exists() and _hash(path) != locked[name]:
            path.unlink()
    (_JOB / "pom.xml").write_text(_EMPTY)
    if missing := [name for name in locked if not (local / _path(name)).exists()]:
        (_JOB / "missing.txt").write_text("\n".join(missing))
        if mvn_online(_JOB, ["-U", f"-Dmergemine.fetch={_JOB}/missing.txt", "validate"], local, OURS):
            sys.exit(1)
    for name, expected in locked.items():
        (path := REPOSITORY / _path(name)).parent.mkdir(parents=True, exist_ok=True)
        if _hash(shutil.copyfile(local / _path(name), path)) != expected:
            sys.exit(f"{name} does not have the hash that the lock pins.")
    _list_versions()
    shutil.copytree(Path(__file__).parent, OURS / "inside")
    shutil.copy(_JOB / "__main__.py", OURS)
    _build_launcher()


def _path(coordinates: str) -> Path:
    group, artifact, extension, classifier, version = coordinates.split(":")
    name = "-".join(filter(None, [artifact, version, classifier]))
    return Path(*group.split("."), artifact, version, f"{name}.{extension}")


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _list_versions() -> None:
    """Offline, a version range or a plugin with no version can choose only among the locked ones."""
    for folder in {pom.parent.parent for pom in REPOSITORY.rglob("*.pom")}:
        listed = "".join(f"<version>{pom.parent.name}</version>" for pom in sorted(folder.glob("*/*.pom")))
        text = f"<metadata><versioning><versions>{listed}</versions></versioning></metadata>"
        (folder / "maven-metadata-local.xml").write_text(text)


def _build_launcher() -> None:
    """Against the locked JUnit Platform. It is also the compiler's training run."""
    jars = sorted(REPOSITORY.glob("org/junit/platform/*/*/*.jar"), reverse=True)
    jars += [
        *REPOSITORY.glob("org/opentest4j/opentest4j/*/*.jar"),
        *REPOSITORY.glob("org/apiguardian/*/*/*.jar"),
    ]
    sources = [OURS / f"inside/{name}.java" for name in ("Launch", "Reporter")]
    job = Job(["-proc:none", "-source", "8", "-target", "8"], jars, sources, OURS / "launcher")
    run_jobs([job], train=True)
    if job.compiled is None:
        sys.exit("The reporter does not compile against this JUnit Platform.")
