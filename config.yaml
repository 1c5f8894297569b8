# Every setting, with its default. A config.yaml in the folder of a run needs only those that it changes.
# `--config name=value` overrides one for that command alone. Put a target, such as `publish`, before it.

# One repository or a list: owner/name, a URL or a local path. With none, a generated example is mined.
repos: []
# Only these PRs: 12, "12,13", a list, or a list per repository.
prs: []
# Only the newest N merged PRs of each repository.
limit:
# Only PRs merged on or after this day (UTC), such as 2024-01-31.
since:
# Only PRs merged on or before this day (UTC).
until:
# Self-hosted forges, as in {git.example.org: gitlab}; or off, for git alone even with a token. See docs/forges.md.
forges: {}
# Reject PRs that their forge marks as drafts.
skip_drafts: true

# Keep only PRs that add a test function. Off, the test runs decide.
require_new_test_funcs: false
# Reject PRs whose problem statement has fewer words once leaks are stripped. One with none is always rejected.
min_problem_statement_words: 0
# Apply SWE-bench Lite's criteria: one file, three hunks, 40 words, no links, no checks of error messages.
lite_filter: false
# Reject PRs that change more files than this.
max_files_per_pr:

# Off, PRs with no fail-to-pass test go to results/ungated/.
require_fail_to_pass: true
# Reject PRs with fewer fail-to-pass tests.
min_fail_to_pass: 1
# The limit for one run of a task's tests, in mining and in grading.
validation_timeout_sec: 600
# How often the gate runs each side. More repeats catch rarer flaky tests.
gate_repeats: 1
# Take pass-to-pass tests from the whole suite, not only from the touched test files.
whole_suite_p2p: false

# Where the repository's code runs: local (bubblewrap), docker, or auto for the first that works.
sandbox: auto
# What each task's Dockerfile starts from: Debian 12, Ubuntu 22.04 or later. Add @sha256:... to pin it.
base_image: debian:bookworm-slim
# deny uses Harbor's network policy. blackhole writes a Compose file that blocks known hosts.
egress: deny
# The hosts that blackhole blocks. With none: the forges, their CDNs and each ecosystem's package hosts.
blackhole_hosts: []
# Hand-written recipes by repository, which win over what the manifests say. See docs/recipes.md.
recipes: {}

# A model, as litellm's provider/model, that repairs environments which no recipe builds. See docs/model.md.
llm:
# The address of its API, when that is not the provider's own. The key comes from the environment.
llm_endpoint:
# Caps on the model's work on one PR.
llm_max_steps: 40
llm_max_seconds: 1200
llm_max_dollars: 3
# Caps on all its work on the run's repositories, earlier runs in this folder included.
llm_run_max_steps: 400
llm_run_max_seconds: 7200
llm_run_max_dollars: 15

# Rebuild a dataset: a manifest, a published folder, SWE-bench rows or a Hub dataset. See docs/reproducing.md.
reproduce:
# Folders that hold local clones of its repositories.
clones: []

# The org/name of the dataset that `publish` writes. See docs/publishing.md.
dataset_name:
# Upload it to this Hugging Face dataset, given as owner/name.
hub_dataset:
# Whether a Hub dataset that does not exist yet is made private.
hub_private: true
# Push each task's image to this repository, such as registry.example/me/tasks.
image_repository:

# The reviewers for the `review` target: manifest files, local images, or {name: ..., command: ...}. See docs/review.md.
review_agents: []
# The PRs to review, in ReviewBench's corpus format.
review_corpus: results/review/corpus.json
# The folder of golden files. With none: golden/ beside the corpus, or up to two folders above.
review_golden:
# Only the first N PRs of the corpus.
review_limit:
# Full runs per agent, scored apart and then averaged. ReviewBench does 3.
review_rounds: 1
# How often an agent may try one PR.
review_attempts: 3
# The judge, as litellm's provider/model. With none: `llm`, or else matching by file and lines.
review_judge:
# Where the proxy finds a declared host, as in {model.internal: "127.0.0.1:8000"}. With none: DNS, port 443.
review_hosts: {}
