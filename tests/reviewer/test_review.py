"""The reviewer against a scripted model, in this process, so that litellm loads once."""

import json
import os
import threading
from pathlib import Path

import pytest
from mergemine.errors import BadInput, MachineFault
from mergemine.review.agent.branch import review_branch
from mergemine.review.agent.contract import review_pull
from mergemine.review.agent.diff import LARGEST_PART
from mergemine.review.agent.options import read_options
from mergemine.review.records import Findings
from reviewer.scripts import BUG, branch, careful, comments, findings, is_check, keeping, question
from support.model import KEY, ModelServer, Raw, call


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.fixture
def review(tmp_path, monkeypatch):
    def run(script, files=None, **labels):
        repo = branch(tmp_path / "calc", files)
        pull = {"repo": "https://forge.test/a/b", "pr_number": 7, "base": repo.base, "head": repo.head}
        (tmp_path / "pr.json").write_text(json.dumps({**pull, "nwo": "a/b", "title": "\ud83d", "body": None}))
        (tmp_path / "diff").write_bytes(repo.git("diff", "main...topic"))
        places = {"REPO": "calc", "PR_JSON": "pr.json", "DIFF": "diff", "OUT": "findings.json"}
        for name, place in places.items():
            monkeypatch.setenv(f"RB_{name}", str(tmp_path / place))
        monkeypatch.setenv("RB_AGENT", "ours")
        with ModelServer(script) as server:
            run.requests = server.requests
            review_pull(read_options({"model": "gpt-4o", "breadth": "narrow", **labels}, server.url))
        written = Findings.model_validate_json(run.out.read_bytes())
        assert (written.pr.model_dump(), written.agent) == (pull, "ours")
        assert {found.producer for found in written.findings} <= {"ours"}
        return [found.model_dump(exclude={"producer"}) for found in written.findings]

    run.out = tmp_path / "findings.json"
    return run


def test_passes_read_the_code_and_their_repeats_are_merged(review, capsys):
    assert review(careful, model="own-model", effort="high", breadth="normal") == [BUG]
    assert len({body["messages"][0]["content"] for body in review.requests}) == 4
    assert {(body["model"], body["reasoning_effort"]) for body in review.requests} == {("own-model", "high")}
    assert not {"temperature", "max_tokens"} & set(review.requests[0])
    assert "    5 +    return a - b" in question(review.requests[0])
    assert "model=own-model effort=high" in capsys.readouterr().err


def test_nothing_found(review):
    assert review([findings()]) == []
    Path(os.environ["RB_DIFF"]).write_text("\x1b[1mdiff --git a/a.py b/a.py\n")
    with pytest.raises(BadInput, match="not in git's format"):
        review_pull(read_options({"model": "gpt-4o"}, None))


def test_paths_and_lines_are_repaired(review):
    entries = [
        {"file": "./src/calc.py", "start_line": "4", "end_line": 1, "message": "reversed"},
        {"file": "b/src/calc.py", "start_line": 1, "code": "return a - b", "message": "miscounted"},
        {"file": "calc.py", "start_line": 0, "end_line": 900, "message": "outside"},
        {"file": "/work/repo/old name.py", "line": 2, "message": "renamed"},
        {"file": "gone.py", "start_line": 7, "message": "deleted"},
        {"file": "../../etc/passwd", "start_line": 1, "message": "invented"},
        {"file": "src/calc.py", "start_line": 1, "message": " "},
        "no object",
    ]
    files = {"old name.py": None, 'né "w".py': "x = 1\n" * 9, "gone.py": None}
    found = review(keeping(lambda _: findings(*entries)), files)
    assert {each["message"]: (each["file"], each["start_line"], each["end_line"]) for each in found} == {
        "reversed": ("src/calc.py", 1, 4),
        "miscounted": ("src/calc.py", 5, 5),
        "outside": ("src/calc.py", 1, 5),
        "renamed": ('né "w".py', 2, 2),
        "deleted": ("gone.py", 1, 1),
    }


def test_a_finding_is_dropped_only_on_evidence(review):
    def script(body):
        if not is_check(body):
            return findings(*({**BUG, "message": word} for word in ("wrong", "doubted", "one", "two")))
        ids = {comment["message"]: comment["id"] for comment in comments(body)}
        verdicts = [
            {"id": ids["wrong"], "verdict": "drop", "evidence": "return a - b"},
            {"id": ids["doubted"], "verdict": "drop", "evidence": ""},
            {"id": ids["one"], "verdict": "duplicate", "same_as": ids["two"]},
            {"id": ids["two"], "verdict": "duplicate", "same_as": ids["one"]},
        ]
        return json.dumps({"verdicts": verdicts})

    assert [found["message"] for found in review(script)] == ["two", "doubted"]


