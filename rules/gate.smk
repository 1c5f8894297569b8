"""Runs one task as it will ship: no leak, gold scores 1, no change scores 0.

In:  lists.json and draft/
Out: gate.json, with the final lists; and gated/
"""


rule gate:
    input:
        lists=f"{PR}/lists.json",
        sandbox=ancient(paths.SANDBOX),
    output:
        f"{PR}/gate.json",
    log:
        f"{PR}/gate.stderr",
    # A PR is finished before more are begun, so few built projects are on disk at once.
    priority: 1
    threads: 1
    resources:
        mem_mb=TEST_MEMORY,
        runtime=lambda _, attempt: plan.minutes(runs=2 * plan.settings["gate_repeats"]) * attempt,
    params:
        settings=lambda _: plan.values(
            "require_fail_to_pass", "min_fail_to_pass", "gate_repeats", pinned=plan.is_pinned
        ),
        code=plan.code("gate"),
    run:
        run_step(rule, output, params.settings, log)
