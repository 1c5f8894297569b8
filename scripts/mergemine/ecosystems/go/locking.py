"""The dependency layer: modules fetched by the hashes in go.sum, and compiled with the standard library."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...files import digest, to_json
from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BuildFailure, require_success
from ...sandbox.parts import PACKAGE_CACHE
from ...verifier.launch import Launch
from ...verifier.layout import BUILD_CACHE, DEPENDENCIES, JOB, PYTHON, WORKSPACE
from ...verifier.runners.go import NO_TELEMETRY, reporter_files
from .flags import split_flags
from .manifests import Manifest
from .modules import Modules, is_standard, is_under, modules
from .pins import graded_manifests
from .recipes import OLDEST, roots

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject
    from ...bootstrap.workshop import Workshop

# The task's own settings and build cache.
GO_FOLDER = f"{WORKSPACE}/go"
# Compiled for every lock, so that a PR which starts to import one of them shares its neighbours' lock.
_COMMON = """
bufio bytes cmp context embed encoding encoding/base64 encoding/hex encoding/json errors flag fmt io
io/fs io/ioutil iter log maps math math/bits math/rand os os/exec os/signal path path/filepath reflect regexp
runtime runtime/debug slices sort strconv strings sync sync/atomic syscall testing testing/internal/testdeps
text/tabwriter time unicode unicode/utf8 unsafe"""


def lock(subject: Subject, recipe: Recipe) -> Lock:
    toolchain = subject.workshop.conda([*recipe.toolchain, *recipe.tools], subject.date)
    if go_minor(toolchain) < OLDEST:
        raise BuildFailure("resolve", f"The toolchain needs go-nocgo=1.{OLDEST} or later.")
    base, merged = modules(subject.base), modules(subject.merged)
    standard = set(_COMMON.split())
    files: dict[str, str] = {}
    # The tests are built with the merged commit's requirements, and the agent starts from the base's.
    wanted: dict[bytes, tuple[str, dict[str, str], set[str]]] = {}
    for root in roots(subject):
        graded = graded_manifests(subject, recipe, root)
        for tree, manifests in ((merged, graded), (base, base.manifests(root) or graded)):
            imports = tree.outside_imports(root) - {"C"}
            standard |= set(filter(is_standard, imports))
            if tree.is_vendored(root):
                standard |= _vendored_imports(tree)
            # An agent can vendor a new dependency only if it is installed.
            if not (tree.is_vendored(root) and manifests == base.manifests(root)):
                wanted.setdefault(to_json([root, manifests]), (root, manifests, set()))[2].update(imports)
    steps = []
    for number, (root, manifests, imports) in enumerate(wanted.values()):
        files |= {f"modules/{number}/{path}": text for path, text in manifests.items()}
        files[f"modules/{number}.txt"] = _lines(_provided(imports, manifests))
        in_workspace = any(path.endswith("go.work") for path in manifests)
        steps.append(f"{number} {'readonly' if in_workspace else 'mod'} {root}\n")
    variables = {
        "CGO_ENABLED": "1" if any(re.match(r"gcc\b", tool) for tool in recipe.tools) else "0",
        **({"CC": "gcc", "CXX": "g++"} if recipe.tools else {}),
        "GOENV": f"{GO_FOLDER}/env",
        "GOMODCACHE": f"{DEPENDENCIES}/modules",
        "GOTOOLCHAIN": "local",
    }
    build_flags = split_flags(recipe.test_args).build
    setup = f"""\
{NO_TELEMETRY}cd {JOB}
{PYTHON} go_overlay.py
CACHE={BUILD_CACHE}/go
SHARED={PACKAGE_CACHE}/go-{digest({"toolchain": to_json(toolchain)})[:16]}
FLAGS=({shlex.join(build_flags)})
. ./install.sh
"""
    files |= {
        "setup.sh": setup,
        "install.sh": (Path(__file__).parent / "inside/install_modules.sh").read_text(),
        "modules.txt": "".join(steps),
        "standard.txt": _lines(standard),
        **{name: content.decode() for name, content in reporter_files().items()},
    }
    # Neither downloading nor compiling Go runs a package's code. A C compiler can be made to.
    return Lock(toolchain, files, variables, runs_code=bool(recipe.tools or build_flags))


def go_minor(toolchain: Packages) -> int:
    versions = (re.search(r"/go-1\.(\d+)", package["file"]) for package in toolchain)
    return next((int(version[1]) for version in versions if version), 0)


def default_indexes(workshop: Workshop) -> str:
    launch = Launch(f'{NO_TELEMETRY}go env GOPROXY; echo "//$(go env GOSUMDB)"', 120)
    outcome = workshop.run(workshop.conda(["go-nocgo"]), launch, network=False, runs_code=False)
    require_success("resolve", outcome, network=False)
    return outcome.stdout.decode()


def _provided(imports: set[str], manifests: dict[str, str]) -> set[str]:
    """For any other, Go would fetch whatever is latest."""
    files = (text for path, text in manifests.items() if path.endswith("go.mod"))
    required = {module for text in files for module in Manifest(text).requirements}
    return {name for name in imports if any(is_under(name, module) for module in required)}


def _vendored_imports(tree: Modules) -> set[str]:
    """The standard packages that they import."""
    paths = [path for path in tree.tree.entries if path.endswith(".go") and "/vendor/" in f"/{path}"]
    return {name for names in tree.read_imports(paths).values() for name in names if is_standard(name)} - {
        "C"
    }


def _lines(names: set[str]) -> str:
    return "".join(f"{name}\n" for name in sorted(names))
