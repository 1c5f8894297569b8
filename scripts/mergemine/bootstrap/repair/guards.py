"""Keeps a PR's change from the model, and checks that the model's recipe leaves the reward honest."""

import json
import os
import re
from dataclasses import replace
from functools import cached_property

from ...files import Files
from ...history.change import Edit
from ...history.git import ABSENT, LINK
from ...task.evidence import DISTINCTIVE_LENGTH, Evidence, FileVersions
from ...verifier.launch import Launch, Launcher
from ...verifier.layout import JOB, REPO
from ...verifier.run import run_tests
from ...verifier.spec import Spec
from ..attempt import Attempt
from ..recipe import Recipe
from ..subject import Subject
from .proposal import Refusal, novelties

# Shorter lines are part of too many others.
_SHORTEST_HIDDEN = 8
# The archive is the judge, since an install can rewrite what git knows.
_COMPARE = f"""\
mkdir /tmp/base && tar -xf {JOB}/base.tar -C /tmp/base && cd {REPO}
diff -rq --no-dereference /tmp/base . | grep -v '^Only in \\.[:/]' || true"""
_DECOY = f"""\
cd {REPO}
while IFS= read -r -d '' path; do mkdir -p -- "$(dirname -- "$path")"; echo >>"$path"; done <{JOB}/paths
git --literal-pathspecs add --force --pathspec-from-file={JOB}/paths --pathspec-file-nul
git diff --cached --binary --no-ext-diff --no-color"""


class Guards:
    def __init__(self, subject: Subject, repo_name: str, start: Recipe) -> None:
        self.subject, self.repo_name, self.start = subject, repo_name, start

    @cached_property
    def _evidence(self) -> Evidence:
        def versions(edits: list[Edit]) -> list[FileVersions]:
            paths = [edit.path for edit in edits]
            sides = (tree.read_all(paths) for tree in (self.subject.base, self.subject.merged))
            return list(map(FileVersions, paths, *sides))

        change = self.subject.change
        return Evidence(versions(change.source), versions(change.tests), [], [], self.subject.base_archive)

    @cached_property
    def _added(self) -> list[str]:
        files = self._evidence.source + self._evidence.tests
        lines = (line.decode(errors="replace") for file in files for line in file.added_lines())
        return [line for line in lines if len(line) >= _SHORTEST_HIDDEN]

    def blanked(self, log: str) -> str:
        """A log without the lines that quote the PR: what the model never reads, it cannot copy."""
        quoted = [line for line in self._added if line in log]
        return "\n".join(
            "[a line of the change]" if any(line in entry for line in quoted) else entry
            for entry in log.splitlines()
        )

    def _new_text(self, recipe: Recipe) -> str:
        return "\n".join(entry for entries in novelties(self.start, recipe).values() for entry in entries)

    def check_text(self, recipe: Recipe) -> None:
        """A recipe written beside a later commit may quote this PR, which was history by then."""
        text = self._new_text(recipe)
        for line in self._added:
            if len(line) >= DISTINCTIVE_LENGTH and line in text and line.encode() not in self._evidence.base:
                raise Refusal("It holds project code or test code. A recipe only builds what is there.")

    def check_result(self, attempt: Attempt) -> None:
        """For an attempt that works."""
        self._check_names(attempt)
        self._check_tools(attempt.environment, attempt.recipe)
        launcher = self.subject.workshop.sandbox.open(attempt.environment)
        compared = launcher(Launch(_COMPARE, 600, {"base.tar": self.subject.base_archive}))
        if compared.stdout or compared.exit_code or compared.stopped:
            found = compared.stdout[:500].decode(errors="replace").strip() or compared.tail(3)
            raise Refusal(f"The install may add files, but not change or delete the repository's: {found}")
        if attempt.spec and attempt.lists.f2p:
            # Any submission may touch a build input, so the reward must hold when the install runs again.
            spec = replace(attempt.spec, build_inputs=["**/*"])
            self._check_decoy(spec, attempt.lists.f2p, launcher)
            again = run_tests(spec, self.subject.gold, launcher)
            if again.error or again.passed.isdisjoint(attempt.lists.f2p):
                log = self.blanked(again.log.decode(errors="replace"))[-1000:]
                raise Refusal(f"The install must also work a second time in the same tree:\n{log}")

    def _check_names(self, attempt: Attempt) -> None:
        """An agent can read the variables and what the install wrote, and test_args could pick tests."""
        words = set(re.findall(r"\w{8,}", self._new_text(attempt.recipe)))
        named = words.intersection(re.findall(r"\w{8,}", " ".join(attempt.changed)))
        if not all(map(self._evidence.base_has_word, named)):
            raise Refusal("It names a test that the repository does not have yet. It must suit any test.")

    def _check_tools(self, environment: Files, recipe: Recipe) -> None:
        """conda-forge is read as it is today, so its copy of the project has the fix."""
        new = novelties(self.start, recipe)
        own = re.escape(self.repo_name.rpartition("/")[2])
        files = [package["file"] for package in json.loads(environment["conda/toolchain.json"])]
        pattern = re.compile(rf"[^/]+/(?:python-|lib)?{own}-[^-]+-[^-]+", re.IGNORECASE)
        if (new["tools"] or new["toolchain"]) and any(map(pattern.fullmatch, files)):
            raise Refusal("Its tools bring in a published release of this project.")

    def _check_decoy(self, spec: Spec, f2p: list[str], launcher: Launcher) -> None:
        """A blank line in each file of the fix must earn nothing."""
        change = self.subject.change
        edits = [edit for edit in change.source + change.other if edit.old_mode != LINK]
        edits = [edit for edit in edits if edit.old_mode != ABSENT] or edits
        paths = b"".join(os.fsencode(edit.path) + b"\0" for edit in edits)
        decoy = launcher(Launch(_DECOY, 600, {"paths": paths}))
        if decoy.exit_code or decoy.stopped:
            raise Refusal(f"After the install, git cannot record a change: {self.blanked(decoy.tail(3))}")
        if not run_tests(spec, decoy.stdout, launcher).passed.isdisjoint(f2p):
            raise Refusal("With it, adding a blank line makes failing tests pass. Only the code may decide.")
