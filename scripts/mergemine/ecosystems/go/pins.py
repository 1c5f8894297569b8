"""The go.mod, go.sum and go.work files that a task's tests are built with."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...errors import Rejection
from .modules import inside, modules

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject


def graded_manifests(subject: Subject, root: str) -> dict[str, str]:
    """The merged commit's, and the requirements that the PR drops: another fix may keep using them."""
    base, merged = modules(subject.base), modules(subject.merged)
    files = merged.manifests(root)
    mod, sums = inside(root, "go.mod"), inside(root, "go.sum")
    if mod not in files:
        raise Rejection("environment_failed", "It has no go.mod.")
    kept, old = merged.manifest(root), base.manifest(root)
    replaced = {words[0] for words in old.directives("replace")}
    dropped = sorted(old.requirements.keys() - kept.requirements.keys() - replaced - {kept.module})
    if dropped and mode(subject, root) == "mod":
        files[mod] += "".join(f"\nrequire {module} {old.requirements[module]}\n" for module in dropped)
        lines = {*subject.base.text(sums).splitlines(), *subject.merged.text(sums).splitlines()}
        files[sums] = "".join(f"{line}\n" for line in sorted(lines))
    return files


def mode(subject: Subject, root: str) -> str:
    """For `-mod`. With `mod`, Go mends an untidy go.mod from what is installed. A workspace forbids it."""
    merged = modules(subject.merged)
    return "vendor" if merged.is_vendored(root) else "readonly" if merged.workspace(root) else "mod"
