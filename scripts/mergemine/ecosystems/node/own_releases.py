"""Finds the project's own published releases among its dependencies, and tells which could show the fix."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BUILD_TIMEOUT, require_success
from ...task.evidence import DISTINCTIVE_LENGTH, Evidence, FileVersions
from ...verifier.launch import Launch
from .lock_files import locked_versions
from .manifests import Workspace, manifest, numbers

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject


def withheld(subject: Subject, workspace: Workspace, toolchain: Packages, lock_text: str) -> dict[str, str]:
    """Each `name@version` that is later than the base or holds a line of the fix, with its folder here.

    The others stay, since a tool that depends on an old release may not work with the work tree.
    """
    found = {}
    for folder, package in workspace.members.items():
        name, path = str(package.get("name", "")), workspace.path(folder)
        if not name or package.get("private") or (name not in lock_text):
            continue
        at_base = numbers(str(manifest(subject.base, path.removeprefix(".")).get("version")))
        for version in locked_versions(lock_text, name) - {package.get("version") if folder != "." else ""}:
            is_later = numbers(version) > (at_base if any(at_base) else numbers(subject.release.tag))
            if is_later or _holds_fix(subject, _published(subject, toolchain, f"{name}@{version}")):
                found[f"{name}@{version}"] = path
    return dict(sorted(found.items()))


def _holds_fix(subject: Subject, published: str) -> bool:
    paths = [edit.path for edit in subject.change.source]
    source = list(map(FileVersions, paths, subject.base.read_all(paths), subject.merged.read_all(paths)))
    lines = Evidence(source, [], [], [], subject.base_archive).distinctive_lines
    return any(line.decode(errors="replace") in published for line in lines)


def _published(subject: Subject, toolchain: Packages, release: str) -> str:
    def download() -> str:
        script = (
            f"cd /tmp; npm pack --silent --ignore-scripts -- {shlex.quote(release)} >&2; tar -xzOf ./*.tgz"
        )
        outcome = subject.workshop.run(
            toolchain, Launch(script, BUILD_TIMEOUT), network=True, runs_code=False
        )
        require_success("resolve", outcome, network=True)
        lines = dict.fromkeys(map(str.strip, outcome.stdout.decode(errors="replace").splitlines()))
        return "\n".join(line for line in lines if len(line) >= DISTINCTIVE_LENGTH)

    return subject.workshop.remembered(["npm release", release], download)
