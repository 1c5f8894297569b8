"""Tells a script that cannot work from a machine that let it down."""

import re
import signal

from ..errors import MachineFault
from ..verifier.launch import Launcher, Outcome

BUILD_TIMEOUT = 1800

_DISK = re.compile(
    rb"No space left on device|Out of diskspace|Disk quota exceeded|ENOSPC|Input/output error", re.IGNORECASE
)
_NETWORK = re.compile(
    rb"error sending request|Request failed after|dns error|tcp connect error|invalid peer certificate"
    rb"|failure in name resolution|Could not resolve host|Connection (?:reset|refused|timed out)"
    rb"|network timeout|Network is unreachable|CERTIFICATE_VERIFY_FAILED|error decoding response body"
    rb"|HTTP status server error|429 Too Many|401 Unauthorized|407 Proxy|lack of valid authentication"
    rb"|ECONN(?:RESET|REFUSED)|ETIMEDOUT|ESOCKETTIMEDOUT|EAI_AGAIN|ENOTFOUND|socket hang up|SELF_SIGNED_CERT"
    rb"|UNABLE_TO_(?:GET_ISSUER|VERIFY)|(?:code E|ERR_PNPM_FETCH_)(?:401|407|429|50[0234])"
    rb"|dial tcp|i/o timeout|TLS handshake timeout|x509: certificate|Get \"http.*EOF"
    rb"|Could not transfer artifact (?!.*\b403\b)"
    rb"|spurious network error|Couldn't resolve|SSL peer certificate|got (?:429|50[0234])\b"
    rb"|50[0234] (?:Internal|Bad Gateway|Service Unavailable|Gateway)",
    re.IGNORECASE,
)


class BuildFailure(Exception):
    """A recipe's own failure. `stage` is resolve, dependencies or project."""

    def __init__(self, stage: str, log: str) -> None:
        super().__init__(f"{stage}: {log}")
        self.stage = stage
        self.log = log


def was_killed(outcome: Outcome) -> bool:
    return outcome.exit_code in (128 + signal.SIGKILL, 128 + signal.SIGTERM) and not outcome.stopped


def again_if_killed(launcher: Launcher) -> Launcher:
    """A signal may have come from outside, so a script is blamed for one only the second time."""
    return lambda launch: launcher(launch) if was_killed(outcome := launcher(launch)) else outcome


def require_success(stage: str, outcome: Outcome, *, network: bool) -> None:
    if outcome.exit_code == 0 and not outcome.stopped:
        return
    if was_killed(outcome) or (network and (outcome.stopped or "").startswith("timed out")):
        raise MachineFault(
            f"An install was killed or timed out. Check the memory and the network.\n{outcome.tail(5)}"
        )
    if _DISK.search(outcome.log):
        raise MachineFault(f"The disk is full or failing. Free some space and run again.\n{outcome.tail(5)}")
    if network and _NETWORK.search(outcome.log):
        raise MachineFault(f"A download failed. Check the network and run again.\n{outcome.tail(5)}")
    raise BuildFailure(stage, outcome.tail(60))
