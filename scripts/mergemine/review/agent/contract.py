"""The agent's side of ReviewBench's contract: one mounted PR in, one findings file out."""

import os
from pathlib import Path

from ...errors import BadInput
from ...files import to_json, write_file
from ...history.git import Git
from ..records import Findings, PullInfo, read_record
from .options import Options
from .reviewing import Review


def review_pull(options: Options) -> None:
    # So that no failure leaves an earlier attempt's file standing.
    (out := Path(_variable("RB_OUT"))).unlink(missing_ok=True)
    agent, pull = _variable("RB_AGENT"), read_record(Path(_variable("RB_PR_JSON")), PullInfo, "pr.json")
    repo = Path(os.environ.get("RB_REPO") or "/work/repo")
    git = Git(repo / ".git", GIT_NO_LAZY_FETCH="1")
    if git.text("cat-file", "-t", pull.head, check=False) != "commit":
        raise BadInput(f"{repo} is no git repository with the commit {pull.head}. Mount the checkout there.")
    diff = Path(_variable("RB_DIFF")).read_bytes()
    review = Review(options, git, pull.head, diff, pull.title, pull.body)
    findings = [comment.finding.model_copy(update={"producer": agent}) for comment in review.comments()]
    model = review.session.model
    usage = {"total_tokens": model.tokens, "time_in_ms": round(1000 * review.session.seconds)}
    cost = {} if model.price_assumed else {"cost_usd": round(model.dollars, 4)}
    written = Findings(pr=pull.ref, agent=agent, findings=findings).model_dump()
    write_file(out, to_json({**written, "usage": usage | cost}))


def _variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise BadInput(f"RB_OUT is set, but {name} has no value. Set it, or unset RB_OUT to review a branch.")
    return value
