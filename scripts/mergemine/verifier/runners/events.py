"""Reads the lines of JSON that our own reporters write."""

import json
from collections.abc import Callable

from ..results import STATUSES, Run


def read_events(report: bytes, token: str, exit_code: int, is_canary: Callable[[str], bool]) -> Run:
    """Each line is `token [kind, unit, test, status]`. Lines without the token are someone else's."""
    run = Run(exit_code=exit_code)
    running: dict[str, None] = {}
    canaries: dict[str, bool] = {}
    ended = False
    for line in report.split(b"\n"):
        head, _, body = line.partition(b" ")
        try:
            event = json.loads(body) if head == token.encode() else None
        except (ValueError, RecursionError):
            continue
        match event:
            case ["result", str(unit), str(test), str(status)] if is_canary(test):
                canaries[unit] = canaries.get(unit, True) and status == "failed"
            case ["start", str(), str(test)] if not is_canary(test):
                running[test] = None
            case ["result", str(unit), str(test), str(status)] if status in STATUSES:
                running.pop(test, None)
                run.record(test, status, unit)
            case ["lacks a name", str(test)]:
                run.lack_a_name.add(test)
            case ["broken", str(unit)]:
                run.broken.add(unit)
            case ["skipped", str(unit)]:
                run.skipped.add(unit)
            case ["error", str(message)]:
                run.error = message
            case ["end"]:
                ended = True
    run.culprits = list(running)
    if not run.error and (running or not ended):
        where = f" in {run.culprits[0]}" if running else ""
        run.error = f"the test process ended early{where}, with exit code {exit_code}"
    run.check_canaries(canaries)
    return run
