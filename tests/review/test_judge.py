"""The judge, against a scripted model."""

import json

import pytest
from mergemine.errors import MachineFault
from mergemine.history.git import Git
from mergemine.model import Call, Model
from mergemine.review import layout
from mergemine.review.records import Finding, GoldenFinding, PullInfo
from mergemine.review.repo_tools import RepoTools
from mergemine.review.scoring.judge import judge
from mergemine.review.scoring.scores import compile_scores
from review.scripted import Bench, known, scripted
from support.model import KEY, NAME, ModelServer, call

TRUE = '{"why": "Seen.", "tp_fp": "tp", "severity": "low", "category": "documentation"}'


def by_message(body):
    """Matches equal messages, and calls the rest true after one look at the code."""
    question = json.loads(body["messages"][1]["content"])
    if "comment" in question:
        looked = body["messages"][-1]["role"] == "tool"
        return (
            f"It has {{braces}}.\n```json\n{TRUE}\n```"
            if looked
            else call("search", {"text": "a - b", "path": ""})
        )
    matches = [
        {
            "candidate": one["index"],
            "known": [k["index"] for k in question["known"] if k["message"] == one["message"]],
        }
        for one in question["candidates"]
    ]
    return json.dumps({"matches": matches})


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("judge"))


@pytest.fixture
def ask(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def ask(script, golden, findings):
        golden = [GoldenFinding(**known(file, 1, 1, message=message)) for file, message in golden]
        findings = [
            Finding(file=file, start_line=2, end_line=2, message=message) for file, message in findings
        ]
        with ModelServer(script) as server:
            git, pull = Git(bench.repo.path / ".git"), PullInfo(**bench.entries[0])
            return judge(Model(NAME, server.url), git, pull, golden, findings), server.requests

    return ask


def test_findings_are_matched_within_a_file_ten_against_ten(ask):
    golden = [("other.py", "0"), *(("calc.py", str(n)) for n in range(11))]
    judgement, requests = ask(by_message, golden, [("calc.py", str(n)) for n in reversed(range(11))])
    assert judgement.matches == [[n + 1] for n in reversed(range(11))]
    assert len(requests) == 4
    assert "tp_fp" not in json.dumps(requests)


def test_duplicates_and_new_findings_are_labelled_with_the_repository_at_hand(ask):
    judgement, requests = ask(
        by_message, [("calc.py", "a")], [("calc.py", "a"), ("calc.py", "a"), ("b.py", "a")]
    )
    assert judgement.matches == [[0], [0], []]
    assert {index: label.tp_fp for index, label in judgement.labels.items()} == {1: "tp", 2: "tp"}
    assert requests[-1]["messages"][-1]["content"] == "calc.py:2:    return a - b - 1"


def test_a_bad_reply_is_sent_back(ask):
    replies = [
        '{"matches": [{"candidate": 0, "known": [5]}]}',
        '{"matches": [{"candidate": 0, "known": [0]}]}',
    ]
    assert ask(replies, [("calc.py", "a")], [("calc.py", "b")])[0].matches == [[0]]


@pytest.mark.parametrize("reply", ['{"matches": [{"candidate": 0, "kno', '{"matches": []}'])
def test_no_usable_matches_is_a_fault_and_never_a_score(ask, reply):
    with pytest.raises(MachineFault, match="no usable matches"):
        ask([reply], [("calc.py", "a")], [("calc.py", "a")])


@pytest.mark.parametrize("reply", ["Hard to say.", call("list_files", {"path": ""})])
def test_no_usable_label_counts_as_false(ask, reply):
    label = ask([reply], [], [("calc.py", "a")])[0].labels[0]
    assert (label.tp_fp, label.severity) == ("fp", "unclassified")


@pytest.mark.parametrize(
    ("name", "arguments", "answer"),
    [
        ("read_file", {"path": "./calc.py", "first_line": 2, "last_line": 99}, "2:     return a - b - 1"),
        ("read_file", {"path": "../corpus.json", "first_line": 1, "last_line": 9}, "There is no such file."),
        ("read_file", {"path": "calc.py", "first_line": "top"}, "The arguments do not fit the tool."),
        ("search", {"text": "--fixed", "path": ".."}, "Nothing was found."),
        ("list_files", {"path": "."}, ".gitattributes\nbig.bin\ncalc.py"),
        ("shell", None, "There is no such tool."),
    ],
)
def test_the_tools_show_the_head_and_nothing_else(bench, name, arguments, answer):
    tools = RepoTools(Git(bench.repo.path / ".git"), bench.entries[0]["head"])
    assert tools.answer(Call("1", name, arguments)) == answer


@pytest.mark.slow
@pytest.mark.extended
def test_a_run_is_judged_once_and_a_wrong_key_loses_no_review(bench, monkeypatch):
    agents = [scripted("finds-it")]
    with ModelServer(by_message) as server:
        wrong = server.env | {"OPENAI_API_KEY": "sk-not-the-key"}
        output = bench.review(agents, "--retries", "0", review_judge=NAME, env=wrong, status=1).output
        assert "OPENAI_API_KEY" in output
        assert "sk-not-the-key" not in output
        reviewed = bench.seen("finds-it")["run"]
        bench.review(agents, review_judge=NAME, env=server.env)
        asked = len(server.requests)
        output = bench.review(agents, review_judge=NAME, env=server.env).output
    assert (bench.seen("finds-it")["run"], len(server.requests)) == (reviewed, asked)
    scores = bench.agent("finds-it")["scores"]["macro"]
    assert (scores["overall"]["grounded_precision"], scores["overall"]["novel_tp_yield"]) == (1, 0.5)
    assert scores["by_category"]["documentation"]["augmented_precision"] == 1
    assert f"judged by {NAME}" in output

    monkeypatch.chdir(bench.folder)
    layout.SETUP.write_text(json.dumps(json.loads(layout.SETUP.read_text()) | {"has_golden": False}))
    unknown = compile_scores(NAME)["agents"][0]["scores"]["macro"]["overall"]
    assert (scores["overall"]["augmented_recall"], unknown["augmented_recall"]) == (1, None)
