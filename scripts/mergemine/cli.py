"""The `mergemine` command."""

import argparse
import json
import os
import sys
from pathlib import Path

from . import __version__
from .errors import BadInput, MachineFault

_RUN_HELP = """\
Mines merged pull requests into results/tasks/, in the current folder. Settings come from ./config.yaml
and from --config; with no repository, a small generated example is mined.

examples:
  mergemine run --config repos=owner/name limit=100
  mergemine run --cores 4 --config repos=path/to/clone prs=12,13
  mergemine run --dry-run

Every other argument goes to Snakemake; `snakemake --help` lists them."""


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="mergemine", description="Turns merged pull requests into Harbor tasks."
    )
    parser.add_argument("--version", action="version", version=f"mergemine {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="mine repositories",
        usage="mergemine run [snakemake arguments]",
        description=_RUN_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    grade = commands.add_parser(
        "grade",
        help="score a patch against a task",
        description="Prints the reward details as JSON. Exits 0 on any verdict, and 1 when there is none.",
    )
    grade.add_argument("task", type=Path, metavar="TASK_DIR")
    grade.add_argument(
        "patch", type=Path, metavar="PATCH", help="a diff against the base; empty for no change"
    )
    grade.add_argument("--sandbox", choices=("auto", "local", "docker"), default="auto")
    grade.add_argument("--log", type=Path, metavar="FILE", help="write the tests' output here")
    for command in (run, grade):
        command.add_argument("--version", action="version", version=f"mergemine {__version__}")
    if parser.parse_known_args()[0].command == "run":
        _run(sys.argv[sys.argv.index("run") + 1 :])
    else:
        _grade(parser.parse_args())


def _run(arguments: list[str]) -> None:
    package = Path(__file__).parent
    # A wheel holds the workflow; a checkout has it at its top.
    snakefile = next(
        filter(Path.exists, [package / "workflow/Snakefile", package.parent.parent / "Snakefile"])
    )
    os.execv(
        sys.executable, [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(snakefile), *arguments]
    )


def _grade(arguments: argparse.Namespace) -> None:
    from .grading import grade
    from .verifier.patches import PATCH_LIMIT

    try:
        with arguments.patch.open("rb") as patch:
            details, log = grade(arguments.task, patch.read(PATCH_LIMIT + 1), arguments.sandbox)
        if arguments.log:
            arguments.log.write_bytes(log)
    except (BadInput, MachineFault, OSError) as error:
        sys.exit(f"No reward: {error}")
    print(json.dumps(details, indent=1), flush=True)
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)
