"""The `mergemine` command."""

import argparse
import gc
import json
import os
import re
import sys
from itertools import takewhile
from pathlib import Path

from . import __version__
from .errors import BadInput, MachineFault
from .review.agent.commands import add_commands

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
    commands.add_parser(
        "run",
        help="mine repositories",
        usage="mergemine run [snakemake arguments]",
        description=_RUN_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    grade = commands.add_parser(
        "grade",
        help="score a patch against a task, or predictions against a dataset",
        usage="%(prog)s [options] TASK_DIR PATCH\n       %(prog)s [options] DATASET PREDICTIONS",
        description="Prints the reward details, or a summary of them, as JSON. "
        "Exits 0 on any verdict, and 1 when one is missing.",
    )
    grade.set_defaults(act=_grade)
    grade.add_argument("task", type=Path, metavar="TASK_DIR", help="one task, or a folder of them")
    grade.add_argument(
        "patch",
        type=Path,
        metavar="PATCH",
        help="a diff against the base, empty for no change; or SWE-bench predictions",
    )
    grade.add_argument("--sandbox", choices=("auto", "local", "docker"), default="auto")
    grade.add_argument("--log", type=Path, metavar="FILE", help="for one task: write the tests' output here")
    grade.add_argument(
        "--output", type=Path, metavar="FILE", help="for a dataset: its verdicts (PREDICTIONS.graded.jsonl)"
    )
    grade.add_argument("--jobs", type=int, metavar="N", help="for a dataset: how many at once (one per core)")
    explain = commands.add_parser("explain", help="say why a PR was rejected, and what to change")
    explain.set_defaults(act=_explain)
    explain.add_argument("repo", metavar="REPO", help="as in `repos`")
    explain.add_argument("pr", metavar="PR", help="its number")
    cache = commands.add_parser("cache", help="show or free built environments and downloads")
    cache.set_defaults(act=_cache)
    cache.add_argument("--free", action="store_true", help="remove all that no run is using")
    bench = commands.add_parser("bench", help="time each stage and command on a repository")
    bench.set_defaults(act=_bench)
    bench.add_argument("repo", metavar="REPO", help="as in `repos`")
    bench.add_argument("settings", nargs="*", metavar="NAME=VALUE", help="such as limit=100 or prs=12,13")
    bench.add_argument("--mining-only", action="store_true")
    add_commands(commands)
    for command in commands.choices.values():
        command.add_argument("--version", action="version", version=f"mergemine {__version__}")
    if parser.parse_known_args()[0].command == "run":
        _run(sys.argv[sys.argv.index("run") + 1 :])
    arguments = parser.parse_args()
    try:
        arguments.act(arguments)
    except (BadInput, MachineFault, OSError) as error:
        sys.exit(f"mergemine {arguments.command}: {error}")
    except KeyboardInterrupt:
        # The sandboxes end with us, and no thread need be waited for.
        os._exit(130)


def _check_settings(arguments: list[str]) -> None:
    """Refuses what Snakemake would misread without a word."""
    problem = ""
    if sum(word == "-C" or word.partition("=")[0] == "--config" for word in arguments) > 1:
        problem = "Only the last --config would count. Give it once, with every setting after it."
    elif "--config" in arguments:
        settings = takewhile(lambda word: word[:1] != "-", arguments[arguments.index("--config") + 1 :])
        if stray := next((word for word in settings if "=" not in word), ""):
            problem = f"`{stray}` is no NAME=VALUE. If it is a target, put it before --config."
    if arguments and re.match(r"\w+=", arguments[0]):
        problem = f"`{arguments[0]}` would be read as a target. Put settings after --config."
    if problem:
        print(problem, file=sys.stderr)
        sys.exit(2)


def _run(arguments: list[str]) -> None:
    _check_settings(arguments)
    package = Path(__file__).parent
    # A wheel holds the workflow; a checkout has it at its top.
    snakefile = next(
        filter(Path.exists, [package / "workflow/Snakefile", package.parent.parent / "Snakefile"])
    )
    # Snakemake's imports make no garbage, and looking for some is a fifth of its start.
    gc.disable()
    import snakemake.cli

    gc.freeze()
    gc.enable()
    sys.argv = ["snakemake", "--snakefile", str(snakefile), *arguments]
    snakemake.cli.main()


def _grade(arguments: argparse.Namespace) -> None:
    from .grading import grade_with_log
    from .verifier.patches import PATCH_LIMIT

    if not any((arguments.task / part).exists() for part in ("environment", "task.toml")):
        return _grade_dataset(arguments)
    if arguments.output or arguments.patch.suffix in (".json", ".jsonl"):
        raise BadInput(
            f"{arguments.task} is one task, which takes a diff and prints its verdict. "
            "For predictions or --output, give the folder of tasks that holds it."
        )
    with arguments.patch.open("rb") as patch:
        details, log = grade_with_log(arguments.task, patch.read(PATCH_LIMIT + 1), arguments.sandbox)
    print(json.dumps(details, indent=1))
    if arguments.log:
        arguments.log.parent.mkdir(parents=True, exist_ok=True)
        arguments.log.write_bytes(log)


def _grade_dataset(arguments: argparse.Namespace) -> None:
    from .grading.bulk import grade_all

    if arguments.log:
        raise BadInput(f"--log is for one task, and {arguments.task} is none. Give a task's own folder.")
    output = arguments.output or arguments.patch.with_name(f"{arguments.patch.stem}.graded.jsonl")
    jobs = max(1, arguments.jobs or os.cpu_count() or 1)
    summary = grade_all(arguments.task, arguments.patch, output, jobs, arguments.sandbox)
    print(json.dumps({**summary, "verdicts": str(output)}, indent=1), flush=True)
    if problems := summary["not_graded"]:
        raise BadInput("\n".join([f"{len(problems)} not graded. The others are kept.", *problems[:10]]))


def _explain(arguments: argparse.Namespace) -> None:
    from .report.explain import explain

    print(explain(arguments.repo, arguments.pr))


def _bench(arguments: argparse.Namespace) -> None:
    from .benchmark import benchmark

    benchmark(arguments.repo, arguments.settings, mining_only=arguments.mining_only)


def _cache(arguments: argparse.Namespace) -> None:
    from .caches import show

    print(show(free=arguments.free))
