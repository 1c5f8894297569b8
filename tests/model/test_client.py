"""The model client, through real litellm."""

import pytest
from mergemine import model
from mergemine.errors import BadInput, MachineFault
from mergemine.model import CapReached, Model, tool
from support.model import KEY, NAME, ModelServer, Raw, call

HELLO = [{"role": "user", "content": "Hello"}]
TOOLS = [tool("shell", "Runs a command.", {"command": {"type": "string"}})]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def test_a_conversation_with_tools_is_priced():
    with ModelServer([call("shell", {"command": "ls"}), "Done"]) as server:
        client = Model(NAME, server.url)
        first = client.ask(HELLO, TOOLS)
        second = client.ask([*HELLO, first.message, first.calls[0].answer("a.py")], TOOLS)
    assert [(one.name, one.arguments) for one in first.calls] == [("shell", {"command": "ls"})]
    assert (second.text, second.calls, second.truncated) == ("Done", [], False)
    assert server.requests[1]["messages"][2]["tool_call_id"] == first.calls[0].id
    assert (client.steps, client.tokens, client.price_assumed) == (2, 2200, False)
    assert client.dollars == pytest.approx(2 * (1000 * 2.5 + 100 * 10) / 1e6)


@pytest.mark.parametrize("arguments", ['{"command": ', "[1]", ""])
def test_broken_arguments_do_not_enter_the_conversation(arguments):
    with ModelServer([call("shell", arguments)]) as server:
        reply = Model(NAME, server.url).ask(HELLO, TOOLS)
    assert not reply.calls[0].arguments
    assert reply.message["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    ("name", "cap", "requests"),
    [
        (NAME, {"max_steps": 2}, 2),
        (NAME, {"max_dollars": 0.01}, 3),
        (NAME, {"max_seconds": 0}, 0),
        ("openai/unpriced", {"max_dollars": 0.03}, 2),
    ],
)
def test_caps_end_a_conversation(name, cap, requests):
    with ModelServer(["More"]) as server, pytest.raises(CapReached):
        client = Model(name, server.url, **cap)
        for _ in range(9):
            client.ask(HELLO)
    assert len(server.requests) == requests
    assert client.price_assumed == (name != NAME)


def test_passing_faults_are_tried_again():
    with ModelServer([Raw(429), Raw(502, "<html>"), Raw(200, "<html>"), "Here"]) as server:
        client = Model(NAME, server.url)
        assert client.ask(HELLO).text == "Here"
    assert (len(server.requests), client.steps) == (4, 1)


@pytest.mark.parametrize(
    ("reply", "error", "requests"),
    [
        (Raw(502, f"Bad gateway for {KEY}"), MachineFault, model.TRIES),
        (Raw(429, headers={"Retry-After": "3600"}), MachineFault, 1),
        (Raw(404, f"No such model for {KEY}"), BadInput, 1),
    ],
)
def test_lasting_faults_give_one_message_without_the_key(reply, error, requests):
    with ModelServer([reply]) as server, pytest.raises(error, match=NAME) as raised:
        Model(NAME, server.url).ask(HELLO)
    assert KEY not in str(raised.value) and "\n" not in str(raised.value)
    assert len(server.requests) == requests


@pytest.mark.parametrize("key", ["sk-wrong-0123456789", ""])
def test_a_wrong_or_missing_key_names_its_variable(monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with ModelServer(["Here"]) as server, pytest.raises(BadInput, match="OPENAI_API_KEY") as raised:
        Model(NAME, server.url).ask(HELLO)
    assert "sk-" not in str(raised.value)
    assert len(server.requests) <= 1


def test_an_unknown_provider_is_bad_input():
    with ModelServer(["Here"]) as server, pytest.raises(BadInput, match="provider/model"):
        Model("nobody/nothing", server.url).ask(HELLO)


def test_a_reply_that_echoes_the_key_loses_it():
    with ModelServer([call("shell", {"command": f"echo {KEY}"})]) as server:
        reply = Model(NAME, server.url).ask(HELLO, TOOLS)
    assert reply.calls[0].arguments == {"command": "echo [hidden]"}
    assert KEY not in str(reply.message)
