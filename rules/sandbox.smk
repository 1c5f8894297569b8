"""Picks bubblewrap or Docker, and checks that it works.

Out: sandbox.json. Other rules take it as ancient, since no task depends on the choice.
"""


rule sandbox:
    output:
        paths.SANDBOX,
    log:
        paths.WORK / "sandbox.stderr",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        settings=lambda _: plan.values("sandbox"),
    shell:
        STEP
