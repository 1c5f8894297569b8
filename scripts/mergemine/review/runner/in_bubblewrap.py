"""Runs an agent's command once, with this machine's installed programs and none of the user's files."""

import os
import shlex
import stat
import sys
import time
from pathlib import Path

from ...errors import BadInput, MachineFault
from ...files import digest
from ...verifier.launch import Launch
from ...verifier.layout import HOME, JOB
from ..agents import Agent
from . import relay
from .contract import FINDINGS, OUT, PR, REPO, Ending, Failure, Job, unreadable
from .host_view import own_files, read_only, shown, system

_START = f"""\
{shlex.join(relay.COMMAND)} 2>{JOB}/relay.log &
until grep -qs '{relay.READY}' {JOB}/relay.log; do
    kill -0 $! || {{ cat {JOB}/relay.log >&2; exit 1; }}
    sleep 0.01
done
cd "$(cat {JOB}/folder)"
exec bash {JOB}/command 2>&1
"""


def pin_command(agent: Agent) -> str:
    """A digest of the files that the command names, so that an edit reruns the agent."""
    relay.bubblewrap().check()
    for path in agent.files:
        if not Path(path).expanduser().exists():
            raise BadInput(f"There is no {path}, which {agent.name} lists in `files`.")
    return digest({str(path): path.read_bytes() for path in shown(agent) if path.is_file()})


def run_command(agent: Agent, job: Job, hidden: list[str]) -> Ending:
    mounts = [
        *own_files(agent, hidden),
        *read_only(relay.relay_folder(), relay.FOLDER),
        *read_only(job.proxy_socket, relay.SOCKET),
        *read_only(job.work / "pr", PR),
        *("--bind", str(job.work.resolve() / "repo"), REPO),
        *("--bind", str(job.work.resolve() / "out"), OUT),
    ]
    files = {"command": agent.command.encode(), "folder": os.fsencode(os.getcwd())}
    for number, (path, data) in enumerate(job.secret_files.items()):
        files[f"secret-{number}"] = data
        for folder in reversed(Path(path).parents[:-1]):
            mounts += ["--perms", "777" if folder.is_relative_to(HOME) else "755", "--dir", str(folder)]
        mounts += ["--symlink", f"{JOB}/secret-{number}", path]
    programs = f"{os.environ['PATH']}:/usr/local/bin:/usr/bin:/bin:{Path(sys.executable).parent}"
    launch = Launch(_START, job.timeout, files, {"PATH": programs} | job.variables)
    bubblewrap, started = relay.bubblewrap(), time.monotonic()
    outcome = bubblewrap.run(launch, mounts, network=False, system=system(bubblewrap.system / "root/etc"))
    seconds = time.monotonic() - started
    if outcome.exit_code and outcome.log:
        raise MachineFault(f"The proxy's relay did not start: {outcome.tail(3)}")
    return Ending(
        outcome.exit_code, outcome.stopped, outcome.stdout, seconds, _read(job.work / "out" / FINDINGS)
    )


def _read(path: Path) -> bytes | Failure:
    """Every process of the sandbox is dead by now, so the file stays what it is found to be."""
    # The agent may have taken our rights away.
    path.parent.chmod(0o700)
    if not os.path.lexists(path):
        return unreadable(exists=False) or b""
    found = path.lstat()
    if failure := unreadable(
        is_link=stat.S_ISLNK(found.st_mode), is_file=stat.S_ISREG(found.st_mode), size=found.st_size
    ):
        return failure
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return file.read(found.st_size)
    except OSError as error:
        return Failure(f"left a file at RB_OUT that cannot be read ({error.strerror})")
