"""What both sandboxes share: the layers of a task's `environment/` folder, and the system inside."""

from ..files import Files
from ..verifier.layout import TOOLCHAIN, TOOLS, UID, VERIFIER

# `conda/<name>.json` lists the packages of each prefix.
PREFIXES = {"tools": TOOLS, "verifier": VERIFIER, "toolchain": TOOLCHAIN}
# Present only in launches that may use the shared download cache.
PACKAGE_CACHE = "/opt/downloads"
HOSTS = "127.0.0.1 localhost sandbox\n::1 localhost\n"
# Root runs the rest of a command line as the agent.
AS_AGENT = [f"{TOOLS}/bin/chroot", f"--userspec=+{UID}:+{UID}", f"--groups=+{UID}", "/"]

_ORDER = ("conda", "variables.json", "dependencies", "project")


def parts_up_to(environment: Files, part: str) -> dict[str, bytes]:
    """The files that decide a layer: its own and those of the layers below."""
    wanted = _ORDER[: _ORDER.index(part) + 1]
    return {name: data for name, data in environment.items() if name.partition("/")[0] in wanted}
