"""One agent on one PR: attempts until one is accepted, each from nothing."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...files import remove_folder, write_file
from ..agents import Agent
from ..layout import SCRATCH
from ..records import PullInfo
from .contract import Ending, Failure, Job, accept, variables
from .frozen import build_mounts
from .proxy import Proxy
from .secrets import Secrets

LOG_KEPT = 1 << 20


def review(agent: Agent, version: str, pull: PullInfo, folder: Path, setup: dict[str, Any]) -> dict[str, Any]:
    """The outcome. An agent's failure is part of it; a fault of the machine is raised."""
    secrets = Secrets.of(agent)
    attempts: list[dict[str, Any]] = []
    for old in folder.glob("attempt-*.log"):
        old.unlink()
    for number in range(1, setup["attempts"] + 1):
        proxy = Proxy(agent.hosts, setup["hosts"])
        with _scratch() as scratch, proxy.listening(scratch / "proxy"):
            build_mounts(scratch / "work", Path(setup["clones"][pull.key]), pull)
            given = secrets.variables | variables(agent, pull, number)
            job = Job(scratch / "work", scratch / "proxy", given, secrets.files, agent.pr_timeout_seconds)
            ending = _run(agent, version, job, setup["hidden"])
        log = folder / f"attempt-{number}.log"
        write_file(log, _shortened(secrets.hide(ending.output)))
        attempt = {
            "log": str(log),
            "refused_hosts": sorted({_plain(secrets.hide_in_text(host)).lower() for host in proxy.refused}),
            "unreachable_hosts": sorted(proxy.unreachable),
        }
        try:
            findings, usage = accept(ending, agent, pull)
        except Failure as failure:
            attempts.append(attempt | {"failure": _plain(secrets.hide_in_text(str(failure)))})
            continue
        for finding in findings.findings:
            for field in ("file", "message", "producer"):
                setattr(finding, field, secrets.hide_in_text(getattr(finding, field)))
        return {
            "accepted": findings.model_dump() | ({"usage": usage} if usage else {}),
            "attempts": [*attempts, attempt | {"failure": None}],
            "review_ms": round(ending.seconds * 1000),
            "unprinted": [one.key for one in agent.configuration if one.value.encode() not in ending.output],
        }
    return {"accepted": None, "attempts": attempts}


def _run(agent: Agent, version: str, job: Job, hidden: list[str]) -> Ending:
    if agent.image:
        from .in_docker import run_image

        return run_image(version, job)
    from .in_bubblewrap import run_command

    return run_command(agent, job, hidden)


@contextmanager
def _scratch() -> Iterator[Path]:
    """Closed to other users, and with a name that tells the agent nothing."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    try:
        yield folder
    finally:
        # An agent can nest folders deeper than Python can follow.
        subprocess.run(["rm", "-rf", "--", folder], stderr=subprocess.DEVNULL)
        remove_folder(folder)


def _plain(text: str) -> str:
    """Short, and safe to print in a terminal."""
    return re.sub(r"[^ -~]", "?", text[:300])


def _shortened(output: bytes) -> bytes:
    if len(output) > LOG_KEPT:
        output = output[: LOG_KEPT // 2] + b"\n[output left out]\n" + output[-LOG_KEPT // 2 :]
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", b"?", output)
