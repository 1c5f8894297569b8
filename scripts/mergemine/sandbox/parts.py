"""The layers of a task's `environment/` folder, as both sandboxes read them."""

from ..files import Files
from ..verifier.layout import TOOLCHAIN, TOOLS, VERIFIER

# `conda/<name>.json` lists the packages of each prefix.
PREFIXES = {"tools": TOOLS, "verifier": VERIFIER, "toolchain": TOOLCHAIN}
# Present only in launches that may use the shared download cache.
PACKAGE_CACHE = "/opt/downloads"

_ORDER = ("conda", "variables.json", "dependencies", "project")


def parts_up_to(environment: Files, part: str) -> dict[str, bytes]:
    """The files that decide a layer: its own and those of the layers below."""
    wanted = _ORDER[: _ORDER.index(part) + 1]
    return {name: data for name, data in environment.items() if name.partition("/")[0] in wanted}
