"""Java: Maven for dependencies and generated code, javac and the JUnit Platform for tests."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import Ecosystem
from . import locking, project, recipes, test_files

if TYPE_CHECKING:
    from ...task.evidence import Evidence
    from ..needs import Need


class Language(Ecosystem):
    other = (
        *(
            "**/pom.xml",
            "**/.mvn/**",
            "**/mvnw",
            "**/mvnw.cmd",
            "**/*.gradle",
            "**/*.gradle.kts",
            "gradle/**",
        ),
        *(
            "gradlew",
            "gradlew.bat",
            "**/src/site/**",
            "**/src/changes/**",
            "**/src/conf/**",
            "*.adoc",
            "*.xml",
        ),
    )

    test_paths = staticmethod(test_files.test_paths)
    adds_test_function = staticmethod(test_files.adds_test_function)
    changed_tests = staticmethod(test_files.changed_tests)
    recipe = staticmethod(recipes.from_manifests)
    amend = staticmethod(recipes.amend)
    lock = staticmethod(locking.lock)
    default_indexes = staticmethod(locking.default_indexes)
    spec = staticmethod(project.spec)

    def needs(self, evidence: Evidence) -> list[Need]:
        from .interface import needs

        return needs(evidence)
