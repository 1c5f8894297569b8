"""Runs each unit with `cargo test`, and reports to the verifier on descriptor 3."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

from ...layout import JOB, REPO
from .canaries import canary_names
from .examples import Examples
from .libtest import Tally, messages
from .work_tree import WorkTree

FAILED = 101


class Session:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.canaries = canary_names(job["canary"])
        self.exit_code = 0
        self.tree = WorkTree(job)
        self.features = {path: self.tree.set_up(path, setup) for path, setup in job["manifests"].items()}
        workspace = Path(REPO, job["directory"])
        for folder in [
            Path(os.environ["CARGO_HOME"]),
            *(p / ".cargo" for p in (workspace, *workspace.parents)),
        ]:
            self.tree.watch(f"{folder}/config")
            self.tree.watch(f"{folder}/config.toml")

    def send(self, *event: str) -> None:
        with open(3, "w", closefd=False) as channel:
            channel.write(f"\n{self.job['token']} {json.dumps(event)}\n")

    def stop(self, error: str = "", exit_code: int = FAILED) -> NoReturn:
        """With no error of ours, the verifier names the test that never ended."""
        if error:
            self.send("error", error)
        sys.exit(exit_code)

    def run(self) -> None:
        # All files are laid out before any of the submission's code runs.
        prepared = [(name, unit, self.prepare(name, unit)) for name, unit in self.job["units"].items()]
        for name, unit, examples in prepared:
            self.run_unit(name, unit, examples)
        self.send("end")
        sys.exit(self.exit_code)

    def prepare(self, name: str, unit: dict[str, Any]) -> Examples | None:
        complete = unit["kind"] == "doc" or self.tree.lay_out(unit["root"], unit["inline"])
        # Tests that lack their module may be old ones that moved, which only the bare base can tell.
        if not complete:
            self.send("broken", name)
        # Those that lack their feature have no names yet.
        if not self.features[unit["manifest"]].issuperset(unit["features"]):
            self.send("skipped", name)
        if unit["kind"] != "doc":
            return None
        marks = f"{JOB}/{os.urandom(8).hex()}"
        examples = Examples(unit, set(self.job["deselect"]), self.canaries[0], marks)
        self.tree.append(unit["root"], examples.code())
        return examples

    def command(self, name: str, unit: dict[str, Any], examples: Examples | None) -> list[str]:
        features = [feature for feature in unit["features"] if feature in self.features[unit["manifest"]]]
        skipped = [test[len(name) + 2 :] for test in self.job["deselect"] if test.startswith(f"{name}::")]
        return [
            *("cargo", "test", "--offline", "--no-fail-fast", "--message-format=json-render-diagnostics"),
            *(f"--manifest-path={REPO}/{unit['manifest']}", f"--features={','.join(features)}"),
            f"--{unit['kind']}" + (f"={unit['name']}" if unit["kind"] in ("test", "bin") else ""),
            *self.job["arguments"],
            # One at a time, so that a crash or a hang has one culprit.
            *("--", "-Zunstable-options", "--format=json", "--test-threads=1"),
            *([examples.module] if examples else ["--exact", *(f"--skip={test}" for test in skipped)]),
        ]

    def run_unit(self, name: str, unit: dict[str, Any], examples: Examples | None) -> None:
        self.check_files()
        tally, built = Tally(), False
        command = self.command(name, unit, examples)
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=self.job["directory"] or None) as cargo:
            assert cargo.stdout
            for message in messages(cargo.stdout):
                status = tally.add(message)
                if "text" in message:
                    sys.stderr.buffer.write(message["text"])
                elif message.get("reason") == "build-finished":
                    built = built or message.get("success") is True
                elif message.get("type") == "test" and isinstance(message.get("name"), str):
                    self.report(name, message, status, examples)
                elif message.get("type") == "suite" and not tally.finished:
                    self.check_files()
                # A process that a test left behind would hold the pipe open.
                elif tally.finished and not examples:
                    break
        if not tally.suites and cargo.returncode and (examples or not built):
            self.send("broken", name)
            self.exit_code = FAILED
        elif not tally.finished:
            self.stop(exit_code=cargo.returncode)
        elif not tally.adds_up:
            self.stop(f"the results of {name} do not match its totals, so the report is not believed")

    def report(
        self, unit: str, message: dict[str, Any], status: str | None, examples: Examples | None
    ) -> None:
        found = examples.identify(message["name"]) if examples else (f"{unit}::{message['name']}", True)
        if not found:
            return
        test, believed = found
        if status == "passed" and not believed:
            status, message["stdout"] = "failed", "It exited before its end."
        if message.get("event") == "started":
            self.send("start", unit, test)
        elif status:
            self.send("result", unit, test, status)
            if test.rpartition("::")[2] not in self.canaries:
                self.exit_code = FAILED if status == "failed" else self.exit_code
                said = f"{test} {status}\n{message.get('stdout', '')}{message.get('message', '')}".strip()
                sys.stderr.buffer.write(said.encode(errors="replace") + b"\n")
                sys.stderr.flush()

    def check_files(self) -> None:
        if changed := self.tree.tampered():
            self.stop(f"{changed[0]} was changed while the tests were being built")


def main() -> None:
    path = Path(JOB, "cargo/job.json")
    job = json.loads(path.read_bytes())
    path.unlink()
    Session(job).run()
