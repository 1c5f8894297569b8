"""Adds the instruction and task.toml to each gated task, and publishes them.

In:  gate.json, gated/ and pull.json
Out: verdict.json and task/ per PR; results/tasks/ and results/manifest.json
"""

HOSTS = [paths.HOSTS] if plan.settings["egress"] == "blackhole" else []


def verdicts(_):
    candidates = read_json(Path(checkpoints.candidates.get().output[0]))["candidates"]
    return [paths.folder_of(c["repo_id"], c["pr"]) / "verdict.json" for c in candidates]


rule blackhole_hosts:
    input:
        ancient(paths.SANDBOX),
    output:
        paths.HOSTS,
    log:
        paths.WORK / "blackhole_hosts.stderr",
    # Every task waits for it.
    priority: 3
    localrule: True
    params:
        settings=lambda _: plan.values(
            "blackhole_hosts",
            "base_image",
            forge_urls=sorted({source.forge_url for source in plan.sources.values()}),
        ),
    shell:
        STEP


rule assemble:
    input:
        gate=f"{PR}/gate.json",
        pull=f"{PR}/pull.json",
        hosts=HOSTS,
    output:
        f"{PR}/verdict.json",
    log:
        f"{PR}/assemble.stderr",
    priority: 2
    threads: 1
    resources:
        mem_mb=1000,
        runtime=2,
    params:
        settings=lambda _: plan.values("egress", "min_problem_statement_words"),
        code=plan.code("assemble"),
    run:
        run_step(rule, output, params.settings, log)


rule manifest:
    input:
        candidates=paths.CANDIDATES,
        verdicts=verdicts,
    output:
        paths.MANIFEST,
    log:
        paths.WORK / "manifest.stderr",
    localrule: True
    params:
        settings=lambda _: json.dumps(plan.public_settings()),
        code=plan.code("manifest"),
    shell:
        STEP
