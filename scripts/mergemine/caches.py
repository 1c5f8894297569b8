"""`mergemine cache`: shows and frees what the sandboxes keep between runs."""

import subprocess
from contextlib import suppress
from pathlib import Path

from .errors import MachineFault
from .sandbox import cache_folder
from .sandbox.layers import KINDS, Layers

_ADVICE = "`mergemine cache --free` frees it. What is needed again is built again."


def show(*, free: bool) -> str:
    layers = Layers(cache_folder())
    if free:
        for kind in KINDS:
            for entry in _entries(layers.cache / kind):
                layers.remove(kind, entry.name.removesuffix(".partial"))
    lines = [f"In {layers.cache}:"]
    folders = [layers.cache / kind for kind in KINDS if _entries(layers.cache / kind)]
    # One call, so that files with several names count once.
    sizes = (
        subprocess.run(["du", "-sk", *folders], capture_output=True).stdout.splitlines() if folders else []
    )
    for folder, size in zip(folders, sizes, strict=False):
        lines.append(f"{int(size.split()[0]) >> 10:>8} MB  {len(_entries(folder)):>5}  {KINDS[folder.name]}")
    lines += _docker(free=free)
    advice = "What a run is using was kept." if free else _ADVICE
    return "\n".join([*lines, advice if lines[1:] else "Nothing is kept."])


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("*"))


def _docker(*, free: bool) -> list[str]:
    from .sandbox.docker import DockerSandbox

    # With no daemon there is nothing to show.
    with suppress(MachineFault):
        if count := DockerSandbox().kept_images(free=free):
            return [f"In Docker: {count} images, whose sizes `docker system df --verbose` gives."]
    return []
