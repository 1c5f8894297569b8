"""How a Maven project is built from its work tree, and what a submission may not change."""

from __future__ import annotations

import json
import posixpath
import shlex
from typing import TYPE_CHECKING

from ...bootstrap.lock import Lock
from ...bootstrap.recipe import Recipe
from ...errors import Rejection
from ...verifier.globs import Globs, literal
from ...verifier.layout import PYTHON
from ...verifier.spec import Hidden, Spec
from .inside.places import DESCRIPTIONS, OURS
from .inside.preparing import HOOKS
from .locking import maven_arguments
from .poms import folders_above, pom_paths
from .test_files import targets

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

_IS_HOOK = Globs(f"**/{pattern}" for pattern in HOOKS)


def spec(subject: Subject, recipe: Recipe, lock: Lock) -> Spec:
    base, merged = subject.base, subject.merged
    if not (chosen := targets(subject)):
        raise Rejection("no_tests_to_run", "No test class is touched by, or lies near, its test changes.")
    is_test, poms = Globs(subject.change.test_paths), pom_paths(merged)
    build = {
        "directory": recipe.directory,
        "modules": sorted({[recipe.directory, *folders_above(merged, path)][-1] for path in chosen}),
        "arguments": maven_arguments(recipe),
        "hooks": sorted(
            {posixpath.basename(p) for p in merged.entries if p in _IS_HOOK and p not in is_test}
        ),
    }
    changed = [edit.path for edit in subject.change.source + subject.change.other if edit.path in merged]
    changed_poms = [path for path in poms if merged.entries[path] != base.entries.get(path)]
    settings = [path for path in changed if "/.mvn/" in f"/{path}"]
    outputs = [f"{literal(posixpath.join(posixpath.dirname(pom), 'target'))}/**" for pom in poms]
    protected = ["**/.mvn/**", "**/*.class", *outputs]
    protected += [f"!{literal(path)}" for path in changed if path.endswith(".class")]
    if recipe.test_command:
        # That command may well run Maven on the work tree's POMs, so they must be the merged commit's.
        protected += map(literal, poms)
        settings += changed_poms
    # A recipe's own step may run again after a patch, when the POMs are not to be trusted.
    warm_up = f"[ -d {DESCRIPTIONS} ] || {PYTHON} {OURS} running.warm_up {shlex.quote(json.dumps(build))}"
    return Spec(
        runner="maven",
        targets=chosen,
        settings={
            **build,
            "poms": sorted({*poms, *pom_paths(base)}),
            "merged_poms": {path: merged.read(path).decode("latin-1") for path in changed_poms},
        },
        hidden=[Hidden(path, merged.entries[path].mode, merged.read(path)) for path in settings],
        protected=protected,
        install=f"{recipe.install}\n{warm_up}\n",
    )
