"""A task's `tests/` and `solution/` folders."""

from pathlib import Path

from ..files import Files, read_folder, to_json, under
from ..verifier.layout import PYTHON, REPO
from ..verifier.spec import Spec

_ENTRY = '''\
"""Scores the collected patch, and writes reward.txt and reward-details.json."""

import sys
from pathlib import Path

tests = Path(__file__).resolve().parent
sys.path.insert(0, str(tests))

from mergemine_verifier.harbor import main

main(tests)
'''


def tests_files(spec: Spec, f2p: list[str], p2p: list[str]) -> Files:
    return {
        "test.sh": f'#!/bin/bash\nexec {PYTHON} "$(dirname "$0")/verifier.py"\n'.encode(),
        "verifier.py": _ENTRY.encode(),
        "f2p.json": to_json(sorted(f2p)),
        "p2p.json": to_json(sorted(p2p)),
        **spec.to_files(),
        **under("mergemine_verifier", read_folder(Path(__file__).parent.parent / "verifier")),
    }


def solution_files(gold: bytes) -> Files:
    solve = f"""\
#!/bin/bash
set -e
patch="$(cd "$(dirname "$0")" && pwd)/patch.diff"
cd {REPO}
git apply --cached --whitespace=nowarn "$patch"
git diff --cached -z --name-only --no-renames --diff-filter=D | xargs -0r rm -f --
git diff --cached -z --name-only --no-renames --diff-filter=d | git checkout-index --force -z --stdin
"""
    return {"patch.diff": gold, "solve.sh": solve.encode()}
