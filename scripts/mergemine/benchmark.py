"""`mergemine bench`: times each command on one repository, in a folder and a cache of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .errors import MachineFault
from .files import read_json, remove_folder, write_file
from .history.source import Source
from .paths import MANIFEST, RESULTS, WORK
from .sandbox import cache_folder
from .usage import SUFFIX, Meter

# What each stage leaves on disk, from the benchmark's folder.
_LEAVES = {
    "candidates": [f"{WORK}/*/clone.git"],
    "run_tests": ["envs", f"{WORK}/*/*/draft", f"{WORK}/*/*/*.log", "cache/conda", "cache/dependencies"],
    "gate": [f"{WORK}/*/*/gated"],
    "assemble": [f"{WORK}/*/*/task/*.*"],
    "manifest": [str(MANIFEST), f"{RESULTS}/pins"],
}


def benchmark(repo: str, settings: list[str], *, mining_only: bool) -> None:
    top = Path(tempfile.mkdtemp(prefix="bench-", dir=".")).resolve()
    try:
        _measure(_Bench(top), Source.parse(repo).location, settings, mining_only=mining_only)
    finally:
        remove_folder(top)


def _measure(bench: "_Bench", repo: str, settings: list[str], *, mining_only: bool) -> None:
    config = ["--config", f"repos={repo}", *settings]
    sandbox = [word for word in settings if word.startswith("sandbox=")]
    print(f"{'':<28}{'seconds':>9}{'CPU s':>9}{'peak MB':>9}{'disk MB':>9}")
    for state in ("cold", "warm"):
        remove_folder(bench.top / RESULTS)
        seconds = bench.time(f"mine, {state}", "run", *config)
        bench.stages()
        tasks = read_json(bench.top / MANIFEST)["tasks"]
        print(f"  {len(tasks)} tasks, {60 * len(tasks) / seconds:.1f} a minute", flush=True)
    bench.time("rerun, nothing to do", "run", *config)
    if mining_only or not tasks:
        return
    (bench.top / RESULTS / "report.html").unlink()
    bench.time("rerun, with the report", "run", *config)
    golds = {task["id"]: bench.top / RESULTS / task["path"] / "solution/patch.diff" for task in tasks}
    rows = (
        {"instance_id": name, "model_patch": path.read_bytes().decode(errors="replace")}
        for name, path in golds.items()
    )
    write_file(bench.top / "gold.jsonl", "\n".join(map(json.dumps, rows)).encode())
    first, grade = golds[tasks[0]["id"]], ["grade", *(f"--{word}" for word in sandbox)]
    for state in ("cold", "warm"):
        bench.time(f"grade one, {state}", *grade, str(first.parent.parent), str(first))
    for state in ("cold", "warm"):
        bench.time(f"grade all, {state}", *grade, f"{RESULTS}/tasks", "gold.jsonl", f"--output={state}.jsonl")
    bench.time("review_cases", "run", "review_cases", *config)
    again = [f"reproduce={bench.top / MANIFEST}", f"repos={repo}", *sandbox]
    bench.time("reproduce", "run", "--directory=again", "--config", *again)


class _Bench:
    def __init__(self, top: Path) -> None:
        self.top, self.meter = top, Meter()
        # Cold means that nothing is built. Downloads would measure the network.
        (downloads := cache_folder() / "downloads").mkdir(parents=True, exist_ok=True)
        (top / "cache").mkdir()
        (top / "cache/downloads").symlink_to(downloads)

    def time(self, name: str, *arguments: str) -> float:
        command = [sys.executable, "-P", "-c", "from mergemine.cli import main; main()", *arguments]
        env = os.environ | {"MERGEMINE_CACHE": str(self.top / "cache")}
        before, started = self.meter.read()["cpu_seconds"], time.monotonic()
        with (self.top / "log").open("wb") as log:
            child = subprocess.Popen(command, cwd=self.top, env=env, stdout=log, stderr=log)
            _, child.returncode, used = os.wait4(child.pid, 0)
        seconds = time.monotonic() - started
        if child.returncode:
            raise MachineFault(f"`{name}` failed:\n{(self.top / 'log').read_text(errors='replace')[-2000:]}")
        cpu = self.meter.read()["cpu_seconds"] - before
        _row(name, seconds, cpu, used.ru_maxrss >> 10, self._disk(["*"]))
        return seconds

    def stages(self) -> None:
        """Seconds are summed over jobs, which overlap."""
        for step, leaves in _LEAVES.items():
            paths = (
                path for depth in ("", "*/*/") for path in self.top.glob(f"{WORK}/{depth}{step}{SUFFIX}")
            )
            jobs = list(map(read_json, paths))
            seconds, cpu = (sum(job[name] for job in jobs) for name in ("seconds", "cpu_seconds"))
            _row(
                f"  {step}",
                seconds,
                cpu,
                max((job["peak_mb"] for job in jobs), default=0),
                self._disk(leaves),
            )

    def _disk(self, patterns: list[str]) -> int:
        found = [path for pattern in patterns for path in self.top.glob(pattern)]
        total = subprocess.run(["du", "-sck", *found], capture_output=True).stdout.split()[-2] if found else 0
        return int(total) >> 10


def _row(name: str, seconds: float, cpu: float, peak: int, disk: int) -> None:
    print(f"{name:<28}{seconds:>9.2f}{cpu:>9.2f}{peak:>9}{disk:>9}", flush=True)
