"""Searches all that an agent can read for the fix."""

import json
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..errors import MachineFault, Rejection
from ..verifier.launch import Launch, Launcher, Outcome
from ..verifier.layout import JOB, PYTHON
from .evidence import DISTINCTIVE_LENGTH, Evidence

MOST_MARKS = 300
SCAN_SECONDS = 900
# What is left of a line in compiled code.
_LITERAL = re.compile(rb"""["'`]([^"'`\\{}%$\n]{20,})""")
# A class file keeps the names of its members too.
_JAVA_MEMBER = re.compile(rb"^(?:public|protected|private|static) [^=(]*?\b(\w{8,}) ?[(=;]")


def after_leak_scan(evidence: Evidence, launcher: Launcher) -> Launcher:
    """A launcher that scans first, and rejects the PR if it finds the fix. It spares the scan a sandbox."""

    def run(launch: Launch) -> Outcome:
        script = f"{PYTHON} {JOB}/leak_scan.py\n{launch.script}"
        files = {**launch.files, **_job(evidence)}
        outcome = launcher(replace(launch, script=script, timeout=launch.timeout + SCAN_SECONDS, files=files))
        report, finished, stdout = outcome.stdout.partition(b"\n")
        if not finished:
            raise MachineFault(f"The leak scan did not finish: {outcome.tail()}")
        if finds := json.loads(report):
            raise Rejection("leak", f"The agent could read the fix in {', '.join(finds[:5])}")
        return replace(outcome, stdout=stdout)

    return run


def _job(evidence: Evidence) -> dict[str, bytes]:
    lines = sorted(evidence.distinctive_lines, key=len, reverse=True)[:MOST_MARKS]
    lines = [line[:300] for line in lines if line[:300] not in evidence.base]
    literals = {text for line in lines for text in _LITERAL.findall(line) if text not in evidence.base}
    source = [file for file in evidence.source if file.after][:MOST_MARKS]
    java = (line for file in source if file.path.endswith(".java") for line in file.added_lines())
    literals |= {name for line in java for name in _JAVA_MEMBER.findall(line) if name not in evidence.base}
    job = {
        "lines": _texts(lines),
        "literals": _texts(sorted(literals)),
        "files": [
            {
                "path": file.path,
                "stem": PurePosixPath(file.path).name.partition(".")[0],
                "old_lines": _texts(_long_lines(file.before)),
            }
            for file in source
        ],
    }
    inside = Path(__file__).parent / "inside"
    files = {name: (inside / name).read_bytes() for name in ("leak_scan.py", "leak_bytecode.py")}
    for number, file in enumerate(source):
        if file.path.endswith(".py"):
            files |= {f"python/{number}.before": file.before, f"python/{number}.after": file.after}
    return {**files, "job.json": json.dumps(job).encode()}


def _texts(marks: list[bytes]) -> list[str]:
    texts = (mark.decode(errors="replace") for mark in marks)
    return [text for text in texts if "\ufffd" not in text and "\0" not in text]


def _long_lines(content: bytes) -> list[bytes]:
    """A sample, by which a copy of the file is known."""
    lines = [line for line in map(bytes.strip, content.splitlines()) if len(line) >= DISTINCTIVE_LENGTH]
    return lines[:: len(lines) // 100 + 1]
