"""How a Go project is made ready in its work tree, and how its tests are built."""

from __future__ import annotations

import posixpath
import shlex
from typing import TYPE_CHECKING, Any

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...history.git import ABSENT
from ...verifier.globs import Globs, literal
from ...verifier.layout import BUILD_CACHE, REPO
from ...verifier.runners.go import NO_TELEMETRY
from ...verifier.spec import Hidden, Spec
from .flags import split_flags
from .locking import GO_FOLDER, go_minor
from .modules import modules
from .pins import graded_manifests, mode
from .recipes import roots
from .test_files import helper_folders, selection, targets

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# They decide which code is built. Each is the merged commit's, and a submission's are discarded.
MANIFESTS = ["**/go.mod", "**/go.sum", "**/go.work", "**/go.work.sum", "**/vendor/**"]


def spec(subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
    tree, flags, chosen = modules(subject.merged), split_flags(recipe.test_args), targets(subject)

    def package(folder: str) -> dict[str, Any]:
        root = tree.root(folder)
        return {
            "import_path": tree.import_path(folder),
            "build_flags": [f"-mod={mode(subject, root)}", *flags.build],
            "run": selection(subject, folder),
            "variables": {} if tree.workspace(root) else {"GOWORK": "off"},
        }

    is_manifest = Globs(MANIFESTS)
    edits = [edit for edit in subject.change.other if edit.path in is_manifest]
    kept = [edit for edit in edits if edit.new_mode != ABSENT]
    contents = subject.merged.read_all([edit.path for edit in kept])
    hidden = {e.path: Hidden(e.path, e.new_mode, data) for e, data in zip(kept, contents, strict=True)}
    graded = {
        p: text for root in roots(subject) for p, text in graded_manifests(subject, recipe, root).items()
    }
    for path, text in graded.items():
        if text != subject.merged.text(path):
            hidden[path] = Hidden(path, "100644", text.encode())
    # Without a go.mod, an agent could build nothing.
    lent = {} if modules(subject.base).nearest(chosen[0]) else graded
    return Spec(
        runner=recipe.runner,
        targets=chosen,
        settings={
            "packages": {folder: package(folder) for folder in chosen},
            "link_flags": flags.link,
            "test_flags": flags.test,
            # Go 1.16 lists the tests from the files on disk, whatever the overlay says.
            "prunes": go_minor(lock.toolchain) > 16 and not any("run" in flag for flag in flags.test),
        },
        hidden=list(hidden.values()),
        delete=[edit.path for edit in edits if edit.path not in hidden],
        protected=[*MANIFESTS, *_helpers(subject)],
        install=_install(recipe, chosen, flags.build, lent),
    )


def _helpers(subject: Subject) -> list[str]:
    """An edited assertion helper would pass any test."""
    tree = modules(subject.merged)
    patterns = (f"{literal(folder)}/**" for folder in helper_folders(tree.go_files, tree))
    fixed = [edit.path for edit in subject.change.source + subject.change.other]
    return [pattern for pattern in patterns if not any(map(Globs([pattern]).__contains__, fixed))]


def _install(recipe: Recipe, chosen: list[str], build_flags: list[str], lent: dict[str, str]) -> str:
    writes = "".join(
        f"  printf %s {shlex.quote(text)} | install -D -m 644 /dev/stdin {shlex.quote(path)}\n"
        for path, text in lent.items()
    )
    options = shlex.join(["-e", *build_flags])
    return f"""\
{NO_TELEMETRY}if [ ! -d {GO_FOLDER} ]; then
  mkdir {GO_FOLDER}
  printf '%s\\n' GOCACHE={GO_FOLDER}/cache GOPROXY=off GOSUMDB=off >"$GOENV"
  # Links to the dependencies' compiled code, beside which the project's own can be kept.
  cp -rs {BUILD_CACHE}/go {GO_FOLDER}/cache
  rm -f {GO_FOLDER}/cache/trim.txt
{writes}fi
cd {shlex.quote(posixpath.join(REPO, recipe.directory))}
{recipe.install}
# Compiles what the tested packages import, so that a run compiles only what a patch changes.
for package in {shlex.join(chosen)}; do (
  cd "{REPO}/$package"
  go list {options} -f '{{{{.Imports}}}} {{{{.TestImports}}}} {{{{.XTestImports}}}}' |
    tr '[] ' '\\n' | grep -vFx -e '' -e C -e "$(go list {options})" |
    GOGC=400 xargs -r go list {options} -export
) >/dev/null 2>&1 || true; done
find {GO_FOLDER}/cache -type f -exec touch -d 2037-01-01 {{}} +
"""
