"""Commit messages, comments, complaints and other text that is read for its words."""

import io
import tarfile
import textwrap
import unicodedata
from types import SimpleNamespace
from unittest.mock import Mock

from mergemine.ecosystems.needs import Literals, new_messages
from mergemine.errors import BadInput
from mergemine.forges.client import Client
from mergemine.grading.single import encoded
from mergemine.history.pulls import _is_certain
from mergemine.model import Model
from mergemine.report import explain
from mergemine.review.agent.comments import _repeats
from mergemine.review.runner.attempts import _plain, _shortened
from mergemine.steps.candidates import _title
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.task.instruction.tidy import tidy
from mergemine.task.instruction.write import _words
from parsers.seeded import names, seeded, some, text


def words(chance, count):
    return [f"w{text(chance, 'aeklé', 7)}{number}" for number in range(count)]


@seeded(60)
def test_wrapped_prose_is_joined_and_lists_and_code_are_not(chance):
    width = chance.randint(66, 80)
    prose, *items = (" ".join(words(chance, chance.randint(12, 40))) for _ in range(3))
    code = "\n".join(f"{name} = f({', '.join(words(chance, 16))})" for name in names(chance))
    unmarked = "\n".join(f"Make {item}" for item in items)
    indent = chance.choice(["", "  "])
    bullets = "\n".join(textwrap.fill(f"- {item}", width, subsequent_indent=indent) for item in items)
    found = tidy("\n\n".join([textwrap.fill(prose, width), bullets, code, unmarked]))
    assert found.split("\n\n") == [prose, "\n".join(f"- {item}" for item in items), code, unmarked]


@seeded(40)
def test_a_title_is_found_below_a_forges_own_line(chance):
    title, end = f"{chance.choice(['Fix', 'Merge'])} {text(chance)} (#7)", chance.choice(["\n", "\r\n"])
    github, gitlab = f"Merge pull request #{chance.randint(1, 9999)} from a/b", "Merge branch 'a' into 'b'"
    lines = [*some(chance, [chance.choice([github, gitlab])]), title, *some(chance, [github])]
    commit = SimpleNamespace(message=(end * 2).join(lines), subject=lines[0], parents=["a"])
    assert _title(SimpleNamespace(merged=commit), None) == title
    assert _is_certain(commit) == (lines[0] == github)


@seeded(40)
def test_a_comment_repeats_another_in_any_case_order_and_punctuation(chance):
    def finding(said):
        marked = (chance.choice(["{}", "`{}`", "{},", "({})"]).format(word) for word in said)
        message = " ".join(chance.choice([word, word.upper()]) for word in marked)
        return SimpleNamespace(file="a", start_line=1, end_line=1, message=message)

    every, changed = words(chance, 30), chance.choice([0, 1, 10, 20])
    assert _repeats(finding(every[:20]), finding(every[changed:][:20][::-1])) == (changed < 10)


@seeded(60)
def test_what_is_shown_has_its_letters_and_no_control_characters(chance):
    said = text(chance, "ab é\x1b\x07\x00\x7f\n\t", 40)
    quoted = Client.quote(SimpleNamespace(_token="SECRET"), f"{said}SECRET")
    assert "SECRET" not in quoted
    for shown, allowed in (quoted, ""), (_plain(said), ""), (_shortened(said.encode()).decode(), "\n\t"):
        assert {sign for sign in shown if unicodedata.category(sign) == "Cc"} <= set(allowed)
        assert [sign for sign in shown if sign in "ab"] == [sign for sign in said if sign in "ab"]


@seeded(60)
def test_a_patch_keeps_its_bytes_and_loses_half_characters(chance):
    data, half = chance.randbytes(40), chr(chance.choice([0xD800, 0xD83D, 0xDC00, 0xDE00, 0xDFFF]))
    assert encoded(data.decode(errors="surrogateescape") + half) == data + b"?"


@seeded(60)
def test_a_providers_complaint_about_a_key_is_told_from_a_passing_fault(chance):
    of_keys = ["Incorrect API key provided", "The api_key client option must be set", "Missing credentials"]
    said = chance.choice([*of_keys, "Connection error.", "KeyError in the API", "Overloaded"])
    error = Exception(f"{said} {text(chance, 'ab')}\nTraceback (most recent call last):\n  f(api_key)")
    error.status_code = chance.choice([500, 500, 429, 503])
    model = Mock()
    model.name = "a/b"
    try:
        found = Model._unless_bad_input(model, error)
    except BadInput as refusal:
        found = str(refusal)
    assert ("A_API_KEY" if said in of_keys and error.status_code == 500 else said) in found


@seeded(60)
def test_one_word_of_a_message_counts_only_if_a_test_looks_for_just_that(chance):
    first, word, last, other = words(chance, 4)
    message, is_sought = f"{first} {word} {last}", chance.random() < 0.5
    used = chance.choice([word, f"{other} {word} {other}", f"{first} {word}"])
    source = [Literals("a.py", [], [message])]
    found = new_messages(Evidence([], [], [], [], b""), source, {used} if is_sought else set(), {used})
    is_meant = used.startswith(first) or (is_sought and used == word)
    assert [need.name for need in found] == [used] * is_meant


@seeded(20)
def test_a_line_that_the_base_has_is_not_distinctive_in_a_fix_of_any_size(chance):
    lines = [f"{word} = something_long_enough_to_tell()".encode() for word in words(chance, 300)]
    lines = lines[: chance.choice([30, 300])]
    old, archive = some(chance, lines), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for start in range(0, len(old), 5):
            data = chance.choice([b"\n", b"\r\n\t"]).join(old[start : start + 5]) + chance.choice(
                [b"", b"\n"]
            )
            entry = tarfile.TarInfo(str(start))
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    evidence = Evidence([FileVersions("a", b"", b"\n  ".join(lines))], [], [], [], archive.getvalue())
    assert evidence.distinctive_lines == [line for line in lines if line not in old]


@seeded(40)
def test_markup_counts_for_no_words(chance):
    said = words(chance, chance.randint(0, 20))
    pieces = [chance.choice(["{}", "`{}`", "**{}**:"]).format(word) for word in said]
    pieces += some(chance, ["##", "-", "```python", "```", "|---|", "=>"])
    statement = "".join(piece + chance.choice(" \n\t") for piece in chance.sample(pieces, len(pieces)))
    assert _words(SimpleNamespace(text=statement)) == len(said)


@seeded(40)
def test_a_pull_request_is_explained_by_any_of_its_names(chance, monkeypatch, tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    about = {"outcome": "task", "detail": "", "remedy": ""}
    known = [
        {"repo": f"owner/{name}", "pr": number, "title": f"{text(chance, 'abé')}\x1b\x9b.", **about}
        for name in names(chance)
        for number in (1, 11, 110)
    ]
    monkeypatch.setattr(explain, "MANIFEST", tmp_path / "manifest.json")
    monkeypatch.setattr(explain, "outcomes", lambda _: known)
    repo, number, title, *_ = chance.choice(known).values()
    typed = chance.choice([repo, repo.replace("/", "__")])
    found = explain.explain(typed, f"{chance.choice(['', '#', '!'])}{number}")
    assert found.startswith(f"{repo}#{number} {title[:-3]}??.\n")
