"""Turns merged pull requests into Harbor tasks. config.yaml lists the settings."""

import json
import sys
from pathlib import Path

from mergemine import paths
from mergemine.files import read_json
from mergemine.lifecycle import Lifecycle, drop_default_rate_limit
from mergemine.workers import run_step

lifecycle = Lifecycle(workflow)
plan = lifecycle.plan

PYTHON = sys.executable
# Each candidate's own folder.
PR = f"{paths.WORK}/{{repo}}/{{pr}}"
# In MB. As much as a test process may take, so that a cluster does not end the job first.
TEST_MEMORY = 9000
# Every rule runs the step of its own name: by this command, or by `run_step` if it runs for each PR.
STEP = "exec {PYTHON:q} -P -m mergemine.steps.{rule} {output:q} {params.settings:q} 2> {log:q}"


wildcard_constraints:
    repo=r"[^/]+",
    pr=r"\d+",


rule all:
    input:
        paths.MANIFEST,


include: "rules/reproduce.smk" if plan.origin else "rules/candidates.smk"
include: "rules/sandbox.smk"
include: "rules/tests.smk"
include: "rules/gate.smk"
include: "rules/tasks.smk"
include: "rules/publish.smk"
include: "rules/review_cases.smk"
include: "rules/review.smk"


onstart:
    drop_default_rate_limit(workflow)


onsuccess:
    lifecycle.report()


onerror:
    lifecycle.report_failure()
