"""Runs a task's tests once, on the base tree plus a patch."""

import json
from pathlib import Path

from . import runners
from .canary import canary_words
from .launch import Launch, Launcher, MachineFault
from .layout import JOB, PYTHON, REPO
from .patches import PATCH_LIMIT, readings
from .results import TEST_LIMIT, Run
from .spec import Spec

_HERE = Path(__file__).parent
# Per process, in KB: 8 GB of memory and 512 MB a file. The kernel ends the tests before the verifier.
_LIMITS = "ulimit -c 0 -d 8388608 -f 524288; echo 1000 2>&- >/proc/self/oom_score_adj || true"


def run_tests(spec: Spec, patch: bytes, launcher: Launcher) -> Run:
    if len(patch) > PATCH_LIMIT:
        return Run(error=f"the patch is larger than {PATCH_LIMIT >> 20} MB", exit_code=1)
    runner = runners.load(spec.runner)(spec, canary_words(spec))
    outcome = launcher(_launch(spec, patch, runner))
    progress, _, report = outcome.stdout.partition(b"\n")
    if progress == b"staged installed":
        run = runner.read(report, outcome.exit_code)
    elif progress == b"staged":
        run = Run(error="the project does not install", exit_code=outcome.exit_code)
    elif progress == b"refused":
        run = Run(error=f"the patch does not apply: {outcome.tail(2)}", exit_code=1)
    elif outcome.stopped:
        run = Run(exit_code=outcome.exit_code)
    else:
        raise MachineFault(f"Could not lay out the work tree: {outcome.tail()}")
    if outcome.stopped:
        run.error = f"the run {outcome.stopped}"
    if len(run.statuses) > TEST_LIMIT:
        run = Run(error=f"the run has more than {TEST_LIMIT} tests", exit_code=run.exit_code)
    run.log = outcome.log
    return run


def _launch(spec: Spec, patch: bytes, runner: runners.Runner) -> Launch:
    patches = readings(patch)
    plan = {
        "patches": len(patches),
        "hidden": [[file.path, file.mode] for file in spec.hidden],
        "delete": spec.delete,
        "protected": spec.protected,
        "build_inputs": spec.build_inputs,
        "install": spec.install,
        "build_output": spec.settings.get("build_output"),
    }
    files = {
        **runner.files(),
        "stage/__main__.py": (_HERE / "inside/stage.py").read_bytes(),
        "stage/globs.py": (_HERE / "globs.py").read_bytes(),
        "stage/plan.json": json.dumps(plan).encode(),
        **{f"stage/patch-{number}": text for number, text in enumerate(patches)},
        **{f"stage/hidden-{number}": file.content for number, file in enumerate(spec.hidden)},
    }
    script = f"{_LIMITS}\ncd {REPO}\n{PYTHON} {JOB}/stage\nexec 3>&1 1>&2\n{runner.script()}\n"
    return Launch(script, spec.timeout, files, spec.variables)
