"""The checks on the file at RB_OUT."""

import json

import pytest
from mergemine.review.agents import Agent
from mergemine.review.records import PullInfo
from mergemine.review.runner.contract import Ending, Failure, accept
from mergemine.review.runner.secrets import Secrets

PULL = PullInfo(repo="https://forge.test/a/b", pr_number=7, base="a" * 40, head="b" * 40, nwo="a/b")
FINDING = {"file": "src/é b.py", "start_line": 2, "end_line": 2, "message": "Wrong.", "producer": "pass-1"}


def check(written):
    data = written if isinstance(written, bytes) else json.dumps(written).encode()
    return accept(Ending(0, None, b"", 1, data), Agent(name="mine", command="true"), PULL)


def file(pr=(), **finding):
    return {"pr": PULL.ref.model_dump() | dict(pr), "agent": "mine", "findings": [FINDING | finding]}


@pytest.mark.parametrize(
    "data",
    [
        file(),
        file(pr={"pr_number": "7", "repo": "elsewhere"}),
        file(start_line=2.0, severity="high"),
        b"\xef\xbb\xbf" + json.dumps(file(), indent=2, ensure_ascii=False).replace("\n", "\r\n").encode(),
    ],
)
def test_harmless_differences_give_the_clean_file(data):
    assert check(data)[0].model_dump() == file()


def test_half_an_emoji_does_not_lose_the_review():
    assert check(file(message="Cut \ud83d"))[0].findings[0].message == "Cut ?"


def test_a_secret_files_values_are_hidden_and_its_field_names_are_not():
    secrets = Secrets({}, {"/auth.json": b'{"refresh_token": "onlylettersinthis", "sk-0123456789": 1}'})
    said = "refresh_token.py has onlylettersinthis and sk-0123456789"
    assert secrets.hide_in_text(said) == "refresh_token.py has [hidden] and [hidden]"


def test_only_usage_that_the_evaluator_takes_is_kept():
    usage = {
        "cost_usd": 0.5,
        "total_tokens": -1,
        "time_in_ms": float("nan"),
        "prompt_tokens": "9",
        "other": 1,
    }
    assert check(file() | {"usage": usage})[1] == {"cost_usd": 0.5}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (b"", "malformed JSON"),
        (b"\xff\x00\x01", "malformed JSON"),
        pytest.param(b"[" * 100_000, "malformed JSON", id="deep"),
        ([], "top level"),
        ({"findings": []}, "pr: Field required"),
        (file() | {"findings": None}, "findings: Input should be a valid list"),
        (file(pr={"head": "a" * 40}), "wrong head"),
        (file(pr={"pr_number": 8}), "wrong PR"),
        *((file(file=path), r"findings\[0\].file") for path in ("./a", "/a", "a\\b", "../a", "a//b", "", 5)),
        *((file(start_line=line), "start_line") for line in (0, "2", 1.5, None, True)),
        (file(end_line=10**30), "end_line"),
        (file(start_line=3), "end_line is before start_line"),
        (file(message=" "), "message"),
    ],
)
def test_one_flaw_fails_the_file(written, reason):
    with pytest.raises(Failure, match=reason):
        check(written)
