"""Turns conda-forge package names into exact files and hashes."""

import platform
from datetime import datetime
from typing import Any

from ..errors import MachineFault
from .failures import BuildFailure

# The C library of the local sandbox, and the oldest that a base image may have.
GLIBC = "2.34"
# conda-forge as it stood on this day, so that one release of mergemine always locks the same builds.
SNAPSHOT = "2027-01-01"

Packages = list[dict[str, Any]]


def conda_platform(machine: str = platform.machine()) -> str:
    return "linux-aarch64" if machine in ("aarch64", "arm64") else "linux-64"


def solve(specs: list[str], subdir: str, as_of: str = SNAPSHOT) -> Packages:
    # Late, since every job loads this module and few solve.
    import asyncio

    import rattler
    from rattler.exceptions import InvalidMatchSpecError, SolverError

    from . import cache_folder
    from .conda_install import channel

    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in (("__glibc", GLIBC), ("__linux", "5.14"), ("__unix", "0"))
    ]
    try:
        records = asyncio.run(
            rattler.solve(
                [channel()],
                specs,
                gateway=rattler.Gateway(cache_folder() / "downloads/conda-index"),
                platforms=[rattler.Subdir(subdir), "noarch"],
                virtual_packages=system,
                exclude_newer=datetime.fromisoformat(f"{as_of}T00:00Z"),
                timestamp_policy="allow-missing",
            )
        )
    except (SolverError, InvalidMatchSpecError) as error:
        raise BuildFailure("resolve", f"conda-forge cannot provide {', '.join(specs)}: {error}") from error
    except Exception as error:  # rattler's other errors share no base class.
        raise MachineFault(f"Cannot read conda-forge: {error}. Check the network and run again.") from error
    return [
        {
            "file": f"{record.subdir}/{record.file_name}",
            "sha256": (record.sha256 or b"").hex(),
            **({"noarch": "python"} if record.noarch.python else {}),
        }
        for record in sorted(records, key=lambda record: record.file_name)
    ]
