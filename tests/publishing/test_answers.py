"""What a language resolves outside its lock is pinned too."""

from types import SimpleNamespace

import pytest
from mergemine.bootstrap.workshop import Workshop


def test_a_pinned_answer_is_neither_asked_for_nor_stored(tmp_path):
    sandbox = SimpleNamespace(platform=lambda: "linux-64")
    miner, reproducer = (Workshop(sandbox, "debian", tmp_path / name) for name in "ab")
    miner.remembered(["modules"], lambda: "of that day")
    reproducer.pinned_answers = miner.answers
    assert reproducer.remembered(["modules"], pytest.fail) == "of that day"
    assert reproducer.answers == miner.answers and not (tmp_path / "b").exists()
