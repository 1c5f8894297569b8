"""Which crates' tests to run for a PR, and which tests it changes."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from ...errors import Rejection
from ...history.git import Tree
from ...verifier.inside.cargo.graft import listing, tests_of
from ...verifier.inside.cargo.syntax import decode, parse, scopes
from ...verifier.results import Run
from .doc_tests import Example, examples, new_examples
from .workspace import Crate, Workspace, join, workspace, workspace_folder

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# Each doc test costs a compiler run. This many unchanged ones run beside those that a PR changes.
MOST_OLD_EXAMPLES = 8


@dataclass
class Unit:
    crate: Crate
    # Only a doc unit has these, by ID.
    examples: dict[str, Example] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.crate.root + " (doc)" * bool(self.examples)


@cache
def merged_workspace(subject: Subject) -> Workspace:
    """Less the unpinned git patches that the PR adds: a branch moves on, and soon has a release instead."""
    space = _workspace_of_change(subject)
    if join(space.folder, "Cargo.lock") not in space.tree:
        old = workspace(subject.base, space.folder).manifests.get(space.root, {}).get("patch", {})
        for registry, patches in space.manifests.get(space.root, {}).get("patch", {}).items():
            for name, source in list(patches.items()):
                is_new = name not in old.get(registry, {})
                if is_new and "git" in source and {"rev", "tag"}.isdisjoint(source):
                    del patches[name]
    return space


def _workspace_of_change(subject: Subject) -> Workspace:
    folders = (workspace_folder(subject.merged, e.path) for e in subject.change.tests + subject.change.source)
    found = [folder for folder in folders if folder is not None]
    if "directory" in subject.given:
        return workspace(subject.merged, subject.given["directory"])
    if not found:
        raise Rejection("no_tests_to_run", "No Cargo.toml lies above its changes.")
    # A crate among a test's fixtures is not the project.
    return workspace(subject.merged, min(found, key=lambda folder: bool(re.search(r"tests?/", folder))))


def base_workspace(subject: Subject) -> Workspace:
    return workspace(subject.base, merged_workspace(subject).folder)


@cache
def units(subject: Subject) -> list[Unit]:
    space, change = merged_workspace(subject), subject.change
    touched = [edit.path for edit in change.tests]
    with_items = {path for path in touched if path not in change.inline or _changes_items(subject, path)}
    packages = sorted({package for path in touched if (package := space.package_of(path))})
    if subject.whole_suite or not packages:
        packages = [path for path, manifest in space.manifests.items() if "package" in manifest]
    crates = [crate for package in packages for crate in space.crates(package)]
    chosen = [crate for crate in crates if not with_items.isdisjoint(space.modules(crate.root))]
    # Each crate costs a build, and one that was only reformatted can prove nothing.
    rewritten = {path for path in with_items if _tokens(subject.base, path) != _tokens(subject.merged, path)}
    chosen = [crate for crate in chosen if not rewritten.isdisjoint(space.modules(crate.root))] or chosen
    fixtures = [path for path in touched if path not in change.inline]
    if subject.whole_suite:
        chosen = crates
    elif not chosen and fixtures:
        beside = [c for c in crates if any(p.startswith(f"{posixpath.dirname(c.root)}/") for p in fixtures)]
        chosen = _readers(space, crates, fixtures) or beside or crates
    elif data := [path for path in fixtures if not path.endswith(".rs")]:
        readers = _readers(space, crates, data)
        chosen += readers if set(readers).isdisjoint(chosen) else []
    docs = [Unit(crate, _examples(subject, crate)) for crate in crates if crate.has_doc_tests]
    found = [*map(Unit, chosen), *(unit for unit in docs if unit.examples)]
    if not found:
        raise Rejection("no_tests_to_run", "Cargo's own harness runs none of the tests that it changes.")
    return sorted({unit.name: unit for unit in found}.values(), key=lambda unit: unit.name)


def test_code(subject: Subject, path: str) -> str:
    """All of a test file; of another, its test items."""
    text = decode(subject.merged.read(path))
    return tests_of(text) if path in subject.change.inline else text


def changed_tests(subject: Subject, run: Run) -> set[str]:
    names, found = set(), set()
    for path in (edit.path for edit in subject.change.tests if edit.path.endswith(".rs")):
        before, after = decode(subject.base.read(path)), decode(subject.merged.read(path))
        names |= {name for name, _ in _functions(after) - _functions(before)}
        found |= {f"{path} - {example.name}" for example in new_examples(before, after)}
    # The cases of a parametrised test lie below its name.
    found |= {test for test in run.units if " - " not in test and not names.isdisjoint(test.split("::")[-2:])}
    return found.intersection(run.units)


def _functions(text: str) -> set[tuple[str, str]]:
    source = parse(text)
    items = (item for _, scope in scopes(source.root) for item in scope.children)
    return {(i.name, source.tokens(i.start, i.end)) for i in items if i.kind == "fn" and i.is_test_function}


def _tokens(tree: Tree, path: str) -> str:
    text = decode(tree.read(path))
    return re.sub(r",(?=[])}])", "", parse(text).tokens(0, len(text))) if path.endswith(".rs") else text


def _changes_items(subject: Subject, path: str) -> bool:
    return listing(decode(subject.base.read(path))) != listing(decode(subject.merged.read(path)))


def _readers(space: Workspace, crates: list[Crate], fixtures: list[str]) -> list[Crate]:
    """The crates whose code names a changed fixture or its folder."""
    for depth in (1, 2, 3):
        names = {part for path in fixtures for part in path.split("/")[-depth:][:1]} - {"src", "tests"}
        quoted = re.compile("|".join(rf'["/]{re.escape(name)}["/]' for name in names) or "(?!)")
        found = [c for c in crates if any(quoted.search(space.tree.text(p)) for p in space.modules(c.root))]
        if found:
            return found
    return []


def _examples(subject: Subject, crate: Crate) -> dict[str, Example]:
    new: dict[str, Example] = {}
    old: dict[str, Example] = {}
    for path, module in merged_workspace(subject).modules(crate.root).items():
        if not module.is_test and (subject.whole_suite or path in subject.change.inline):
            text = decode(subject.merged.read(path))
            changed = new_examples(decode(subject.base.read(path)), text)
            gates = tuple(attribute for attribute in module.attributes if attribute.startswith("cfg("))
            # A stub would pass one that is only compiled.
            idle = [example for example in changed if "no_run" in example.info]
            for example in examples(text) if changed != idle or subject.whole_suite else []:
                gated = Example(**{**vars(example), "gates": gates + example.gates})
                if example not in idle:
                    (new if example in changed else old)[f"{path} - {example.name}"] = gated
    return new | dict(list(old.items())[: None if subject.whole_suite else MOST_OLD_EXAMPLES])
