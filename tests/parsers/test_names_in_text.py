"""References in prose, faults in an install's log, and the parts of a test's ID."""

import pytest
from mergemine.errors import MachineFault
from mergemine.oracle.moves import unmatched
from mergemine.reproduce.lists import compare_lists
from mergemine.sandbox.failures import BuildFailure, require_success
from mergemine.task.instruction.references import ADDRESS, GAP, without_references
from mergemine.verifier.launch import Outcome
from parsers.seeded import names, saved, seeded, some, text, version


@seeded(100)
def test_references_go_and_their_look_alikes_stay(chance):
    number, sha = chance.randint(1, 99999), f"a1b{text(chance, '0123456789abcdef', 6):0<4}"
    references = [f"#{number}", f"a/b#{number}", f"GH-{number}", f"PR {number}", sha, f"`{sha}`"]
    references += [f"https://a.test/a/b/{page}" for page in (f"pull/{number}/files", f"commit/{sha}")]
    kept = [version(chance), f"step #{number}", f"&#{number};", f"a_{sha}", "defaced", f"{number}e10"]
    kept += [f"https://a.test/docs/{number}", "git@a.test:a/b", "a@example.org", "@property"]
    said = dict.fromkeys(references, GAP) | {word: word for word in kept} | {f"a{number}@mail.org": ADDRESS}
    words = chance.sample([*said], 4)
    frame = "It broke" + "".join(chance.choice([" in %s too", " with %s, say", "  as %s did"]) for _ in words)
    end = chance.choice([".", f" (#{number}).", f", and fixes #{number}.", f". Closes #{number}."])
    found = without_references(frame % tuple(words) + end)
    assert found.rstrip() == frame % tuple(map(said.get, words)) + "."


@seeded(60)
def test_a_log_tells_the_machines_faults_from_the_recipes(chance):
    own = ["error: No solution found", "npm error code E404", "Downloaded 503 files", "a.c:429: error: b"]
    own.append("Could not transfer artifact a:b:jar:1 from/to central: status code: 403")
    network = ["npm error code E503", "dial tcp: lookup a.test", "error sending request for url (a)"]
    disk = ["OSError: [Errno 28] No space left on device", "npm error code ENOSPC"]
    fault, is_online = chance.choice(["", *network, *disk]), chance.random() < 0.5
    lines = [*some(chance, own), text(chance), fault]
    chance.shuffle(lines)
    outcome = Outcome(exit_code=1, stdout=b"", log=saved(chance, "\n".join(lines)))
    with pytest.raises(MachineFault if fault in disk or (fault and is_online) else BuildFailure):
        require_success("resolve", outcome, network=is_online)


@seeded(60)
def test_a_moved_test_is_known_by_its_own_name(chance):
    every = [f"test_{name}" for name in names(chance)]
    old, new = some(chance, every), some(chance, every)
    case = f"[{text(chance)}::a > b]"
    form = chance.choice(["{0}.py::{0}::{1}{2}", "{0}.js::{0} b > {1}", "{0}.b.{0}.{1}", "{0}.rs::{0}::{1}"])

    def ids(place, tests):
        return {form.format(place, name, case) for name in tests}

    assert unmatched(ids("a", new), ids("b", old)) == (ids("a", {*new} - {*old}), ids("b", {*old} - {*new}))


@seeded(60)
def test_a_published_id_is_ours_in_any_consoles_spelling(chance):
    forms = [
        ("a.py::%s[b c]", "a.py::%s[b"),
        ("a.test/b::%s/c", "%s/c"),
        ("A.java::p.A::%s", "p.A#%s"),
        ("tests.a.B.%s", "%s (a.B)"),
    ]
    spelled = {name: [form % name for form in chance.choice(forms)] for name in names(chance)}
    ours, theirs = some(chance, spelled), some(chance, spelled)
    found = compare_lists([spelled[n][0] for n in ours], [spelled[n][1] for n in theirs], loosely=True)
    assert found["extra"] == sorted(spelled[name][0] for name in ours if name not in theirs)
    assert found["missing"] == sorted(spelled[name][1] for name in theirs if name not in ours)
