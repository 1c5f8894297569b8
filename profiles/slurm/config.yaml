# `mergemine run --workflow-profile slurm`. It takes the default profile's place. See docs/clusters.md.
executor: slurm
# Submissions at once.
jobs: 100
# Each submission works through ten PRs, one after another.
groups: {run_tests: prs, gate: prs, assemble: prs}
group-components: {prs: 10}
cores: 1
slurm-init-seconds-before-status-checks: 5
# It works without an accounting database.
slurm-status-command: squeue
latency-wait: 60
scheduler: greedy
retries: 2
keep-going: true
rerun-incomplete: true
nolock: true
