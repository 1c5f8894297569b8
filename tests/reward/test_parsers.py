"""Seeded properties of what the verifier parses: globs, patches and reports."""

import json
import random

import pytest
from mergemine.verifier.globs import Globs, literal
from mergemine.verifier.patches import readings
from mergemine.verifier.results import STATUSES
from mergemine.verifier.runners.events import read_events
from support import Repo

pytestmark = pytest.mark.parametrize("seed", range(10))


def text(chance, letters="ab*?!\\[]. é\n'\"+-@"):
    return "".join(chance.choices(letters, k=chance.randint(1, 8)))


def test_a_literal_glob_matches_its_path_alone(seed):
    chance = random.Random(seed)
    paths = {"/".join(text(chance) for _ in range(chance.randint(1, 3))) for _ in range(60)}
    for path in paths:
        only, all_but = Globs([literal(path)]), Globs(["**", "!" + literal(path)])
        assert {other for other in paths if other in only} == {path}
        assert {other for other in paths if other not in all_but} == {path}


def test_one_reading_of_a_saved_patch_is_the_patch(seed, tmp_path):
    chance = random.Random(seed)

    def files():
        lines = ["diff --git a/x b/x", "+++ b/x", "-- a/x", "Binary files a and b differ", "", "é"]
        return {name: "\n".join(chance.choices(lines, k=9)) + text(chance) for name in ("a", "b c", "é")}

    repo = Repo(tmp_path / "repo", files())
    patch = repo.patch("HEAD", files())
    for saved in (patch, b"\xef\xbb\xbf" + patch, patch.replace(b"\n", b"\r\n"), patch.removesuffix(b"\n")):
        assert patch in readings(saved)


def test_noise_changes_no_report_and_a_cut_one_is_not_believed(seed):
    chance = random.Random(seed)
    statuses = {text(chance): chance.choice(STATUSES) for _ in range(30)}
    events = [["result", "unit", test, status] for test, status in [*statuses.items(), ("canary", "failed")]]
    lines = [b"token " + json.dumps(event).encode() for event in [*events, ["end"]]]
    noise = [b'other ["result", "unit", "x", "passed"]', b"token [", b"token 1", b"token [[]]"]
    report = b"".join(chance.choice([*noise, chance.randbytes(9)]) + b"\n" + line + b"\n" for line in lines)
    run = read_events(report, "token", 0, "canary".__eq__)
    assert (run.statuses, run.error) == (statuses, None)
    assert read_events(report[: chance.randrange(len(report) - 1)], "token", 0, "canary".__eq__).error
