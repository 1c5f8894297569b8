"""The verifier as Harbor runs it: as root, in a fresh container that holds only the agent's patch."""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from .container import grade_submission
from .launch import MachineFault
from .layout import UID
from .spec import BrokenTask

LOGS = Path("/logs/verifier")


def main(tests: Path) -> None:
    if os.getuid() != 0:
        sys.exit("The verifier must start as root, to run the tests as another user. Set verifier.user.")
    mode = LOGS.stat().st_mode
    _clear_verdict()
    try:
        for folder in (tests, LOGS):
            os.chown(folder, 0 if folder.stat().st_uid == UID else -1, -1)
            folder.chmod(0o700)
        details, run = grade_submission(tests)
    except (BrokenTask, MachineFault, OSError) as error:
        sys.exit(f"No reward, since grading itself failed: {error}")
    finally:
        _clear_verdict()
        LOGS.chmod(mode)
    sys.stdout.buffer.write(run.log)
    (LOGS / "reward-details.json").write_text(json.dumps(details, indent=1) + "\n")
    (LOGS / "reward.txt").write_text(f"{details['reward']}\n")


def _clear_verdict() -> None:
    for name in ("reward.json", "reward.txt", "reward-details.json"):
        shutil.rmtree(LOGS / name, ignore_errors=True)
        with suppress(FileNotFoundError):
            (LOGS / name).unlink()
