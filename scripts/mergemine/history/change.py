"""A pull request's change, split into source, tests and other."""

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from .. import ecosystems
from ..errors import Rejection
from ..files import cleared_up, remove_folder
from ..verifier.globs import Globs
from ..verifier.patches import file_blocks
from ..verifier.spec import Hidden
from .git import ABSENT, CHANGE_LIMIT, LINK, SUBMODULE, Git, Tree

MOST_CHANGED_FILES = 20_000
_LISTING = ("-r", "-z", "--raw", "--no-renames")

# Kept in the gold patch, and left out of size, difficulty and the instruction.
OTHER = [
    *(f"{folder}/**" for folder in (".*", "doc", "docs", "example", "examples", "bench", "benchmarks")),
    *(f"{folder}/**" for folder in ("changelog", "changelog.d", "changes", "news", "releasenotes")),
    *(f"*.{suffix}" for suffix in ("md", "rst", "txt", "toml", "cfg", "ini", "in", "lock", "yml", "yaml")),
    *(f"**/{name}*" for name in ("README", "CHANGE", "HISTORY", "NEWS", "AUTHORS", "LICENSE", "CONTRIBUT")),
    # A package may have such a name.
    *(f"!{folder}/**/*.py" for folder in ("changelog", "changes", "news")),
    "**/newsfragments/**",
    "Makefile",
]


class Edit(NamedTuple):
    """One changed path. A rename is two: each side has a class of its own."""

    path: str
    old_mode: str
    new_mode: str
    old_oid: str
    new_oid: str


class InlineTests(Protocol):
    """For a language whose tests share files with its code. Each method takes versions of one file."""

    suffix: str

    def changes_tests(self, before: bytes, after: bytes) -> bool: ...

    def changes_code(self, before: bytes, after: bytes) -> bool: ...

    def fix(self, before: bytes, after: bytes) -> bytes:
        """The new code with the old tests."""

    def rejoins(self, before: bytes, fix: bytes, after: bytes) -> bool:
        """Whether `fix` has no new test, and grafting the new ones gives what `after` compiles to."""


def list_edits(git: Git, pairs: list[tuple[str, str]]) -> list[list[Edit]]:
    """The changed paths between each base and merged commit, from one git process."""
    request = "".join(f"{merged} {base}\n" for base, merged in pairs).encode()
    return _edits(git("diff-tree", "--stdin", "--always", *_LISTING, stdin=request))[1:]


def _edits(listing: bytes) -> list[list[Edit]]:
    """Each commit's name in the listing starts a new list."""
    fields = iter(listing.split(b"\0")[:-1])
    found: list[list[Edit]] = [[]]
    for entry in fields:
        if entry.startswith(b":"):
            found[-1].append(Edit(os.fsdecode(next(fields)), *entry[1:].decode().split()[:4]))
        else:
            found.append([])
    return found


