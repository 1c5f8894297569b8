"""Lists the pull requests of every repository, and keeps those with both a fix and tests.

In:  the repositories; and their forges, where there is a token
Out: candidates.json; and per candidate change.json and pull.json, rewritten only when they differ
"""


checkpoint candidates:
    output:
        paths.CANDIDATES,
    log:
        paths.WORK / "candidates.stderr",
    # Tokens are in this machine's environment, and stay there.
    localrule: True
    params:
        settings=lambda _: plan.values(
            "limit",
            "since",
            "until",
            "skip_drafts",
            "require_new_test_funcs",
            "min_problem_statement_words",
            "lite_filter",
            "max_files_per_pr",
            is_example=not plan.settings["repos"],
            selection=plan.selection(),
        ),
        heads=plan.heads() if workflow.is_main_process else [],
        code=plan.code("candidates"),
    shell:
        STEP
