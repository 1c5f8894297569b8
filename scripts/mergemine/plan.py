"""What the Snakefile needs to know: the settings, the repositories, and what makes a step stale."""

import fcntl
import json
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from . import __version__, settings
from .bootstrap.repair.setting import start_run
from .errors import BadInput, MachineFault
from .files import digest, read_json
from .forges.access import Access, find_access
from .history.source import Source
from .manifest import OUTPUTS, forget_unfinished
from .paths import CANDIDATES, EXAMPLE, EXPORTS, MANIFEST, RESULTS, WORK, clone_of
from .reproduce.origin import locate

_PACKAGE = Path(__file__).parent
_WORDING = ["task/instruction/**/*.py", "ecosystems/**/interface*.py", "ecosystems/needs.py"]
_ASSEMBLY = ["task/harbor_config.py", "task/egress.py", "steps/assemble.py"]
_GATE = ["oracle/gate.py", "task/leaks.py", "task/inside/leak_*.py", "task/evidence.py", "steps/gate.py"]
_TESTS = [f"{name}/**/*.py" for name in ("bootstrap", "ecosystems", "oracle", "sandbox", "task", "verifier")]
# Snakemake does not see edits to imported modules, so each rule has their digest as a parameter.
_CODE = {
    "candidates": (
        [
            "history/*.py",
            "forges/*.py",
            "ecosystems/**/*.py",
            "filters.py",
            "example.py",
            "steps/candidates.py",
        ],
        [],
    ),
    "run_tests": (
        [*_TESTS, "ecosystems/**/*.java", "history/archive.py", "history/change.py", "steps/run_tests.py"],
        _WORDING + _ASSEMBLY + _GATE,
    ),
    "gate": (_GATE, []),
    "assemble": ([*_WORDING, *_ASSEMBLY, "task/evidence.py"], []),
    "reproduce": (["reproduce/*.py", "history/*.py", "ecosystems/**/*.py", "steps/reproduce.py"], []),
    "manifest": (["manifest.py", "reproduce/*.py", "steps/manifest.py"], []),
}


class Plan:
    def __init__(self, more_files: Sequence[Path], overrides: dict[str, Any]) -> None:
        files = [Path("config.yaml"), *more_files]
        self.settings = settings.load(files, overrides)
        self.origin = locate(self.settings["reproduce"]) if self.settings["reproduce"] else None
        self.is_pinned = bool(self.origin and self.origin.kind == "manifest")
        if self.origin:
            # A manifest's settings win over the files', and the command line over both.
            self.settings = settings.load(files, self.origin.settings | overrides)
        self.sources: dict[str, Source] = {}
        for text in self.settings["repos"] or ([] if self.origin else [f"./{EXAMPLE}"]):
            source = Source.parse(text)
            if self.sources.setdefault(source.id, source) != source:
                raise BadInput(
                    f"Two repositories in `repos` would both have the ID {source.id}. "
                    "Leave one out, or rename its folder."
                )
        self.notices: list[str] = []
        # What was mined here before, if a forgotten `repos` now puts the example in its place.
        self.displaced = [] if self.settings["repos"] or self.origin else self._mined_before()
        self.recipes = self._by_repo("recipes", unknown_is_error=False)
        self.prs = self._by_repo("prs") if isinstance(self.settings["prs"], dict) else {}

    def _mined_before(self) -> list[str]:
        return sorted({clone.parent.name for clone in Path().glob(str(clone_of("*")))} - set(self.sources))

    def _by_repo(self, setting: str, *, unknown_is_error: bool = True) -> dict[str, Any]:
        """A setting's entries by repository ID. Its keys may name a repository as `repos` may."""
        found = {}
        for key, value in self.settings[setting].items():
            name = key if key in self.sources else Source.parse(key).id
            # A dataset names its own repositories.
            if name in self.sources or self.origin:
                found[name] = value
            elif unknown_is_error:
                raise BadInput(
                    f"`{setting}` names {key}, which is not in `repos`. Add it there, or remove it."
                )
            else:
                self.notices.append(
                    f"`{setting}` names {key}, which is not in `repos`, so that entry is not used."
                )
        return found

    def values(self, *names: str, **more: Any) -> str:
        """A rule's own settings, as its command-line argument."""
        return json.dumps({name: self.settings[name] for name in names} | more)

    def minutes(self, *, runs: int) -> int:
        """What a cluster should allow a job that builds an environment and runs its tests so often."""
        repair = self.settings["llm_max_seconds"] if self.settings["llm"] else 0
        return 10 + int((runs * self.settings["validation_timeout_sec"] + repair) / 60)

    def public_settings(self) -> dict[str, Any]:
        """For the manifest: repositories go by name, since their locations may hold paths or passwords."""
        names = {name: source.name for name, source in self.sources.items()}
        mining = {name: value for name, value in self.settings.items() if not name.startswith("review_")}
        return mining | {
            "repos": list(names.values()),
            "recipes": {names.get(name, name): recipe for name, recipe in self.recipes.items()},
            **({"prs": {names.get(name, name): prs for name, prs in self.prs.items()}} if self.prs else {}),
            "reproduce": self.origin and self.origin.name,
            "clones": [],
        }

    @cached_property
    def access(self) -> dict[str, Access]:
        forges = self.settings["forges"]
        return {name: find_access(s.forge_url, s.is_local, forges) for name, s in self.sources.items()}

    def selection(self) -> list[dict[str, Any]]:
        shared = self.settings["prs"] if isinstance(self.settings["prs"], list) else []
        return [
            {
                "source": vars(source),
                "access": vars(self.access[name]),
                "prs": self.prs.get(name, shared),
                "recipe": self.recipes.get(name, {}),
            }
            for name, source in self.sources.items()
        ]

    def heads(self) -> list[str]:
        """Changes whenever a repository moves on, and on every run while one cannot be read."""
        if not self.settings["repos"]:
            return []
        found = []
        for source in self.sources.values():
            try:
                found.append(source.head(self.access[source.id]))
            except (BadInput, MachineFault):
                found.append(str(time.time()))
        return found

    def code(self, step: str) -> str:
        wanted, unwanted = ({p for pattern in side for p in _PACKAGE.glob(pattern)} for side in _CODE[step])
        files = {str(path.relative_to(_PACKAGE)): path.read_bytes() for path in wanted - unwanted}
        return f"{__version__} {digest(files)[:16]}"

    def claim_folder(self) -> None:
        """Our own lock in place of Snakemake's, which outlives a kill and then bars the next run."""
        WORK.mkdir(parents=True, exist_ok=True)
        self._claim = (WORK / ".running").open("a")
        try:
            fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput("Another run is at work in this folder. Wait for it, or use another.") from None
        forget_unfinished()
        start_run(self.settings, OUTPUTS)
        # What failed is tried again, and tasks that were deleted are put back.
        if CANDIDATES.exists() and read_json(CANDIDATES)["failed"]:
            CANDIDATES.unlink()
        if MANIFEST.exists():
            manifest = read_json(MANIFEST)
            missing = any(not (RESULTS / task["path"] / "task.toml").exists() for task in manifest["tasks"])
            missing |= any(not (RESULTS / pin).exists() for pin in manifest.get("checksums", ()))
            if missing or manifest["failed"]:
                MANIFEST.unlink()
        for said in EXPORTS.values():
            said.unlink(missing_ok=True)
            said.with_suffix(".stderr").unlink(missing_ok=True)
