"""Rust: cargo for dependencies and tests."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .. import Ecosystem
from . import amendments, locking, project, recipes, test_files, units
from .inline_tests import RustInlineTests

if TYPE_CHECKING:
    from ...task.evidence import Evidence
    from ..needs import Need

_TEST_FUNCTION = re.compile(rb'#\[[\w:]*test\b(?>//.*|"(?:\\.|[^"\\\n])*"|[^{;]){0,400}?\bfn\s+(\w+)')


class Language(Ecosystem):
    other = (
        *("**/Cargo.toml", "**/Cargo.lock", "**/rust-toolchain", "**/rust-toolchain.toml", "**/.cargo/**"),
        *("**/benches/**", "**/examples/**", "**/fuzz/**", "xtask/**", "ci/**", "justfile"),
    )
    inline = RustInlineTests()

    test_paths = staticmethod(test_files.test_paths)
    changed_tests = staticmethod(units.changed_tests)
    recipe = staticmethod(recipes.from_manifests)
    amend = staticmethod(amendments.amend)
    lock = staticmethod(locking.lock)
    default_indexes = staticmethod(locking.default_indexes)
    spec = staticmethod(project.spec)

    def adds_test_function(self, before: bytes, after: bytes) -> bool:
        old, new = _TEST_FUNCTION.findall(before), _TEST_FUNCTION.findall(after)
        return len(new) > len(old) or not set(new) <= set(old)

    def needs(self, evidence: Evidence) -> list[Need]:
        from .interface import needs

        return needs(evidence)
