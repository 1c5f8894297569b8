"""Runs each reviewer on each PR of a corpus, and scores it.

In:  the corpus, its golden files and the agents
Out: results/review/scores.json and results/review/findings/
"""

from mergemine.review import layout
from mergemine.review.plan import ReviewPlan

reviews = ReviewPlan(lifecycle)
RUN = str(layout.run_folder("{agent}", "{round}", "{key}"))


localrules:
    review,
    review_setup,
    review_schedule,
    review_scores,


rule review:
    input:
        layout.SCORES,


checkpoint review_setup:
    input:
        lambda _: reviews.corpus(),
    output:
        layout.SETUP,
    log:
        layout.WORK / "review_setup.stderr",
    retries: 0
    params:
        settings=lambda _: reviews.setup(),
        # It runs every time: a tag may have moved, and reviews that failed are due again.
        started=reviews.started,
    shell:
        STEP


# Reviews cost money, so no setting and no edit of our code reruns one: only a change to the agent or the PR.
rule review_pr:
    input:
        agent=layout.AGENTS / "{agent}.json",
        pull=layout.PULLS / "{key}.json",
    output:
        f"{RUN}/{layout.OUTCOME}",
    log:
        f"{RUN}/review_pr.stderr",
    params:
        settings="null",
    shell:
        STEP


checkpoint review_schedule:
    input:
        setup=layout.SETUP,
        first=lambda _: reviews.first_outcomes(checkpoints.review_setup.get().output[0]),
    output:
        layout.SCHEDULE,
    log:
        layout.WORK / "review_schedule.stderr",
    params:
        settings="null",
    shell:
        STEP


rule review_judge:
    input:
        outcome=f"{RUN}/{layout.OUTCOME}",
        golden=layout.GOLDEN_COPIES / "{key}.json",
    output:
        f"{RUN}/{layout.JUDGEMENT}",
    log:
        f"{RUN}/review_judge.stderr",
    params:
        settings=lambda _: reviews.judging(),
    shell:
        STEP


rule review_scores:
    input:
        schedule=layout.SCHEDULE,
        results=lambda _: reviews.results(checkpoints.review_schedule.get().output[0]),
    output:
        layout.SCORES,
    log:
        layout.WORK / "review_scores.stderr",
    params:
        settings=lambda _: reviews.judging(),
    shell:
        STEP
