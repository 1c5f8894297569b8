"""Which token belongs to which host. No server is asked."""

import pytest
from mergemine import settings
from mergemine.errors import BadInput
from mergemine.forges.access import find_access

pytestmark = pytest.mark.usefixtures("no_tokens")

HOST = "git.example.org"


def access(host, forges=None, is_local=False):
    return find_access(f"https://{host}", is_local, settings.load([], {"forges": forges})["forges"])


@pytest.mark.parametrize(
    ("host", "forges", "variables", "api"),
    [
        ("github.com", {}, {"GITHUB_TOKEN": "t"}, "https://api.github.com/graphql"),
        ("gitlab.com", {}, {"GITLAB_TOKEN": "t"}, "https://gitlab.com/api/v4"),
        ("a.ghe.com", {}, {"GH_HOST": "a.ghe.com", "GH_TOKEN": "t"}, "https://api.a.ghe.com/graphql"),
        (HOST, {}, {"GH_HOST": HOST, "GH_ENTERPRISE_TOKEN": "t"}, f"https://{HOST}/api/graphql"),
        (HOST, {HOST: "github"}, {"GH_ENTERPRISE_TOKEN": "t"}, f"https://{HOST}/api/graphql"),
        (HOST, {}, {"GITLAB_HOST": f"https://{HOST}/", "GITLAB_TOKEN": "t"}, f"https://{HOST}/api/v4"),
        (HOST, {HOST: {"kind": "gitlab", "token_from": "OURS"}}, {"OURS": "t\n"}, f"https://{HOST}/api/v4"),
    ],
)
def test_a_forge_is_read_with_its_own_token(monkeypatch, host, forges, variables, api):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = access(host, forges)
    assert (found.api, found.token(), found.advice) == (api, "t", "")
    assert access(host, forges, is_local=True).read_from == access(host, "off").read_from == "git"


@pytest.mark.parametrize(
    ("host", "forges", "variables", "advice"),
    [
        (HOST, {}, ["GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN"], "say so in `forges`"),
        (HOST, {HOST: "github"}, ["GH_TOKEN", "GITLAB_TOKEN"], "Set GH_ENTERPRISE_TOKEN."),
        (HOST, {HOST: "github", "b.example": "github"}, ["GH_ENTERPRISE_TOKEN"], f"GH_HOST={HOST}"),
        (HOST, {HOST: "gitlab"}, ["GITLAB_TOKEN"], f"GITLAB_HOST={HOST}"),
        ("a.ghe.com", {}, ["GH_TOKEN"], "GH_HOST=a.ghe.com"),
        ("gitlab.com", {}, ["GITLAB_HOST", "GITLAB_TOKEN", "GH_TOKEN"], "GITLAB_HOST=gitlab.com"),
    ],
)
def test_another_host_s_token_is_not_used(monkeypatch, host, forges, variables, advice):
    for name in variables:
        monkeypatch.setenv(name, "other.example")
    found = access(host, forges)
    assert found.read_from == "git" and advice in found.advice


@pytest.mark.parametrize(
    "forges",
    [
        "on",
        {HOST: "gitea"},
        {"*": "github"},
        {"github.com": {"kind": "github", "api": f"https://{HOST}"}},
        {HOST: {"kind": "gitlab", "api": "https://me:secret@git.example.org"}},
    ],
)
def test_bad_settings(forges):
    with pytest.raises(BadInput, match="forges"):
        access(HOST, forges)