def test_the_tools_stay_in_the_repository(review, tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2\n")
    asked = ["link", "folder/secret", "../secret", str(secret), ".git/config", ":(top)../secret"]
    calls = [
        call(name, {"path": path, "text": "hunter"})["tool_calls"][0]
        for path in asked
        for name in ("read_file", "search")
    ]
    review([{"tool_calls": calls}, findings()], {"link": secret, "folder": Path("..")})
    answers = [each["content"] for each in review.requests[-1]["messages"] if each["role"] == "tool"]
    assert len(answers) == 12 and not any("hunter2" in text or "[core]" in text for text in answers)


def test_a_large_diff_with_binary_and_odd_files(review):
    files = {
        "big.py": "".join(f"value_{n} = {n:050}\n" for n in range(20_000)),
        "line.js": "x" * 2_000_000,
        "image.png": os.urandom(5000) + b"\0",
        "latin.py": b"# caf\xe9\r\n-- a/x\r\n",
        "uv.lock": "generated\n",
    }
    assert review(keeping(lambda body: findings(*[BUG] * ("a - b" in question(body)))), files) == [BUG]
    asked = [question(body) for body in review.requests]
    assert max(map(len, asked)) < LARGEST_PART + 1000
    for words in ("20000 +value_19999", "binary file, not shown", "generated file, not shown", "2 +-- a/x"):
        assert any(words in text for text in asked)


def test_a_part_that_overflows_the_context_is_halved(review):
    full = Raw(400, json.dumps({"error": {"message": "This model's maximum context length is 8 tokens"}}))
    script = keeping(lambda body: full if len(question(body)) > 6000 else findings(BUG))
    assert review(script, {"big.py": "a_long_name = 1\n" * 500}) == [BUG]


CUT = {"content": findings(BUG, {**BUG, "message": "Another"})[:-16], "finish_reason": "length"}


def test_whole_findings_of_a_truncated_reply_are_kept(review):
    assert review(keeping(lambda _: CUT)) == [BUG]


def test_a_truncated_reply_is_asked_for_again(review):
    assert review([{"content": '{"findi', "finish_reason": "length"}, findings(BUG)]) == [BUG]


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (Raw(500), "It went wrong"),
        (Raw(401), "OPENAI_API_KEY"),
        ("Looks good to me.", "no usable answer"),
        ({"content": '{"findings": []} but {"findings": [{"fi', "finish_reason": "length"}, "cut short"),
        (findings({**BUG, "file": "invented.py"}), "no usable answer"),
        (call("list_files", {"path": ""}), "keeps calling tools"),
    ],
)
def test_a_failure_is_never_nothing_found(review, turn, cause):
    review.out.write_text("an earlier attempt's")
    with pytest.raises(MachineFault, match=f"No pass finished.*{cause}"):
        review([turn])
    assert not review.out.exists()


def test_nothing_found_needs_every_part_read(review):
    with pytest.raises(MachineFault, match=r"not reviewed in full.*big\.py"):
        review(
            lambda body: findings() if "a - b" in question(body) else Raw(500), {"big.py": "a = 1\n" * 9000}
        )


def test_the_deadline_leaves_a_hanging_pass_behind(review):
    released = threading.Event()

    def script(body):
        if "focus is logic" not in body["messages"][0]["content"] and not is_check(body):
            released.wait()
        return findings(BUG)

    try:
        assert review(script, breadth="normal", **{"max-seconds": "10"}) == [BUG]
    finally:
        released.set()


def test_the_budget_ends_the_reading(review):
    script = [call("list_files", {"path": ""}), findings(BUG)]
    assert review(script, **{"max-dollars": "0.001"}) == [BUG]
    assert len(review.requests) == 2


def test_a_local_branch(tmp_path, capsys):
    repo = branch(tmp_path / "ça va")
    with ModelServer(keeping(lambda _: findings({**BUG, "message": "It \x1b[2Jsubtracts."}))) as server:
        options = read_options({"model": "openai/gpt-4o"}, server.url)
        review_branch(options, repo.path / "src", None, "HEAD", as_json=False)
        assert capsys.readouterr().out == "src/calc.py:5: medium\n    It  [2Jsubtracts.\n\n"
        review_branch(options, repo.path, "main", "topic", as_json=True)
        assert json.loads(capsys.readouterr().out)["head"] == repo.head
    assert "Tidy the sums" in question(server.requests[0]) and "later.txt" not in question(server.requests[0])
    for place, base, words in [
        (repo.path, "nope", "no branch"),
        (repo.path, "topic", "changes nothing"),
        (tmp_path / "absent", None, "no repository"),
    ]:
        with pytest.raises(BadInput, match=words):
            review_branch(options, place, base, "HEAD", as_json=False)
