"""What the model did and cost, for a rejection, the manifest and the summary."""

from typing import Any

from ...files import read_json
from ...paths import folder_of
from .store import Record, spent_on


def advice(record: Record) -> str:
    if not record:
        return "Or set `llm` to let a model try."
    transcript = f" See {record['transcript']}." if record["spent"] else ""
    return f"The model {record['ended']}.{transcript}"


def for_manifest(model: str | None, candidates: list[dict[str, Any]]) -> dict[str, Any] | None:
    if not model:
        return None
    repairs = []
    for candidate in candidates:
        lists = folder_of(candidate["repo_id"], candidate["pr"]) / "lists.json"
        if record := lists.exists() and read_json(lists).get("repair"):
            repairs.append(
                {
                    "repo": candidate["repo"],
                    "pr": candidate["pr"],
                    "repaired": "ended" not in record,
                    "asked_for_pr": record["pr"],
                    "model": record["model"],
                    "detail": record.get("ended", ""),
                    "transcript": record["transcript"] if record["spent"] else None,
                }
            )
    return {"model": model, **spent_on(candidate["repo_id"] for candidate in candidates), "repairs": repairs}


def summary(llm: dict[str, Any]) -> str:
    repaired = sum(entry["repaired"] for entry in llm["repairs"])
    assumed = ", at an assumed price" if llm["steps_at_assumed_price"] else ""
    stopped = {entry["detail"] for entry in llm["repairs"] if entry["detail"].startswith("was stopped")}
    return (
        f"Model: {llm['model']} repaired {repaired} of {len(llm['repairs'])} environments. "
        f"So far these repositories have taken {llm['steps']} steps and ${llm['dollars']:.2f}{assumed}."
    ) + "".join(f" It {detail}." for detail in sorted(stopped))
