"""Runs a fix's tests on the source of other commits, in the fix's own environment."""

import time
from collections.abc import Sequence
from dataclasses import replace

from ... import ecosystems
from ...errors import Rejection
from ...files import digest
from ...history.change import OTHER, Change, list_edits
from ...history.git import SUBMODULE, Git, Tree
from ...oracle.observe import impatient
from ...verifier.globs import Globs
from ...verifier.launch import Launcher
from ...verifier.results import Run
from ...verifier.run import run_tests
from ...verifier.spec import Hidden, Spec
from .hunks import transplant

# How a work tree differs from the fix's base. None deletes.
Overlay = dict[str, Hidden | None]

MOST_RUNS = 120
MOST_TIMEOUTS = 2
# Mining leaves the values out of pytest's failed asserts, to save time. Here they tell failures apart.
_EXPLAIN = {"pytest": ["--assert=rewrite"]}


class Bench:
    """Manifests stay those of the fix's base, since the environment was locked for them."""

    def __init__(self, git: Git, change: Change, spec: Spec, launcher: Launcher, shipped: list[str]) -> None:
        self.git, self.change, self.spec, self.launcher = git, change, spec, launcher
        self._trees: dict[str, Tree] = {}
        self.base, self.merged = self.tree(change.base), self.tree(change.merged)
        self.is_test = Globs(change.test_paths)
        self._is_protected = Globs(spec.protected)
        exceptions = [f"!{pattern}" for pattern in shipped]
        self._is_held = Globs([*OTHER, *ecosystems.load(change.language).other, *exceptions])
        # Every test met so far, so that the unwanted ones can be left out.
        self.known = set(spec.deselect)
        self.runs = self._timeouts = 0
        self._seen: dict[str, Run] = {}

    def tree(self, commit: str) -> Tree:
        return self._trees.setdefault(commit, Tree(self.git, commit))

    def is_source(self, path: str) -> bool:
        return path not in self._is_protected and path not in self._is_held

    def source(self, commit: str) -> Overlay:
        return self._files(commit, [path for path in self._changed(commit) if self.is_source(path)])

    def fixed(self) -> Overlay:
        return self._files(self.merged.commit, [e.path for e in self.change.source + self.change.other])

    def tests_of(self, commit: str) -> Overlay:
        """That commit's own tests plus the fix's change to them, for when the newer ones do not load."""
        files = self._files(commit, [path for path in self._changed(commit) if path in self.is_test])
        for file in self.spec.hidden:
            files.pop(file.path, None)
        edited = [edit.path for edit in self.change.tests if edit.path not in self.change.inline]
        return files | self.transplanted(edited, commit)[0]

    def transplanted(self, paths: list[str], commit: str) -> tuple[Overlay, bool]:
        """The fix's change to these files, made on another commit; and whether all of it fits."""
        target, files, whole = self.tree(commit), self._files(self.merged.commit, paths), True
        for path, file in files.items():
            if file and path in self.base and path in target:
                content, fits = transplant(path, self.base, self.merged, target)
                files[path], whole = replace(file, content=content), whole and fits
            elif file and path in self.base:
                whole = False
        return files, whole

    def alone(self, files: Overlay, test: str, *, again: bool = False) -> Run:
        """A run whose log is about one test, and says all that it can."""
        return self.run(files, [test], _EXPLAIN.get(self.spec.runner, []), again=again)

    def run(
        self, files: Overlay, tests: list[str], options: Sequence[str] = (), *, again: bool = False
    ) -> Run:
        """Commits with the same source share one run, unless it is asked for `again`."""
        stated = {path: file.mode.encode() + file.content if file else b"" for path, file in files.items()}
        key = digest({**stated, "": "\0".join([*tests, *options]).encode(errors="replace")})
        if again or key not in self._seen:
            if self.runs == MOST_RUNS or self._timeouts == MOST_TIMEOUTS:
                raise Rejection("gave_up", f"It took {self.runs} runs, of which {self._timeouts} hung.")
            self.runs += 1
            started = time.monotonic()
            run = self._seen[key] = run_tests(self._spec(files, tests, options), b"", self.launcher)
            if self.runs == 1:
                self.spec = impatient(self.spec, time.monotonic() - started)
            self._timeouts += (run.error or "").startswith("the run ")
            self.known.update(run.statuses)
        return self._seen[key]

    def hidden(self, files: Overlay) -> dict[str, Hidden]:
        """All that a run lays over the fix's base."""
        laid = {file.path: file for file in self.spec.hidden} | files
        return {path: file for path, file in laid.items() if file}

    def _spec(self, files: Overlay, tests: list[str], options: Sequence[str]) -> Spec:
        settings = dict(self.spec.settings)
        if options:
            settings["arguments"] = [*settings["arguments"], *options]
        return replace(
            self.spec,
            settings=settings,
            hidden=list(self.hidden(files).values()),
            delete=[*self.spec.delete, *(path for path, file in files.items() if not file)],
            deselect=sorted(self.known.difference(tests)),
        )

    def _changed(self, commit: str) -> list[str]:
        return [edit.path for edit in list_edits(self.git, [(self.base.commit, commit)])[0]]

    def _files(self, commit: str, paths: list[str]) -> Overlay:
        # Not a tree that is kept: it would hold on to every file that it reads.
        tree = Tree(self.git, commit)
        return {
            path: Hidden(path, tree.entries[path].mode, content) if path in tree else None
            for path, content in zip(paths, tree.read_all(paths), strict=True)
            if path not in tree or tree.entries[path].mode != SUBMODULE
        }
