"""The script that the swebench harness runs once it has applied a prediction.

It brings the hidden tests with it, so that an image holds nothing which an agent must not see.
"""

import base64
import gzip
import re
from pathlib import Path

from ..files import Files, to_json
from ..sandbox.dockerfile import COLLECT
from ..verifier.launch import Launch
from ..verifier.layout import PYTHON, REPO, SUBMISSION

# The one parser of the harness that takes any text as a test's name.
LOG_PARSER = "parse_log_tap"
# A copy of the work tree as the image has it.
PRISTINE = f"{COLLECT}/pristine"


def harness_name(test: str) -> str:
    """The ID as it is, unless it would not survive as the end of a line of the harness's log."""
    name = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in test)
    name = re.sub(r"^ | $|(?<=>>>>>) ", r"\\x20", name)
    # An ID that is changed must not become another test's.
    return name if name == test else f"{name} [{test.encode(errors='surrogatepass').hex()}]"


def eval_script(tests: Files, listed: list[str]) -> str:
    files = {
        **tests,
        "evaluate.py": (Path(__file__).parent / "inside/evaluate.py").read_bytes(),
        "names.json": to_json({test: harness_name(test) for test in listed}),
    }
    packed = base64.encodebytes(gzip.compress(Launch("", 0, files).archive(), mtime=0)).decode()
    return f"""\
#!/bin/bash
set -uxo pipefail
set +x
# This file holds the lists, and the tests must not read them.
rm -f /eval.sh
private=$(mktemp -d) && cd /
base64 -d <<'END' | tar -xz --no-same-owner --strip-components=2 -C "$private" || exit
{packed}END
# The prediction is taken as a patch and the tree is put back, so that it is graded as under Harbor.
{PYTHON} {COLLECT}/collect.py {COLLECT}/base.git {REPO} {SUBMISSION} &&
  rm -rf {REPO} && cp -a {PRISTINE} {REPO} &&
  {PYTHON} "$private/evaluate.py" >"$private/results" 2>"$private/log" ||
  echo '>>>>> Tests Errored'
echo '>>>>> Start Test Output'
cat "$private/results"
echo '>>>>> End Test Output'
cat "$private/log"
"""
