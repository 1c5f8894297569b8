"""JavaScript and TypeScript: npm, pnpm or yarn for dependencies; jest, vitest, mocha or `node --test`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...verifier.globs import Globs
from .. import Ecosystem
from . import amendments, locking, project, recipes, runner_settings, test_files

if TYPE_CHECKING:
    from ...history.change import Edit
    from ...history.git import Tree
    from ...task.evidence import Evidence
    from ..needs import Need


class Language(Ecosystem):
    other = (
        *("**/package.json", "**/package-lock.json", "**/npm-shrinkwrap.json", "**/pnpm-*.yaml"),
        *("**/yarn.lock", "**/bun.lock*", "**/.*rc", "**/.*rc.*", "**/.*ignore", "**/.*-version"),
        *("*.config.*", "**/eslint.config.*", "renovate.json", "jsr.json", "deno.json", "biome.json*"),
        *("website/**", "playground/**", "benchmark/**", *runner_settings.CONFIGURATION),
    )

    adds_test_function = staticmethod(test_files.adds_test_function)
    changed_tests = staticmethod(test_files.changed_tests)
    recipe = staticmethod(recipes.from_manifests)
    amend = staticmethod(amendments.amend)
    lock = staticmethod(locking.lock)
    default_indexes = staticmethod(locking.default_indexes)
    spec = staticmethod(project.spec)

    def test_paths(self, edits: list[Edit], merged: Tree) -> list[str]:
        known = test_files.test_paths(edits, merged)
        is_known = Globs(known)
        return [*known, *runner_settings.set_up_paths([e for e in edits if e.path not in is_known], merged)]

    def needs(self, evidence: Evidence) -> list[Need]:
        from .interface import needs

        return needs(evidence)
