"""Stands in for candidates.smk when `reproduce` is set. Every later rule is the same as in mining.

In:  a manifest with its pins, or SWE-bench rows and their repositories
Out: candidates.json; and per candidate change.json, pull.json, published.json and, from a manifest, pinned.json
"""


checkpoint candidates:
    output:
        paths.CANDIDATES,
    log:
        paths.WORK / "candidates.stderr",
    localrule: True
    params:
        settings=lambda _: plan.values(
            "clones",
            "limit",
            origin=vars(plan.origin),
            prs=plan.prs or plan.settings["prs"],
            recipes=plan.recipes,
            sources=[vars(source) for source in plan.sources.values()],
        ),
        stamp=plan.origin.stamp(),
        code=plan.code("reproduce"),
    shell:
        STEP.replace("{rule}", "reproduce")
