cores: all
# The default scheduler is several times slower with thousands of short jobs.
scheduler: greedy
scheduler-subsample: 32
# Or each `run:` would start another Snakemake. Ours only hand a job to a worker.
force-use-threads: true
# A rejection is an output, so only faults of the machine or network are retried.
retries: 2
keep-going: true
# After a kill, the same command carries on. The Snakefile holds a lock that dies with it.
rerun-incomplete: true
nolock: true
