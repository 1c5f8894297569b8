"""What an agent is given, and the checks on what it hands back."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ..agents import Agent
from ..records import Finding, Findings, PullInfo, first_problem

REPO, PR, OUT = "/work/repo", "/work/pr", "/work/out"
FINDINGS = "findings.json"
PROXY_PORT = 13128
LARGEST_FILE = 8 << 20
_USAGE = ("prompt_tokens", "completion_tokens", "total_tokens", "cached_tokens", "time_in_ms", "cost_usd")


class Failure(Exception):
    """The agent failed this attempt. The message says how."""


@dataclass(frozen=True)
class Job:
    """One attempt, ready for either sandbox."""

    # Holds repo/, pr/ and out/.
    work: Path
    proxy_socket: Path
    variables: dict[str, str]
    secret_files: dict[str, bytes]
    timeout: float


@dataclass(frozen=True)
class Ending:
    exit_code: int
    # Why we ended the agent, if we did.
    stopped: str | None
    output: bytes
    seconds: float
    # The file at RB_OUT, or why there is none to read.
    written: bytes | Failure


def variables(agent: Agent, pull: PullInfo, attempt: int) -> dict[str, str]:
    return {
        "RB_NWO": pull.nwo,
        "RB_PR_NUMBER": str(pull.pr_number),
        "RB_BASE": pull.base,
        "RB_HEAD": pull.head,
        "RB_AGENT": agent.name,
        "RB_REPO": REPO,
        "RB_DIFF": f"{PR}/diff.patch",
        "RB_PR_JSON": f"{PR}/pr.json",
        "RB_OUT": f"{OUT}/{FINDINGS}",
        "RB_ATTEMPT": str(attempt),
        **{label.variable: label.value for label in agent.configuration},
        **({"RB_MODEL_BASE_URL": agent.model_api_url} if agent.model_api_url else {}),
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "GIT_CONFIG_VALUE_0": "*",
        **dict.fromkeys(
            ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), f"http://127.0.0.1:{PROXY_PORT}"
        ),
        # The agent's own loopback, where it may run servers of its own.
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "localhost,127.0.0.1"),
        "NODE_USE_ENV_PROXY": "1",
    }


def unreadable(
    *, exists: bool = True, is_link: bool = False, is_file: bool = True, size: int = 0
) -> Failure | None:
    if not exists:
        return Failure("wrote no file at RB_OUT")
    if not is_file:
        return Failure(f"left {'a link' if is_link else 'something other than a regular file'} at RB_OUT")
    return Failure(f"wrote more than {LARGEST_FILE >> 20} MiB at RB_OUT") if size > LARGEST_FILE else None


class _Named(BaseModel):
    head: Any
    pr_number: Any


class _Written(BaseModel):
    pr: _Named
    findings: list[Finding]
    usage: Any = None


def accept(ending: Ending, agent: Agent, pull: PullInfo) -> tuple[Findings, dict[str, float]]:
    """The findings as ReviewBench's evaluator needs them, and the usage that the agent gave. Or Failure."""
    if ending.stopped or ending.exit_code:
        raise Failure(ending.stopped or f"exited with status {ending.exit_code}")
    if isinstance(ending.written, Failure):
        raise ending.written
    try:
        written = _Written.model_validate(json.loads(ending.written))
    except ValidationError as error:
        raise Failure(f"wrote an invalid findings file ({first_problem(error)})") from None
    except (ValueError, RecursionError) as error:
        raise Failure(f"wrote malformed JSON at RB_OUT ({error})") from None
    if written.pr.head != pull.head:
        raise Failure("named the wrong head: pr.head is not RB_HEAD")
    if str(written.pr.pr_number).removesuffix(".0") != str(pull.pr_number):
        raise Failure("named the wrong PR: pr.pr_number is not RB_PR_NUMBER")
    for finding in written.findings:
        finding.producer = finding.producer.strip() or agent.name
    usage = {
        name: value
        for name, value in (written.usage if isinstance(written.usage, dict) else {}).items()
        if name in _USAGE and type(value) in (int, float) and 0 <= value < math.inf
    }
    return Findings(pr=pull.ref, agent=agent.name, findings=written.findings), usage
