"""Runs a task's own verifier for the swebench harness, and prints each listed test's result as TAP.

It runs as root beside the task's `tests/` files. The log goes to standard error, which no parser reads.
"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

HERE = Path(__file__).parent
if TYPE_CHECKING:
    from ...verifier import container
else:
    sys.path.insert(0, str(HERE))
    from mergemine_verifier import container


def main() -> None:
    details, run = container.grade_submission(HERE)
    passed = set() if run.error else run.passed
    for number, (test, name) in enumerate(json.loads((HERE / "names.json").read_bytes()).items(), 1):
        print("ok" if test in passed else "not ok", number, name)
    # The harness looks for its markers all through the output.
    log = run.log.decode(errors="replace") + json.dumps(details, indent=1)
    print(log.replace(">>>>> ", ">>>>>_"), file=sys.stderr)


if __name__ == "__main__":
    main()
