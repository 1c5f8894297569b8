"""Go: modules for dependencies, the testing package for tests."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import Ecosystem
from . import locking, project, recipes, test_files

if TYPE_CHECKING:
    from ...task.evidence import Evidence
    from ..needs import Need


class Language(Ecosystem):
    # Folders such as `doc` and `changelog` hold packages as often as prose.
    other = (*(f"!{name}/**/*.go" for name in ("doc", "changelog", "changes", "news")), *project.MANIFESTS)

    test_paths = staticmethod(test_files.test_paths)
    changed_tests = staticmethod(test_files.changed_tests)
    recipe = staticmethod(recipes.from_manifests)
    amend = staticmethod(recipes.amend)
    lock = staticmethod(locking.lock)
    default_indexes = staticmethod(locking.default_indexes)
    spec = staticmethod(project.spec)

    def adds_test_function(self, before: bytes, after: bytes) -> bool:
        old, new = (test_files.test_functions(side.decode(errors="replace")) for side in (before, after))
        return not new.keys() <= old.keys()

    def needs(self, evidence: Evidence) -> list[Need]:
        from .interface import needs

        return needs(evidence)
