"""Runs a task's tests once, on the base tree plus a patch."""

import codecs
import marshal

from . import runners
from .canary import canary_words
from .globs import Globs
from .launch import Launch, Launcher, MachineFault
from .layout import JOB, PYTHON, REPO
from .patches import PATCH_LIMIT, readings
from .results import TEST_LIMIT, Run
from .spec import Spec

# Per process, in KB: 8 GB of memory and 512 MB a file. The kernel ends the tests before the verifier.
_LIMITS = "ulimit -c 0 -d 8388608 -f 524288; echo 1000 2>&- >/proc/self/oom_score_adj || true"
_START = f"""\
import sys
sys.path.append("{JOB}/stage")
from verifier.inside.stage.main import main
main("{JOB}/stage/plan")
""".encode()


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
        run = Run(error=f"the patch does not apply: {_as_saved(patch) or outcome.tail(2)}", exit_code=1)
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


def _as_saved(patch: bytes) -> str:
    """Where git would only say that it found no patch."""
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it was saved as UTF-16. Write it with `git diff --output=FILE`"
    if b"\r" in patch and b"\n" not in patch.rstrip():
        return "its lines end in CR alone. Save it with LF"
    return ""


def _launch(spec: Spec, patch: bytes, runner: runners.Runner) -> Launch:
    build_inputs = Globs(spec.build_inputs)
    plan = {
        "patches": readings(patch),
        "hidden": [(file.path, file.mode, file.content) for file in spec.hidden],
        "delete": spec.delete,
        "protected": spec.protected,
        "build_inputs": spec.build_inputs,
        "tests_are_build_inputs": any(file.path in build_inputs for file in spec.hidden),
        "install": spec.install,
        "build_output": spec.settings.get("build_output"),
    }
    files = {
        **runner.files(),
        **runners.own_modules("stage", "globs.py", "inside/stage/*.py"),
        "stage/start.py": _START,
        # It holds bytes and needs no import. Every Python since 3.4 reads this version.
        "stage/plan": marshal.dumps(plan, 4),
    }
    script = f"{_LIMITS}\ncd {REPO}\n{PYTHON} {JOB}/stage/start.py\nexec 3>&1 1>&2\n{runner.script()}\n"
    return Launch(script, spec.timeout, files, spec.variables)