@dataclass(frozen=True)
class Change:
    base: str
    merged: str
    merged_at: str
    language: str
    # The globs that told tests from the rest.
    test_paths: list[str]
    source: list[Edit]
    tests: list[Edit]
    other: list[Edit]
    # Files whose own tests change. Each is among `tests`, and in a second part if the rest changes too.
    inline: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Change":
        parts = {part: [Edit(*edit) for edit in data[part]] for part in ("source", "tests", "other")}
        return cls(**{**data, **parts})

    def with_inline_tests(self, git: Git) -> "Change":
        if not (rules := ecosystems.load(self.language).inline):
            return self
        edits = [
            edit
            for edit in self.source
            if edit.path.endswith(rules.suffix)
            and edit.new_mode[:2] == "10"
            and edit.old_mode[:2] in ("10", "00")
        ]
        source, tests, other, inline = list(self.source), list(self.tests), list(self.other), []
        for edit, before, after in versions(git, edits):
            if rules.changes_tests(before, after):
                tests.append(edit)
                inline.append(edit.path)
                if edit.old_mode == edit.new_mode and not rules.changes_code(before, after):
                    source.remove(edit)
                    other += [edit] * (rules.fix(before, after).split() != before.split())
        return replace(self, source=source, tests=tests, other=other, inline=inline)

    def fixed(self, git: Git) -> str:
        """The merged tree, but with the base's tests in the files that hold both. It is written to git."""
        if not (rules := ecosystems.load(self.language).inline) or not self.inline:
            return self.merged
        entries = []
        for edit, before, after in versions(git, [edit for edit in self.tests if edit.path in self.inline]):
            fix = rules.fix(before, after) if edit in self.source + self.other else before
            if not rules.rejoins(before, fix, after):
                raise Rejection("unsplittable", f"The tests in {edit.path} cannot be told from its fix.")
            entries.append(
                edit._replace(new_oid=git("hash-object", "-w", "--stdin", stdin=fix).decode().strip())
            )
        with _index(git, self.merged) as staged:
            _stage(staged, entries)
            return staged.text("write-tree")

    def extras(self) -> list[Edit]:
        """The other files that are no manifests: docs, examples and notes, which no agent would guess."""
        manifests = Globs(ecosystems.load(self.language).other)
        return [edit for edit in self.other if edit.path not in manifests and edit.path not in self.inline]

    def gold_patch(self, git: Git, leave_out: Collection[Edit] = ()) -> bytes:
        """Source and other, as a patch to the base."""
        wanted = {edit.path for edit in {*self.source, *self.other}.difference(leave_out)}
        fixed = self.fixed(git)
        edits = _edits(git("diff-tree", *_LISTING, self.base, fixed))[0]
        options = ["-r", "-p", "--binary", "--full-index", "--no-renames"]
        blocks = iter(file_blocks(git("diff-tree", *options, self.base, fixed)))
        patch = []
        # Blocks come in the order of the listing, so no header is parsed. A change of type has two.
        for edit in edits:
            retyped = ABSENT not in edit[1:3] and edit.old_mode[:2] != edit.new_mode[:2]
            own = [next(blocks) for _ in range(1 + retyped)]
            patch += own if edit.path in wanted else []
        return b"".join(patch)

    def hidden_files(self, git: Git) -> list[Hidden]:
        """The whole files. Inline tests are the language's to hide."""
        kept = [edit for edit in self.tests if edit.new_mode != ABSENT and edit.path not in self.inline]
        contents = git.blobs([edit.new_oid for edit in kept])
        return [Hidden(edit.path, edit.new_mode, data) for edit, data in zip(kept, contents, strict=True)]

    def deleted_tests(self) -> list[str]:
        return [edit.path for edit in self.tests if edit.new_mode == ABSENT]

    def check_supported(self, merged: Tree) -> None:
        edits = self.source + self.tests + self.other
        if moved := [edit.path for edit in edits if SUBMODULE in (edit.old_mode, edit.new_mode)]:
            raise Rejection("submodule", f"It moves the submodule {moved[0]}, which a patch cannot carry.")
        _check_size(merged.git, edits)
        for path in (edit.path for edit in edits if edit.new_mode == LINK):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), merged.text(path)))
            if target.split("/")[0] in ("", ".."):
                raise Rejection("link_leaves_tree", f"It adds {path}, a link out of the repository.")

    def check_parts(self, git: Git, gold: bytes) -> None:
        """The base, the gold patch and the test files together must give the merged tree.

        Inline tests are the last step: `fixed` has checked that grafting them gives the merged files.
        """
        with _index(git, self.base) as staged:
            # The check writes nothing, so a full disk cannot pass for a misfit.
            fits = staged("apply", "--cached", "--check", "--numstat", stdin=gold, check=False)
            if fits:
                staged("apply", "--cached", "--whitespace=nowarn", stdin=gold)
                _stage(staged, [edit for edit in self.tests if edit.path not in self.inline])
            if not fits or staged("diff-index", "--cached", "--name-only", self.fixed(git)):
                raise Rejection("unsplittable", "Its fix does not apply to the base without its tests.")


@contextmanager
def _index(git: Git, tree: str) -> Iterator[Git]:
    scratch = git.directory.absolute() / "scratch"
    with cleared_up(scratch, lambda name: remove_folder(scratch / name)) as name:
        (scratch / name).mkdir()
        staged = Git(git.directory, GIT_INDEX_FILE=f"{scratch}/{name}/index")
        staged("read-tree", tree)
        yield staged


def _stage(staged: Git, edits: list[Edit]) -> None:
    entries = "".join(f"{edit.new_mode} {edit.new_oid}\t{edit.path}\0" for edit in edits)
    staged("update-index", "-z", "--index-info", stdin=os.fsencode(entries))


def _oids(edits: list[Edit]) -> list[str]:
    sides = (side for e in edits for side in ((e.old_mode, e.old_oid), (e.new_mode, e.new_oid)))
    return [oid for mode, oid in sides if mode not in (ABSENT, SUBMODULE)]


def _check_size(git: Git, edits: list[Edit]) -> None:
    request = "".join(f"{oid}\n" for oid in _oids(edits)).encode()
    sizes = git("cat-file", "--batch-check=%(objectsize)", stdin=request).splitlines() if request else []
    if not all(size.isdigit() for size in sizes):
        raise Rejection("missing_object", "The repository lacks a changed file. Use a full clone.")
    if sum(map(int, sizes)) > CHANGE_LIMIT:
        raise Rejection("too_large", f"Its changed files hold more than {CHANGE_LIMIT >> 20} MB.")


def versions(git: Git, edits: list[Edit]) -> list[tuple[Edit, bytes, bytes]]:
    """Each file before and after. One job lists all PRs, so it must never read a giant."""
    _check_size(git, edits)
    oids = _oids(edits)
    blobs = dict(zip(oids, git.blobs(oids), strict=True))
    return [(edit, blobs.get(edit.old_oid, b""), blobs.get(edit.new_oid, b"")) for edit in edits]


def split(edits: list[Edit], tests: Globs, other: Globs) -> tuple[list[Edit], list[Edit], list[Edit]]:
    """Source, tests and other."""
    parts: tuple[list[Edit], list[Edit], list[Edit]] = ([], [], [])
    for edit in edits:
        parts[1 if edit.path in tests else 2 if edit.path in other else 0].append(edit)
    return parts
