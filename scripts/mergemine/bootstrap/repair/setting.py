"""The `llm` settings, which reach jobs through a file.

As a rule's parameters they would make every PR stale, and most PRs never need a model.
"""

from typing import Any

from ...files import read_json, to_json, write_file
from ...paths import MANIFEST, WORK

SETTINGS = WORK / "llm.json"
# What the API said when it would not answer at all. For the rest of the run, it is left alone.
OUTAGE = WORK / "llm.outage"


def current() -> dict[str, Any]:
    """Empty when there is no model."""
    return read_json(SETTINGS) if SETTINGS.exists() else {}


def start_run(settings: dict[str, Any], outputs: tuple[str, ...]) -> None:
    """When the settings have changed, takes away these outputs of each PR that has no automatic recipe."""
    OUTAGE.unlink(missing_ok=True)
    wanted = {name: value for name, value in settings.items() if name.startswith("llm") and settings["llm"]}
    if wanted == current():
        return
    for lists in WORK.glob("*/*/lists.json"):
        if "repair" in read_json(lists):
            MANIFEST.unlink(missing_ok=True)
            for name in reversed(outputs):
                lists.with_name(name).unlink(missing_ok=True)
    write_file(SETTINGS, to_json(wanted))
