"""What a model may put in a recipe, and how its change carries over to another PR."""

from dataclasses import replace

import pytest
from mergemine import settings
from mergemine.bootstrap.recipe import Recipe
from mergemine.bootstrap.repair.proposal import Refusal, carried_over, difference, proposed
from mergemine.errors import BadInput

START = Recipe(
    language="python", toolchain=["python=3.12"], dependencies=["pytest", "six==1.0"], runner="pytest"
)


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"dependencies": "six mock"}, "Bad value"),
        ({"runner": "make"}, "must be one of"),
        ({"test_paths": ["src/**"]}, "may not change"),
        ({"test_args": ["-x"]}, "may not change"),
        ({"install": "true\0"}, "printable"),
        ({"install": "echo \ud800"}, "printable|Bad value"),
        ({"install": "#" * 5000}, "up to 4000"),
        ({"directory": "a/../../b"}, "inside the repository"),
        ({"directory": "/opt"}, "inside the repository"),
        ({"tools": ["other-channel::gcc"]}, "usual registry"),
        ({"dependencies": ["calc @ https://forge.example/calc.zip"]}, "usual registry"),
        ({"dependencies": ["--no-binary :all:"]}, "usual registry"),
        ({"dependencies": ["six\n--no-binary :all:"]}, "usual registry"),
        ({"dependencies": ["calc@someone/calc"]}, "usual registry"),
        ({"env": {"A B": "1"}}, "plain name"),
        ({"env": {"MODE": "$(id)"}}, "own variables"),
        *(
            ({"env": {name: "x"}}, "own variables")
            for name in (
                "PATH",
                "LD_PRELOAD",
                "BASH_ENV",
                "https_proxy",
                "GOFLAGS",
                "NODE_OPTIONS",
                "UV_INDEX",
            )
        ),
    ],
)
def test_refused_fields(fields, why):
    with pytest.raises(Refusal, match=why):
        proposed(START, fields, given={"test_args": []})


def test_a_whole_recipe_may_be_sent_back_with_ordinary_changes():
    env = {"DJANGO_SETTINGS_MODULE": "tests.settings", "NODE_ENV": "test", "GOOGLE_PROJECT": "x"}
    changes = {"env": env, "tools": ["libxml2>=2.9"], "install": "make\n\tpip install -e ."}
    assert proposed(START, vars(START) | changes, given={"runner": "pytest"}) == replace(START, **changes)


def test_names_may_hold_slashes():
    names = ["@types/node@^20", "example.org/x/y@v1.2.3"]
    assert proposed(START, {"dependencies": names}, given={}).dependencies == names


def test_a_change_carries_over_and_keeps_what_the_other_pr_needs():
    repaired = replace(START, dependencies=["pytest", "six", "mock"], install="make", test_args=["-q"])
    other = replace(START, toolchain=["python=3.9"], dependencies=["attrs", "mock", "six==1.0"])
    assert carried_over(other, difference(START, repaired), given={"test_args": []}) == replace(
        other, dependencies=["attrs", "mock", "six"], install="make"
    )


@pytest.mark.parametrize(
    "url", ["https://me:hunter2@models.example/v1", "https://models.example/?key=hunter2"]
)
def test_an_endpoint_with_a_secret_is_refused_and_not_quoted(url):
    with pytest.raises(BadInput, match="llm_endpoint") as raised:
        settings.load([], {"llm_endpoint": url})
    assert "hunter2" not in str(raised.value)
