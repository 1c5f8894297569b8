"""Bisects with each gated fix's tests to the earlier PR that brought its bug in.

In:  gate.json, gated/ and pull.json
Out: results/review/corpus.json, golden/, proof/ and cases.json
"""

from mergemine.review.cases.layout import INDEX, PROOF, SEARCH
from mergemine.review.cases.plan import CORPUS_LOG, CasesPlan
from mergemine.review.layout import CORPUS, GOLDEN

cases = CasesPlan(lifecycle)


def searches(_):
    return cases.searches(checkpoints.candidates.get().output[0])


rule review_cases:
    input:
        CORPUS,
        GOLDEN,
        PROOF,
        INDEX,
    localrule: True


rule find_culprit:
    input:
        gate=f"{PR}/gate.json",
        sandbox=ancient(paths.SANDBOX),
    output:
        f"{PR}/{SEARCH}",
    log:
        f"{PR}/{SEARCH.with_suffix('.stderr')}",
    threads: 1
    resources:
        mem_mb=TEST_MEMORY,
        # Of its many runs, it lets only two reach the time limit.
        runtime=lambda _, attempt: plan.minutes(runs=8) * attempt,
    params:
        settings="null",
        code=cases.searching,
    shell:
        STEP


rule review_corpus:
    input:
        # It is newer whenever a fix's words are.
        manifest=lifecycle.wanted_manifest,
        searches=searches,
    output:
        CORPUS,
        directory(GOLDEN),
        directory(PROOF),
        INDEX,
    log:
        CORPUS_LOG,
    localrule: True
    params:
        settings="null",
        code=cases.writing,
    shell:
        STEP.replace("{output:q}", "{output[0]:q}")
