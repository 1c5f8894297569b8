"""Which Rust builds a PR."""

import re
from datetime import date, timedelta

from ...sandbox.conda_solve import Packages
from .workspace import Workspace, join

# Older cargo reads the registry's index only as a git repository of gigabytes. Old code builds on this one.
OLDEST = 70
_OLDEST_DAY = date(2023, 6, 1)
_CYCLE = timedelta(weeks=6)
RECENT = 96
# A toolchain takes 1.4 GB, so PRs share about one a year.
_SHARED = (OLDEST, 79, 88, *range(RECENT, 1000, 8))


def wanted(space: Workspace, day: str) -> str:
    """The conda spec for the version that the repository pins, or else a shared one of the PR's time."""
    names = (join(folder, f"rust-toolchain{end}") for folder in (space.folder, "") for end in ("", ".toml"))
    text = next((space.tree.text(name) for name in names if name in space.tree), "")
    packages = [manifest.get("package", {}) for manifest in space.manifests.values()]
    least = max([OLDEST, *(_minor(str(package.get("rust-version"))) for package in packages)])
    pinned = re.search(r"""^\s*(?:channel\s*=\s*["'])?1\.(\d+)""", text, re.MULTILINE)
    if pinned and int(pinned[1]) >= least:
        return f"rust=1.{pinned[1]}"
    return shared(max(least, OLDEST + (date.fromisoformat(day) - _OLDEST_DAY) // _CYCLE))


def shared(least: int) -> str:
    """The next shared version, or the newest one while that is not out."""
    return f"rust>=1.{OLDEST},<1.{next(minor for minor in _SHARED if minor >= min(least, _SHARED[-1])) + 1}"


def asked_for(specs: list[str]) -> int:
    spec = next((spec for spec in specs if re.match(r"rust\b(?!-)", spec)), "")
    return int(bound[1]) - 1 if (bound := re.search(r"<1\.(\d+)", spec)) else _minor(spec)


def minor_of(toolchain: Packages) -> int:
    return max(_minor(match[1]) if (match := re.search(r"/rust-(\d.*)", p["file"])) else 0 for p in toolchain)


def last_day(minor: int) -> str:
    """When the next version came out."""
    return (_OLDEST_DAY + (minor + 1 - OLDEST) * _CYCLE).isoformat()


def _minor(version: str) -> int:
    match = re.search(r"\b1\.(\d+)", version)
    return int(match[1]) if match else 0
