"""Finds an environment for one PR, and runs its tests with and without the fix.

In:  change.json
Out: lists.json, pre.log, post.log and draft/; the recipe and lock under envs/
"""


rule run_tests:
    input:
        change=f"{PR}/change.json",
        pinned=[f"{PR}/pinned.json"] if plan.is_pinned else [],
        sandbox=ancient(paths.SANDBOX),
    output:
        f"{PR}/lists.json",
    log:
        f"{PR}/run_tests.stderr",
    threads: 1
    resources:
        mem_mb=TEST_MEMORY,
        runtime=lambda _, attempt: plan.minutes(runs=4) * attempt,
    params:
        settings=lambda wildcards: plan.values(
            "validation_timeout_sec",
            "whole_suite_p2p",
            "base_image",
            recipe=plan.recipes.get(wildcards.repo, {}),
            pinned=plan.is_pinned,
        ),
        code=plan.code("run_tests"),
    run:
        run_step(rule, output, params.settings, log)
