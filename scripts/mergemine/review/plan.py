"""What rules/review.smk needs to know, and what a `review` run says at its end."""

import json
from pathlib import Path

from ..errors import BadInput
from ..files import digest, read_json
from ..lifecycle import Lifecycle
from . import layout

_JUDGE_CODE = ["scoring/judge.py", "repo_tools.py"]


class ReviewPlan:
    def __init__(self, lifecycle: Lifecycle) -> None:
        self.lifecycle, self.plan = lifecycle, lifecycle.plan
        self.started = lifecycle.started
        settings = self.plan.settings
        # The model that repairs environments judges too, unless another is named.
        self.judge = settings["review_judge"] or settings["llm"]
        self._endpoint = None if settings["review_judge"] else settings["llm_endpoint"]

    def corpus(self) -> list[Path]:
        """The corpus, where the workflow is to make it. Asked only when a run has `review` as a target."""
        # Before anything is mined for it.
        self._agents()
        if self._last_words not in self.lifecycle.epilogues:
            self.lifecycle.epilogues.append(self._last_words)
        return [layout.CORPUS] if Path(self.plan.settings["review_corpus"]) == layout.CORPUS else []

    def _agents(self) -> list[object]:
        from .agents import load_agents

        try:
            return [agent.model_dump() for agent in load_agents(self.plan.settings["review_agents"])]
        except BadInput as error:
            self.lifecycle.refuse(error)

    def setup(self) -> str:
        return self.plan.values(
            *(f"review_{name}" for name in ("corpus", "golden", "limit", "rounds", "attempts", "hosts")),
            "forges",
            agents=self._agents(),
            local_repos=[source.location for source in self.plan.sources.values() if source.is_local],
        )

    def judging(self) -> str:
        code = digest({name: Path(__file__).parent.joinpath(name).read_bytes() for name in _JUDGE_CODE})
        return json.dumps({"judge": self.judge, "endpoint": self._endpoint, "code": code[:16]})

    def first_outcomes(self, setup: str) -> list[Path]:
        found = read_json(Path(setup))
        return [layout.run_folder(name, 1, found["keys"][0]) / layout.OUTCOME for name in found["agents"]]

    def results(self, schedule: str) -> list[Path]:
        names = [layout.OUTCOME, *([layout.JUDGEMENT] if self.judge else [])]
        return [layout.run_folder(*job) / name for job in read_json(Path(schedule))["jobs"] for name in names]

    def _last_words(self, finished: bool) -> str:
        from .scoring.comparison import comparison, failures

        if finished:
            scores = read_json(layout.SCORES)
            print(comparison(scores), flush=True)
            return failures(scores)
        # A step prints nothing when it succeeds. File times lag the clock a little.
        logs = [*layout.WORK.glob("*.stderr"), *layout.RUNS.glob("*/*/*/*.stderr")]
        fresh = (log for log in logs if log.stat().st_mtime > self.started - 0.05)
        causes = dict.fromkeys(
            filter(None, (log.read_text(errors="replace").strip()[-2000:] for log in fresh))
        )
        if not causes:
            return ""
        return "\n".join(
            [*list(causes)[:5], "Finished PRs are kept. Once that is mended, run the same command."]
        )
