"""An agent that misbehaves fails its attempt with a reason, and harms no other."""

from contextlib import ExitStack

import pytest
from review.scripted import KINDS, Bench, agent_image, scripted

pytestmark = pytest.mark.slow

REASONS = {
    "crashes": "exited with status 3",
    "hangs": "timed out after 3 s",
    "floods": "flooded its output",
    "writes-nothing": "wrote no file at RB_OUT",
    "writes-half": "wrote malformed JSON",
    "wrong-head": "named the wrong head",
    "links": "left a link at RB_OUT",
    "links-to-itself": "left a link at RB_OUT",
    "pipes": "left something other than a regular file",
    "writes-too-much": "wrote more than 8 MiB",
}


@pytest.fixture(scope="module", params=KINDS)
def run(request, tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("bad"))
    with ExitStack() as stack:
        image = stack.enter_context(agent_image()) if request.param == "image" else None
        agents = [scripted(does, image, pr_timeout_seconds=3 if does == "hangs" else 900) for does in REASONS]
        return bench, bench.review([*agents, scripted("finds-it", image)], review_attempts=1, status=1).output


@pytest.mark.parametrize(("does", "reason"), REASONS.items())
def test_it_fails_with_a_reason_and_gets_no_score(run, does, reason):
    bench, output = run
    agent = bench.agent(does)
    (failure,) = agent["failures"]
    assert reason in failure["reason"]
    assert f"it {failure['reason']}. See {failure['log']}" in output
    assert (agent["status"], agent["scores"]) == ("failed", None)
    assert (bench.folder / failure["log"]).stat().st_size < 2 << 20


def test_only_the_good_agent_is_scored_and_published(run):
    bench, _ = run
    assert bench.agent("finds-it")["scores"]["macro"]["overall"]["location_recall"] == 1
    assert [path.name for path in (bench.folder / "results/review/findings").iterdir()] == ["finds-it"]
