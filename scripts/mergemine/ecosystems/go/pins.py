"""The go.mod, go.sum and go.work files that a task's tests are built with."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ...sandbox.failures import BUILD_TIMEOUT, BuildFailure, require_success
from ...verifier.launch import Launch
from ...verifier.layout import JOB, PYTHON
from ...verifier.runners.go import NO_TELEMETRY
from .modules import inside, is_standard, modules

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject


def graded_manifests(subject: Subject, recipe: Recipe, root: str) -> dict[str, str]:
    """The merged commit's, and the requirements that the PR drops: another fix may keep using them."""
    base, merged = modules(subject.base), modules(subject.merged)
    files, kept, old = merged.manifests(root), merged.manifest(root), base.manifest(root)
    mod, sums = inside(root, "go.mod"), inside(root, "go.sum")
    given = dict(entry.partition("@")[::2] for entry in recipe.dependencies)
    if not all(version.startswith("v") for version in given.values()):
        raise BuildFailure("resolve", "Write each of a Go recipe's dependencies as module@v1.2.3.")
    if mod not in files:
        return _resolved(subject, recipe, kept.text + _requiring(given))
    replaced = {words[0] for words in old.directives("replace")}
    known = {*kept.requirements, *replaced, kept.module}
    dropped = {module: version for module, version in old.requirements.items() if module not in known}
    if (dropped or given) and mode(subject, root) == "mod":
        files[mod] += _requiring(dropped | given)
        lines = {*subject.base.text(sums).splitlines(), *subject.merged.text(sums).splitlines()}
        files[sums] = "".join(f"{line}\n" for line in sorted(lines))
    return files


def mode(subject: Subject, root: str) -> str:
    """For `-mod`. With `mod`, Go mends an untidy go.mod from what is installed. A workspace forbids it."""
    merged = modules(subject.merged)
    return "vendor" if merged.is_vendored(root) else "readonly" if merged.workspace(root) else "mod"


def _requiring(versions: dict[str, str]) -> str:
    return "".join(f"\nrequire {module} {version}\n" for module, version in sorted(versions.items()))


def _resolved(subject: Subject, recipe: Recipe, manifest: str) -> dict[str, str]:
    """For a project that has no go.mod."""
    sides = (modules(tree).outside_imports(".") for tree in (subject.base, subject.merged))
    imports = sorted({name for names in sides for name in names if not is_standard(name)})
    if not imports:
        return {"go.mod": manifest}
    toolchain = subject.workshop.conda(recipe.toolchain, subject.date)
    files = {
        "go.mod": manifest,
        "imports.txt": "\n".join(imports),
        "resolve_modules.py": (Path(__file__).parent / "inside/resolve_modules.py").read_text(),
    }

    def resolve() -> dict[str, str]:
        script = f"{NO_TELEMETRY}cd {JOB}\nGOFLAGS=-mod=mod {PYTHON} resolve_modules.py {subject.date}"
        launch = Launch(script, BUILD_TIMEOUT, {name: text.encode() for name, text in files.items()})
        outcome = subject.workshop.run(toolchain, launch, network=True, runs_code=False)
        require_success("resolve", outcome, network=True)
        return dict(json.loads(outcome.stdout))

    return subject.workshop.remembered(["go", toolchain, files, subject.date], resolve)
