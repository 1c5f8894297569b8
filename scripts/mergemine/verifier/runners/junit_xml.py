"""Any runner that writes JUnit XML. Units are test files, and a test's ID is `unit::classname::name`.

Reports reach the verifier as lines of `token unit-number report-number base64`, and then `token end`.
"""

import base64
import binascii
import os
import re
import shlex
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from ..layout import JOB
from ..results import PASSED, STATUSES, Run
from ..spec import Spec
from . import Runner

# A test that passed only on a rerun did not pass.
_OUTCOMES = {"failure": "failed", "flakyFailure": "failed", "error": "error", "flakyError": "error"}
_NOT_RUN = ("notrun", "disabled", "skipped", "suppressed")


@dataclass
class Report:
    # Each case's `classname::name` and status.
    cases: list[tuple[str, str]] = field(default_factory=list)
    # The cases that were open where the text ends.
    running: list[str] = field(default_factory=list)
    # An error that belongs to no case.
    broken: bool = False
    complete: bool = False


def read_report(xml: bytes) -> Report:
    report = Report()
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser(["start", "end"])
    parents: list[str] = []
    try:
        parser.feed(xml)
        for event, element in parser.read_events():  # type: ignore[misc]
            assert isinstance(element, ElementTree.Element)
            name = "::".join(filter(None, [element.get("classname"), element.get("name")]))
            if event == "start":
                parents.append(element.tag)
                report.running += [name] * (element.tag == "testcase")
                continue
            parents.pop()
            report.complete = not parents
            report.broken |= element.tag == "error" and "testcase" not in parents
            if element.tag == "testcase":
                report.cases.append((report.running.pop(), _status(element)))
    except (ElementTree.ParseError, ValueError, LookupError):
        report.complete = False
    return report


def _status(case: ElementTree.Element) -> str:
    found = [PASSED, *(_OUTCOMES[child.tag] for child in case if child.tag in _OUTCOMES)]
    if case.find("skipped") is not None or case.get("status") in _NOT_RUN:
        found.append("skipped")
    return max(found, key=STATUSES.index)


class Adapter(Runner):
    """Runs a recipe's `canary` and `test_command` once for each unit."""

    def __init__(self, spec: Spec, canary: list[str]) -> None:
        super().__init__(spec, canary)
        self.token = os.urandom(8).hex()

    def script(self) -> str:
        canary, command = (shlex.quote(self.spec.settings[name]) for name in ("canary", "test_command"))
        return f"""\
rm {JOB}/run.sh
units=({shlex.join(self.spec.targets)})
for number in "${{!units[@]}}"; do
  [ -e "${{units[number]}}" ] || continue
  export UNIT=${{units[number]}} REPORTS=$(mktemp -d)
  CANARY={"_".join(self.canary)} bash -ec {canary} 3>&-
  bash -c {command} 3>&- || true
  count=0
  while IFS= read -rd '' report; do
    printf '\\n{self.token} %s %s %s\\n' "$number" "$((count += 1))" "$(base64 -w0 "$report")" >&3
  done < <(find "$REPORTS" -type f -name '*.xml' -print0 | sort -z)
done
printf '\\n{self.token} end\\n' >&3"""

    def read(self, report: bytes, exit_code: int) -> Run:
        run, canaries = Run(), dict[str, bool]()
        finished = f"\n{self.token} end\n".encode() in report
        documents = self._documents(report)
        for number, unit in enumerate(self.spec.targets):
            reports = [read_report(xml) for xml in documents[number].values()]
            finished &= all(each.complete for each in reports)
            run.culprits += [
                f"{unit}::{n}" for each in reports for n in each.running if not self._is_canary(n)
            ]
            cases = [case for each in reports for case in each.cases]
            if verdicts := [status == "failed" for name, status in cases if self._is_canary(name)]:
                canaries[unit] = all(verdicts)
            # A report with no canary and no pass is its runner's way to say that the file did not load.
            loaded = unit in canaries or any(status == PASSED for _, status in cases)
            if not loaded or any(each.broken for each in reports):
                run.broken.add(unit)
            for name, status in cases if loaded else []:
                if not self._is_canary(name) and f"{unit}::{name}" not in self.spec.deselect:
                    run.record(f"{unit}::{name}", status, unit)
        # The runner's own status tells of the canary.
        run.exit_code = int(bool(run.failed or run.broken)) if finished else exit_code
        if not finished:
            where = f" in {run.culprits[0]}" if run.culprits else ""
            run.error = f"the test process ended early{where}, with exit code {exit_code}"
        run.check_canaries(canaries)
        return run

    def _is_canary(self, name: str) -> bool:
        return "".join(self.canary) in re.sub("[^a-z]", "", name.rpartition("::")[2].lower())

    def _documents(self, report: bytes) -> dict[int, dict[bytes, bytes]]:
        parts: dict[tuple[int, bytes], list[bytes]] = defaultdict(list)
        for unit, number, text in re.findall(
            rb"(?m)^%s (\d{1,9}) (\d+) (\S*)$" % self.token.encode(), report
        ):
            try:
                parts[int(unit), number].append(base64.b64decode(text))
            except binascii.Error:
                break
        documents: dict[int, dict[bytes, bytes]] = defaultdict(dict)
        for (unit, number), chunks in parts.items():
            documents[unit][number] = b"".join(chunks)
        return documents
