"""Any other language: a hand-written recipe names conda-forge packages and a runner that writes JUnit XML."""

from __future__ import annotations

import posixpath
import re
import shlex
from typing import TYPE_CHECKING

from ..bootstrap.lock import Lock
from ..bootstrap.recipe import Recipe
from ..errors import Rejection
from ..verifier.globs import Globs
from ..verifier.layout import REPO
from ..verifier.spec import Spec
from . import Ecosystem

if TYPE_CHECKING:
    from ..bootstrap.attempt import Attempt
    from ..bootstrap.subject import Subject
    from ..bootstrap.workshop import Workshop
    from ..history.change import Edit
    from ..history.git import Tree
    from ..task.evidence import Evidence
    from ..verifier.results import Run
    from .needs import Need

_UNIT = re.compile(r"(?i)(?!.*helper)(?:(?:test|spec).*|.*(?:test|spec)s?)\.\w+|.*\.(?:bats|t)")
_DATA = Globs(f"**/{name}/**" for name in ("fixtures", "testdata", "data", "resources", "support"))
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'""")


class Language(Ecosystem):
    def test_paths(self, edits: list[Edit], merged: Tree) -> list[str]:
        return ["test/**", "tests/**", "spec/**", "t/**", "**/src/test/**"]

    def adds_test_function(self, before: bytes, after: bytes) -> bool:
        return after.count(b"\n") > before.count(b"\n")

    def recipe(self, subject: Subject) -> Recipe:
        return Recipe(language="custom", runner="junit-xml")

    def amend(self, subject: Subject, attempt: Attempt) -> list[Recipe]:
        return []

    def lock(self, subject: Subject, recipe: Recipe) -> Lock:
        toolchain = subject.workshop.conda([*recipe.toolchain, *recipe.tools], subject.date)
        return Lock(toolchain, {"setup.sh": "true\n"}, runs_code=False)

    def spec(self, subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
        is_test = Globs(subject.change.test_paths)
        units = [
            path
            for path in subject.merged.entries
            if _UNIT.fullmatch(posixpath.basename(path)) and path in is_test and path not in _DATA
        ]
        if not units:
            raise Rejection("no_tests_to_run", "No file among its tests is named as a test is.")
        touched = [edit.path for edit in subject.change.tests if edit.path in units]
        return Spec(
            runner="junit-xml",
            targets=sorted(units if subject.whole_suite else touched or units),
            install=f"cd {shlex.quote(posixpath.join(REPO, recipe.directory))}\n{recipe.install}\n",
            # Nothing says what the install reads, so any change runs it again.
            build_inputs=[] if recipe.build_inputs else ["**/*"],
        )

    def changed_tests(self, subject: Subject, run: Run) -> set[str]:
        return set()

    def default_indexes(self, workshop: Workshop) -> str:
        return ""

    def needs(self, evidence: Evidence) -> list[Need]:
        """With no syntax to go by: new words and quoted text that the fix and the tests share."""
        from .needs import Literals, Need, new_messages

        def strings(code: bytes) -> list[str]:
            return [double or single for double, single in _STRING.findall(code.decode(errors="replace"))]

        def names(code: bytes) -> list[str]:
            return re.findall(r"[^\W\d]\w+", _STRING.sub("", code.decode(errors="replace")))

        tests = b"\n".join(file.after for file in evidence.tests)
        used = set(names(tests))
        homes = {name: file.path for file in evidence.source for name in names(file.after) if name in used}
        source = [Literals(file.path, strings(file.before), strings(file.after)) for file in evidence.source]
        new = [Need("name", name, path) for name, path in homes.items() if not evidence.base_has_word(name)]
        return new + new_messages(evidence, source, set(), set(strings(tests)))
