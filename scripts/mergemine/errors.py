"""The three ways in which work ends early."""

from .verifier.launch import MachineFault

__all__ = ["BadInput", "MachineFault", "Rejection"]


class BadInput(Exception):
    """A setting, repository or file that the user must mend. The message says how."""


class Rejection(Exception):
    """A verdict on one pull request. The reasons are listed in docs/results.md."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason = reason
        self.detail = detail

    def to_json(self) -> dict[str, str]:
        return {"reason": self.reason, "detail": self.detail}
