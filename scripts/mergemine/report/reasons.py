"""What to change after each kind of rejection. Its detail says what happened."""

_RECIPE = "Give the repository a recipe in config.yaml (docs/recipes.md)"
_PATHS = f"If a file was put on the wrong side: {_RECIPE.lower()} with `test_paths` or `source_paths`."
_CLONE = "Mine a full clone whose HEAD reaches it."
_NOTHING = "No setting changes this: the PR cannot give a task with a sound reward."

REMEDIES = {
    "unknown_pr": "Check the number. A rebase-merged PR is found only with a token (docs/forges.md).",
    "not_in_history": _CLONE,
    "missing_object": _CLONE,
    "draft": "Set skip_drafts=false.",
    "branch_sync": "Mine the PRs that it carries, each of which is a task of its own.",
    "duplicate": "Mine the PR that made the fix first.",
    "no_test_change": _PATHS,
    "no_source_change": _PATHS,
    "no_tests_to_run": _PATHS,
    "unsupported_language": f"{_RECIPE} whose test command writes JUnit XML (docs/junit-xml.md).",
    "unsupported_runner": f"{_RECIPE} whose test command writes JUnit XML (docs/junit-xml.md).",
    "too_many_files": "Raise max_files_per_pr.",
    "no_new_test_function": "Set require_new_test_funcs=false, so that the test runs decide.",
    "short_statement": "Lower min_problem_statement_words, or set a token to read issues (docs/forges.md).",
    "lite_filter": "Set lite_filter=false.",
    "patch_does_not_apply": "Check the row's patches against its base_commit.",
    "unresolvable_dependencies": f"{_RECIPE} with other `dependencies`, or set `llm`.",
    "environment_failed": f"{_RECIPE} that adds what the log misses, or set `llm`.",
    "tests_did_not_finish": "If the tests are only slow, raise validation_timeout_sec.",
    "regression": f"If the test fails only for want of a tool or package: {_RECIPE.lower()}.",
    "no_fail_to_pass": f"If its tests prove the fix only on another version: {_RECIPE.lower()} with that "
    "`toolchain`. To keep it ungated, set require_fail_to_pass=false.",
    "too_few_fail_to_pass": "Lower min_fail_to_pass.",
    "leak": f"If the environment can do without that file: {_RECIPE.lower()} that leaves it out.",
    "flaky": "If the machine was overloaded, try again with `mergemine run --forcerun gate`.",
    "gate_failed": "If the machine was overloaded, try again with `mergemine run --forcerun gate`.",
    "failed": "This is no verdict. Mend the cause, and run the same command again.",
}


def remedy(reason: str) -> str:
    return REMEDIES.get(reason, _NOTHING)
