"""What an ecosystem uses to make a lock: conda-forge, a sandbox, and the store under `envs/`."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from ..files import Files, digest, locked, read_json, to_json, under, update_file, write_file
from ..sandbox import Sandbox
from ..sandbox.conda_solve import SNAPSHOT, Packages, solve
from ..sandbox.dockerfile import dockerfile
from ..sandbox.parts import parts_up_to
from ..verifier.launch import Launch, Outcome
from .lock import Lock
from .recipe import Recipe

T = TypeVar("T")

# On PATH in every environment, whatever the base image or the host has.
TOOLS = [
    *("bash", "coreutils", "diffutils", "findutils", "gawk", "git", "grep", "gzip", "less", "libstdcxx"),
    *("make", "patch", "procps-ng", "ripgrep", "sed", "tar", "uv", "which"),
]
VERIFIER_PYTHON = ["python=3.12"]
# They come with Python and are most of its files, but the verifier has no window, terminal or database.
_SPARED = ("tk-", "ncurses-", "readline-", "libsqlite-", "tzdata-")


class Workshop:
    def __init__(self, sandbox: Sandbox, base_image: str, envs: Path) -> None:
        self.sandbox = sandbox
        self.base_image = base_image
        self.envs = envs
        # By key: what `remembered` has given, and what a pin says that it must give.
        self.answers: dict[str, Any] = {}
        self.pinned_answers: dict[str, Any] = {}

    @cached_property
    def platform(self) -> str:
        return self.sandbox.platform()

    @cached_property
    def common_packages(self) -> dict[str, Packages]:
        """Those of every environment, whatever its lock."""
        python = [p for p in self.conda(VERIFIER_PYTHON) if not Path(p["file"]).name.startswith(_SPARED)]
        return {"tools": self.conda(TOOLS), "verifier": python}

    def remembered(self, question: Any, answer: Callable[[], T]) -> T:
        """Works an answer out once for all jobs. Both must be JSON, and the question must be complete."""
        key = self._key(question)
        found = self.pinned_answers[key] if key in self.pinned_answers else self._stored(key, answer)
        self.answers[key] = found
        return cast(T, found)

    def _key(self, question: Any) -> str:
        return digest({self.platform: to_json(question)})[:32]

    def _stored(self, key: str, answer: Callable[[], T]) -> T:
        path = self.envs / ".resolved" / f"{key}.json"
        if not path.exists():
            with locked(path.with_suffix(".lock")):
                if not path.exists():
                    write_file(path, to_json(answer()))
        return cast(T, read_json(path))

    def conda(self, specs: list[str], date: str = "") -> Packages:
        """The newest builds that meet the specs. A PR's date matters only once it passes the snapshot's."""
        as_of = max(SNAPSHOT, f"{date[:7]}-01")
        return self._stored(self._key(["conda", specs, as_of]), lambda: solve(specs, self.platform, as_of))

    def run(self, toolchain: Packages, launch: Launch, *, network: bool, runs_code: bool) -> Outcome:
        """Runs a script with the tools and a toolchain, and an empty workspace."""
        environment = self.environment(Lock(toolchain))
        return self.sandbox.open(environment, network=network, package_cache=not runs_code)(launch)

    def environment(self, lock: Lock) -> dict[str, bytes]:
        """The files of `environment/` that a lock decides."""
        return {
            "Dockerfile": dockerfile(self.base_image, lock.variables).encode(),
            "variables.json": to_json(lock.variables),
            "conda/install.py": (Path(__file__).parent.parent / "sandbox/conda_install.py").read_bytes(),
            "conda/tools.json": to_json(self.common_packages["tools"]),
            "conda/verifier.json": to_json(self.common_packages["verifier"]),
            "conda/toolchain.json": to_json(lock.toolchain),
            **under("dependencies", {name: text.encode() for name, text in lock.files.items()}),
        }

    def keep(self, repo_id: str, recipe: Recipe, environment: Files) -> str:
        """Stores a recipe and its lock where users can read them, and gives the folder's name."""
        lock = parts_up_to(environment, "dependencies")
        name = f"{repo_id}__{digest(lock)[:12]}"
        if not (self.envs / name / "recipe.json").exists():
            for path, data in {**lock, "recipe.json": to_json(vars(recipe))}.items():
                update_file(self.envs / name / path, data)
        return name
