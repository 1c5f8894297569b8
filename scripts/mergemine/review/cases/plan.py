"""What rules/review_cases.smk needs to know, and what its run says at the end."""

from collections import Counter
from pathlib import Path

from ...files import digest, read_json
from ...lifecycle import Lifecycle
from ...paths import WORK, folder_of
from ..layout import CORPUS
from .layout import INDEX, PROOF, SEARCH

CORPUS_LOG = WORK / "review_corpus.stderr"
_WRITING = ["corpus.py", "wording.py", "../records.py", "../../steps/review_corpus.py"]
_SEARCHING = [
    *(f"{name}.py" for name in ("bench", "failure", "hunks", "lineage", "places", "proof", "search")),
    "../../steps/find_culprit.py",
]


class CasesPlan:
    def __init__(self, lifecycle: Lifecycle) -> None:
        self.epilogues = lifecycle.epilogues
        self.searching, self.writing = _code(_SEARCHING), _code(_WRITING)
        self._searches: list[Path] = []

    def searches(self, candidates: str) -> list[Path]:
        """Asked only when a run needs the corpus."""
        if self._last_words not in self.epilogues:
            self.epilogues.insert(0, self._last_words)
        listed = read_json(Path(candidates))["candidates"]
        self._searches = [folder_of(each["repo_id"], each["pr"]) / SEARCH for each in listed]
        return self._searches

    def _last_words(self, finished: bool) -> str:
        if finished:
            print(_summary(), flush=True)
            return ""
        logs = [*(path.with_suffix(".stderr") for path in self._searches if not path.exists()), CORPUS_LOG]
        causes = (log.read_text(errors="replace").strip()[-2000:] for log in logs if log.exists())
        said = list(dict.fromkeys(filter(None, causes)))[:5]
        return (
            "\n".join([*said, "Finished searches are kept. The same command does the rest."]) if said else ""
        )


def _code(names: list[str]) -> str:
    return digest({name: (Path(__file__).parent / name).read_bytes() for name in names})[:16]


def _summary() -> str:
    fixes = read_json(INDEX)
    reasons = Counter(fix["reason"] for fix in fixes if not fix["cases"])
    return "\n".join(
        [
            f"{len(fixes)} fixes -> {sum(len(fix['cases']) for fix in fixes)} proven bugs -> "
            f"{len(read_json(CORPUS))} PRs to review",
            *(f"  {count:>5}  {reason}" for reason, count in reasons.most_common()),
            f"The corpus is {CORPUS}, with proofs in {PROOF}/. Every fix's outcome is in {INDEX}.",
        ]
    )
