"""Installs locked conda-forge packages: `python install.py PACKAGES.json PREFIX`.

The local sandbox imports it, and each task's Dockerfile runs a copy, so it imports nothing of ours.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import rattler

# Install records hold this machine's paths. ensurepip's wheel holds recent copies of many projects.
_UNWANTED = ["conda-meta", "lib/python3*/ensurepip/_bundled"]
_UNWANTED += ["man", "share/man", "share/info", "share/doc", "share/locale"]


def channel() -> rattler.Channel:
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    return rattler.Channel(f"{alias.rstrip('/')}/conda-forge" if alias else "conda-forge")


def install(packages: list[dict[str, Any]], folder: Path, prefix: str, cache: Path | None = None) -> None:
    """Fills `folder` with packages that will be seen at `prefix`. No package's script is run."""
    base_url = channel().base_url.rstrip("/")
    records = []
    for package in packages:
        subdir, file_name = package["file"].split("/")
        name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
        record = rattler.PackageRecord(
            name,
            version,
            rattler.BuildString(build),
            0,
            subdir,
            noarch=package.get("noarch"),
            sha256=bytes.fromhex(package["sha256"]),
        )
        records.append(rattler.RepoDataRecord(record, file_name, f"{base_url}/{package['file']}", base_url))
    folder.mkdir(parents=True, exist_ok=True)
    asyncio.run(
        rattler.install(
            records,
            folder,
            cache_dir=cache,
            alternative_target_prefix=prefix,
            execute_link_scripts=False,
            show_progress=False,
        )
    )
    if (folder / "bin/bash").exists() and not (folder / "bin/sh").exists():
        (folder / "bin/sh").symlink_to("bash")
    for pattern in _UNWANTED:
        for path in list(folder.glob(pattern)):
            shutil.rmtree(path, ignore_errors=True)
    for bytecode in folder.glob("lib/python3*/**/__pycache__/*.pyc"):
        _match_time(bytecode)


def _match_time(bytecode: Path) -> None:
    """Unpacking loses the times that a package's bytecode goes by, and a read-only Python cannot renew it."""
    source = bytecode.parent.with_name(bytecode.name.partition(".")[0] + ".py")
    with bytecode.open("rb") as file:
        header = file.read(16)
    start = 4 if "cpython-36" in bytecode.name else 8
    recorded, size = (int.from_bytes(header[at : at + 4], "little") for at in (start, start + 4))
    if source.is_file() and source.stat().st_size == size:
        os.utime(source, (recorded, recorded))


if __name__ == "__main__":
    install(json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]), sys.argv[2])
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)
