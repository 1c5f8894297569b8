"""The `swebench` and `publish` targets. Each runs whenever it is asked for, since no file tells what Docker,
a registry or the Hub still holds.

In:  the manifest and its tasks
Out: results/swebench.jsonl and images; results/dataset/; and what to tell the user
"""


rule swebench:
    input:
        lifecycle.wanted_manifest,
    output:
        paths.EXPORTS["swebench"],
    log:
        paths.WORK / "swebench.stderr",
    # The images go to this machine's Docker.
    localrule: True
    params:
        settings=lambda _: plan.values(),
    shell:
        STEP


rule publish:
    input:
        manifest=lifecycle.wanted_manifest,
        rows=[paths.EXPORTS["swebench"]] if plan.settings["image_repository"] else [],
    output:
        paths.EXPORTS["publish"],
    log:
        paths.WORK / "publish.stderr",
    localrule: True
    params:
        settings=lambda _: plan.values("dataset_name", "hub_dataset", "hub_private", "image_repository"),
    shell:
        STEP
