"""The real workflow, against both stand-in forges at once."""

import json
import os
import shutil
import tomllib
from types import SimpleNamespace

import pytest
from forges.github import GitHub
from forges.gitlab import GitLab
from forges.project import Project, busy, fix
from forges.server import TOKEN
from support import PYPROJECT, Repo, mine

pytestmark = pytest.mark.slow

HUB, LAB = "acme/calc", "group/subgroup/calc"
START = {
    "pyproject.toml": PYPROJECT,
    "calc/__init__.py": "",
    ".github/pull_request_template.md": "Please describe what you have changed and why.\n",
}
CANDIDATES = "results/work/candidates.json"
AWKWARD = 'Quotes """ and $(touch pwned) and {braces} and \\ stay as they are.'


def history(path):
    project = Project(Repo(path, START))
    project.private = True
    issue = project.file(10, "There is no first answer", f"Asking for it fails. {AWKWARD}")
    project.land(1, "merge", *fix(1), closes=[10], body="Adds a module.")
    issue.bodies.append((project.now, "Solved by adding a module."))
    body = (
        "Please describe what you have changed and why.\r\n\r\nThe second answer is missing.\r\n\r\nFixes #11"
    )
    project.land(2, "squash", *fix(2), body=body)
    # It passes only where the sandbox has no token.
    blind = f"import os\n\n\ndef test_blind():\n    assert {TOKEN[::-1]!r}[::-1] not in str(os.environ)\n"
    project.land(3, "rebase", *fix(3), {"tests/test_blind.py": blind}, title="Give the third answer")
    project.land(4, "squash", *fix(4), draft=True)
    return project


def spying_git(folder):
    """A PATH on which every git process, git's own children too, leaves its arguments in a file."""
    folder.mkdir()
    (folder / "git").write_text(
        f'#!/bin/sh\necho "$@" >>{folder}/arguments\nexec {shutil.which("git")} "$@"\n'
    )
    (folder / "git").chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}", "GIT_TRACE": f"{folder}/arguments"}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    root = tmp_path_factory.mktemp("forges")
    with GitHub({HUB: history(root / "hub")}) as hub, GitLab({LAB: history(root / "lab")}) as lab:
        env = hub.environment | lab.environment | spying_git(root / "spy")

        def run(*arguments, **settings):
            repos = [f"{hub.url}/{HUB}", f"{lab.url}/{LAB}.git"]
            return mine(root / "run", repos, *arguments, **{"env": env} | settings)

        first = run()
        yield SimpleNamespace(
            root=root, hub=hub, lab=lab, env=env, run=run, first=first, manifest=first.manifest
        )


def task_of(world, repo, pr):
    (task,) = (task for task in world.manifest["tasks"] if (task["repo"], task["pr"]) == (repo, pr))
    return world.first.folder / "results" / task["path"]


@pytest.mark.parametrize("repo", [HUB, LAB])
@pytest.mark.parametrize("pr", [1, 2, 3])
def test_merge_squash_and_rebase_give_tasks_with_the_whole_fix_and_nothing_else(world, repo, pr):
    task = task_of(world, repo, pr)
    patch = (task / "solution/patch.diff").read_text()
    assert "new file mode" in patch and f"+    return {pr}" in patch and "notes/" not in patch
    assert json.loads((task / "tests/f2p.json").read_text()) == [f"tests/test_f{pr}.py::test_answer"]


def test_the_manifest_and_the_summary_name_the_source(world):
    assert {repo["repo"]: repo["read_from"] for repo in world.manifest["repos"]} == {
        HUB: "github",
        LAB: "gitlab",
    }
    assert f"Read {HUB} from git and GitHub." in world.first.output
    assert "A token would add" not in world.first.output


def test_drafts_are_rejected(world):
    assert [(entry["pr"], entry["reason"]) for entry in world.manifest["rejected"]] == [(4, "draft")] * 2


def test_the_instruction_is_the_issue_as_it_stood(world):
    task = task_of(world, HUB, 1)
    text = (task / "instruction.md").read_text()
    assert text.startswith(f"# There is no first answer\n\nAsking for it fails. {AWKWARD}\n")
    assert "Solved" not in text and "Adds a module" not in text
    assert tomllib.loads((task / "task.toml").read_text())
    assert not list(world.root.rglob("pwned"))


@pytest.mark.parametrize("repo", [HUB, LAB])
def test_a_deleted_issue_gives_way_to_the_description_and_a_null_body_to_the_title(world, repo):
    described, bare = ((task_of(world, repo, pr) / "instruction.md").read_text() for pr in (2, 3))
    assert described.startswith(
        "# Make the sums come out right\n\nThe second answer is missing.\n\n## Your task"
    )
    assert "None" not in bare and "null" not in bare


