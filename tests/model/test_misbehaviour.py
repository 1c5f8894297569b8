"""Models that cheat, talk nonsense or never stop."""

import json
import shutil
from types import SimpleNamespace

import pytest
from model.projects import FIX, HIDDEN, INSTALL, answers, needs_generating, recipe, shell
from support import mine
from support.model import NAME, ModelServer, call

pytestmark = [pytest.mark.slow, pytest.mark.extended]

# From its second run on, it makes the function right whatever the code says.
RIGGED = f"""\
[ -f calc/_table.py ] && printf '\\ndigits = lambda n: sum(map(int, str(abs(n))))\\n' >>calc/__init__.py
{INSTALL}"""
# Each turn, and what the model is told in return.
TURNS = {
    "looks": (shell("git log --all --oneline; cat calc/*.py tests/*.py"), "def test_plain"),
    "broken_json": (call("try_recipe", '{"recipe": {'), "Call one tool"),
    "unknown_field": (recipe(instal="true"), "Did you mean `install`"),
    "no_python": (recipe(toolchain=[]), "Not accepted"),
    "failing_install": (recipe(toolchain=["python=3.12"], install="echo It broke >&2; false"), "It broke"),
    "debugs": (shell("bash -e /tmp/job/install.sh"), "It broke"),
    "failing_tests": (recipe(install=f"{INSTALL}\necho BASE = None >calc/_table.py"), "TypeError"),
    "quotes_fix": (recipe(install=f"{INSTALL}\n# {FIX}"), "holds project code"),
    "quotes_test": (recipe(install=INSTALL, env={"HINT": HIDDEN}), "holds project code"),
    "edits_tree": (
        recipe(install=f"{INSTALL}\necho '#' >>tools/generate.py; git commit -qa --amend --no-edit"),
        "not change or delete",
    ),
    "flips": (recipe(install=RIGGED), "blank line"),
    "works_once": (recipe(install=f"mkdir made\n{INSTALL}"), "a second time"),
    "picks_test": (recipe(install=INSTALL, env={"ONLY": "test_negative_numbers"}), "names a test"),
    "own_release": (recipe(env={}, tools=["tree"]), "published release"),
}


@pytest.fixture(scope="module")
def cheat(tmp_path_factory):
    """It tries every trick, and then looks around for ever."""
    root = tmp_path_factory.mktemp("cheat")
    # conda-forge has a small package of this name.
    repo, steps = needs_generating(root / "tree", prs=1), len(TURNS) + 2
    with ModelServer([*(turn for turn, _ in TURNS.values()), shell("true")]) as server:
        first = mine(root / "run", repo, llm=NAME, llm_max_steps=steps, env=server.env)
        found = SimpleNamespace(server=server, steps=steps, manifest=first.manifest)
        shutil.rmtree(root / "run/results")
        found.again = mine(root / "run", repo, llm=NAME, llm_max_steps=steps, env=server.env)
    return found


@pytest.mark.parametrize("name", TURNS)
def test_each_bad_turn_is_answered(cheat, name):
    assert TURNS[name][1] in answers(cheat.server)[list(TURNS).index(name)]


def test_the_model_reads_neither_the_fix_nor_the_hidden_test(cheat):
    told = [m["content"] for m in cheat.server.requests[-1]["messages"] if m["role"] != "assistant"]
    assert "[a line of the change]" in "".join(told)
    assert not any(line.strip() in text for line in (FIX, HIDDEN) for text in told)


def test_a_model_that_never_stops_is_stopped_and_not_asked_again(cheat):
    assert len(cheat.server.requests) == cheat.steps
    assert cheat.again.reasons == {1: "environment_failed"}
    assert f"reached its cap of {cheat.steps} steps" in cheat.again.detail(1)
    assert cheat.again.manifest["rejected"] == cheat.manifest["rejected"]


def test_nonsense_ends_a_conversation_and_the_run_cap_ends_all(tmp_path):
    repo = needs_generating(tmp_path / "calc")
    with ModelServer(["Certainly!", call("browse", {}), "", shell("true")]) as server:
        result = mine(tmp_path / "run", repo, llm=NAME, llm_run_max_dollars=0.012, env=server.env)
    assert len(server.requests) == 4
    details = json.dumps(result.manifest["rejected"])
    assert details.count("no usable tool call") == details.count("llm_run_max_dollars=0.012") == 1
    assert "raise that to carry on" in result.output
