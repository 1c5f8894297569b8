"""Reads what `cargo test` prints for one unit: cargo's JSON messages, then those of the test harness."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

# A test that writes past the capture may leave text at the start of the line.
_MESSAGE = re.compile(rb'\{ "type": "(?:suite|test)".*|^\{"reason":.*')
_STATUSES = {"ok": "passed", "failed": "failed", "ignored": "skipped"}


def messages(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    for line in lines:
        try:
            yield json.loads(match[0]) if (match := _MESSAGE.search(line)) else {"text": line}
        except (ValueError, RecursionError):
            yield {"text": line}


class Tally:
    """Checks the results that were read against the harness's own totals."""

    def __init__(self) -> None:
        # Doc tests may come in several.
        self.suites = 0
        self._unfinished = 0
        self._announced = 0
        self._totals: Counter[str] = Counter()
        self._results: Counter[str] = Counter()

    def add(self, message: dict[str, Any]) -> str | None:
        """The status that this message gives a test, if any."""
        match message:
            case {"type": "suite", "event": "started", "test_count": int(count)}:
                self.suites += 1
                self._unfinished += 1
                self._announced += count
            case {"type": "suite", "passed": int(passed), "failed": int(failed), "ignored": int(ignored)}:
                self._unfinished -= 1
                self._totals.update(passed=passed, failed=failed, skipped=ignored)
            case {"type": "test", "name": str(), "event": str(event)} if event in _STATUSES:
                self._results[_STATUSES[event]] += 1
                return _STATUSES[event]
        return None

    @property
    def finished(self) -> bool:
        return bool(self.suites) and not self._unfinished

    @property
    def adds_up(self) -> bool:
        return self._results == self._totals and self._results.total() == self._announced