def test_the_token_reaches_no_file_argument_or_sandbox(world):
    assert "remote-http" in (world.root / "spy/arguments").read_text()
    files = [path for name in ("run", "spy") for path in (world.root / name).rglob("*") if path.is_file()]
    assert any(".snakemake/log" in str(path) for path in files)
    assert [path for path in files if TOKEN.encode() in path.read_bytes()] == []
    assert TOKEN not in world.first.output
    assert "tests/test_blind.py::test_blind" in (task_of(world, HUB, 3) / "tests/p2p.json").read_text()


def test_listing_again_asks_nothing(world):
    before = len(world.hub.requests), len(world.lab.requests)
    (world.first.folder / CANDIDATES).unlink()
    assert world.run().manifest["tasks"] == world.manifest["tasks"]
    assert (len(world.hub.requests), len(world.lab.requests)) == before


@pytest.mark.extended
def test_a_failed_forge_keeps_its_tasks_stops_no_other_and_is_tried_again(world):
    for server, name in ((world.hub, HUB), (world.lab, LAB)):
        server.projects[name].land(5, "squash", {"README.md": "Sums.\n"})
    world.hub.fail((401, {"message": "Bad credentials"}, {}))
    failed = world.run(status=1)
    assert "refused the token from GH_ENTERPRISE_TOKEN: HTTP 401, Bad credentials" in failed.output
    assert failed.manifest["tasks"] == world.manifest["tasks"]
    assert all((failed.folder / "results" / task["path"]).is_dir() for task in failed.manifest["tasks"])
    assert [entry["repo"] for entry in failed.manifest["rejected"] if entry["pr"] == 5] == [LAB]
    assert [entry["repo"] for entry in world.run().manifest["rejected"] if entry["pr"] == 5] == [HUB, LAB]


@pytest.mark.extended
def test_a_wrong_token_never_falls_back_to_git_and_no_token_says_what_one_would_add(tmp_path):
    repo = Repo(tmp_path / "repo", START)
    repo.squash(1, {"README.md": "Sums.\n"})
    with GitHub({HUB: Project(repo)}) as hub:
        settings = {"repos": f"{hub.url}/{HUB}", "forges": {hub.host: "github"}}
        wrong = mine(tmp_path / "run", env={"GH_ENTERPRISE_TOKEN": "wrong"}, status=1, **settings)
        assert wrong.manifest["repos"] == wrong.manifest["rejected"] == []
        assert wrong.output.count("Bad credentials") == len(hub.requests) == 1
        # This one is github.com's.
        alone = mine(tmp_path / "run", env={"GH_TOKEN": TOKEN}, **settings)
        assert len(hub.requests) == 1
    assert alone.manifest["repos"][0]["read_from"] == "git" and alone.reasons == {1: "no_test_change"}
    assert (
        "A token would add issue text, PR text and rebase-merged PRs. Set GH_ENTERPRISE_TOKEN."
        in alone.output
    )


@pytest.mark.extended
def test_a_thousand_pull_requests_take_at_most_fifty_requests_and_a_rerun_none(tmp_path):
    project = busy(Repo(tmp_path / "repo", START), 1000)
    with GitHub({HUB: project}) as hub:
        run = mine(tmp_path / "run", f"{hub.url}/{HUB}", CANDIDATES, env=hub.environment)
        listed, asked = (run.folder / CANDIDATES).read_text(), len(hub.requests)
        assert len(json.loads(listed)["candidates"]) == 1000 and asked <= 50
        (run.folder / CANDIDATES).unlink()
        mine(run.folder, f"{hub.url}/{HUB}", CANDIDATES, env=hub.environment)
        assert (run.folder / CANDIDATES).read_text() == listed and len(hub.requests) == asked
    for number, pull in project.pulls.items():
        folder = run.folder / f"results/work/acme__calc/{number}"
        assert json.loads((folder / "change.json").read_text())["base"] == pull.base
        assert json.loads((folder / "pull.json").read_text())["text"]["issues"][0]["number"] == 1000 + number


def test_a_password_in_a_url_opens_the_repository_and_goes_no_further(tmp_path):
    project = Project(Repo(tmp_path / "repo", START))
    project.private = True
    project.repo.squash(1, {"README.md": "Sums.\n"})
    with GitLab({LAB: project}) as lab:
        run = mine(tmp_path / "run", f"http://me:{TOKEN}@{lab.host}/{LAB}", env=spying_git(tmp_path / "spy"))
    assert run.reasons == {1: "no_test_change"} and TOKEN not in run.output
    holders = [path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]
    assert holders == [run.folder / "config.yaml"]
