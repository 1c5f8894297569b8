"""The start and the end of a run, as the Snakefile calls them."""

import logging
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from .errors import BadInput
from .files import read_json, to_json, write_file
from .manifest import compile_manifest, last_words
from .paths import CANDIDATES, EXPORTS, MANIFEST, REPORT, REVIEW_SCORES, WORK, folder_of
from .plan import Plan
from .report.page import write_report
from .reproduce.summary import reproduction_summary
from .terminal import Progress, failures, summary


class Lifecycle:
    def __init__(self, workflow: Any) -> None:
        # On a full disk, each line of Snakemake's log would print a traceback.
        logging.raiseExceptions = False
        self.started = time.time()
        self.progress = Progress(self.report)
        # Other targets' last words. Each is told whether all jobs finished, and returns why it failed.
        self.epilogues: list[Callable[[bool], str]] = []
        is_real = workflow.is_main_process and not workflow.output_settings.dryrun
        try:
            # Not Snakemake's own reading of those files, in which 3.10 is 3.1.
            self.plan = Plan(workflow.config_settings.configfiles, dict(workflow.config_settings.config))
            if is_real:
                self.plan.claim_folder()
                for notice in self.plan.notices:
                    print(notice, file=sys.stderr)
        except (BadInput, OSError) as error:
            _stop(str(error), 2)
        if is_real and not (workflow.output_settings.verbose or workflow.output_settings.printshellcmds):
            for handler in logging.getLogger("snakemake.logging").handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.addFilter(self.progress)

    def refuse(self, problem: BadInput) -> NoReturn:
        """For a setting that only one target checks."""
        _stop(str(problem), 2)

    def wanted_manifest(self, _: Any) -> Path:
        """For a target that passes the tasks on. An upload would delete those that it does not have."""
        if displaced := self.plan.displaced:
            _stop(
                f"{displaced[0]} was mined in this folder, but `repos` is not set, so the example would take "
                "its place. Give the settings that you mined with, or keep them in config.yaml.",
                2,
            )
        return MANIFEST

    def report(self) -> None:
        self.progress.end_line()
        _update_report()
        if MANIFEST.exists():
            manifest = read_json(MANIFEST)
            # A review of another corpus has mined nothing.
            if manifest["repos"] and (not self.epilogues or MANIFEST.stat().st_mtime > self.started):
                print(summary(manifest), flush=True)
                if self.plan.displaced and not self.epilogues:
                    print(
                        f"`repos` is not set, so that is the example. Your own tasks are kept in {WORK}/.",
                        flush=True,
                    )
            if reproduction := manifest.get("reproduction", {}):
                print(reproduction_summary(reproduction), flush=True)
            for said in filter(Path.exists, EXPORTS.values()):
                print(*read_json(said), sep="\n", flush=True)
            if manifest["failed"]:
                _stop(failures(manifest), 1)
            if not reproduction.get("holds", True):
                _stop("The dataset was not reproduced in full.", 1)
        self._end_other_targets(finished=True)

    def _end_other_targets(self, *, finished: bool) -> None:
        if problems := [said for epilogue in self.epilogues if (said := epilogue(finished))]:
            _stop("\n".join(problems), 1)

    def report_failure(self) -> None:
        """Some job failed. The tasks that did finish are published all the same."""
        self.progress.end_line()
        self._end_other_targets(finished=False)
        if said := last_words(WORK):
            _stop(said, 1)
        folders = (
            (folder_of(c["repo_id"], c["pr"]) for c in read_json(CANDIDATES)["candidates"])
            if CANDIDATES.exists()
            else ()
        )
        if any(map(last_words, folders)):
            try:
                write_file(MANIFEST, to_json(compile_manifest(self.plan.public_settings())))
            except OSError as error:
                _stop(f"Cannot write the results: {error}. Finished work is kept.", 1)
            self.report()
        _stop("The run did not finish; .snakemake/log/ has its log. The same command carries on.", 1)


def drop_default_rate_limit(workflow: Any) -> None:
    """No option turns it off. It adds a timer per job that wakes the scheduler every second from then on."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def _update_report() -> None:
    """It is no rule, since it must also follow a run that failed, and a review that mined nothing."""
    sources = [path.stat().st_mtime_ns for path in (MANIFEST, REVIEW_SCORES) if path.exists()]
    if sources and (not REPORT.exists() or REPORT.stat().st_mtime_ns <= max(sources)):
        try:
            write_report()
        except OSError as error:
            _stop(f"Cannot write {REPORT}: {error}. Finished work is kept.", 1)


def _stop(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr, flush=True)
    logging.shutdown()
    # Snakemake would wrap an exception, SystemExit too, in a traceback.
    os._exit(status)
