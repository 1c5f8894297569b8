"""A skeleton's `Cargo.lock`: the repository's own, or else one resolved as of the PR's date."""

from __future__ import annotations

import shlex
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from ...bootstrap.recipe import Recipe
from ...files import to_json
from ...sandbox.conda_solve import Packages
from ...sandbox.failures import BUILD_TIMEOUT, require_success
from ...verifier.launch import Launch
from ...verifier.layout import JOB, PYTHON
from . import versions
from .workspace import Workspace, join

if TYPE_CHECKING:
    from ...bootstrap.subject import Subject

# In a recipe's `dependencies`: ignore Cargo.lock, and resolve from the releases before this day.
BEFORE = "before="
ONLINE = "export CARGO_NET_OFFLINE=false CARGO_HOME=/tmp/cargo CARGO_NET_GIT_FETCH_WITH_CLI=true"
# cargo's options for the host's mirror, if it has one.
MIRROR = """${CARGO_MIRROR:+--config 'source.crates-io.replace-with="mirror"'} \\
  ${CARGO_MIRROR:+--config "source.mirror.registry='$CARGO_MIRROR'"}"""


def day_given(recipe: Recipe) -> str:
    return next((line.removeprefix(BEFORE) for line in recipe.dependencies if line.startswith(BEFORE)), "")


def resolve(
    subject: Subject, recipe: Recipe, toolchain: Packages, space: Workspace, skeleton: dict[str, str]
) -> str:
    files = {f"tree/{name}": text for name, text in skeleton.items() if ".cargo/" not in name}
    own = join(space.folder, "Cargo.lock")
    if own in space.tree and not day_given(recipe):
        files[f"tree/{own}"] = space.tree.text(own)
        command = f"cargo {MIRROR} update --workspace"
    else:
        files["dated_index.py"] = (Path(__file__).parent / "inside/dated_index.py").read_text()
        files["job.json"] = to_json(_days(subject, recipe, toolchain, space)).decode()
        command = f"{PYTHON} {JOB}/dated_index.py {JOB}/job.json"

    def run() -> str:
        script = f"{ONLINE}\ncd {shlex.quote(join(JOB, 'tree', space.folder))}\n{command} >&2\ncat Cargo.lock"
        launch = Launch(script, BUILD_TIMEOUT, {name: text.encode() for name, text in files.items()})
        outcome = subject.workshop.run(toolchain, launch, network=True, runs_code=True)
        require_success("resolve", outcome, network=True)
        return outcome.stdout.decode()

    return subject.workshop.remembered(["cargo", toolchain, files], run)


def _days(subject: Subject, recipe: Recipe, toolchain: Packages, space: Workspace) -> dict[str, object]:
    # The month keeps locks shared, where the day itself would give each PR its own.
    month = date.fromisoformat(subject.date).replace(day=1)
    following = (month + timedelta(days=31)).replace(day=1)
    return {
        "day": day_given(recipe) or month.isoformat(),
        "last_day": day_given(recipe) or following.isoformat(),
        # A dependency may depend on the project, whose later releases hold the fix.
        "own": sorted(m["package"].get("name", "") for m in space.manifests.values() if "package" in m),
        "own_day": month.isoformat(),
        "minor": versions.minor_of(toolchain),
    }
