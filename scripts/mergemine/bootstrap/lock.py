"""A lock: a recipe with every version and hash decided. PRs with one lock share one environment."""

from dataclasses import dataclass, field

from ..sandbox.conda_solve import Packages


@dataclass(frozen=True)
class Lock:
    toolchain: Packages
    # The dependency layer's files. Its `setup.sh` runs with network, and fills the dependency folder.
    files: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    # Whether that script runs packages' own code, which keeps it away from the shared download cache.
    runs_code: bool = True
