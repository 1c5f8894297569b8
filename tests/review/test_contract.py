"""What the contract promises an agent, seen from inside a real container and inside the local sandbox."""

import hashlib
import json
import os
from contextlib import ExitStack
from types import SimpleNamespace

import docker
import pytest
from review.scripted import KINDS, Bench, agent_image, https_server, scripted

pytestmark = pytest.mark.slow

KEY = "sk-live-9d41c07be2aa"
TOKEN = "rt_5b1f0e77c3d94a10"
AUTH = json.dumps({"token": TOKEN}) + "\n"
MANIFEST = {
    "name": "looks",
    "display_name": "The <b>Looker</b>",
    "image": f"ghcr.io/acme/looks@sha256:{'0' * 64}",
    "configuration": [{"key": "max-tokens", "value": "4096"}, {"key": "Top_k", "value": "a b; c"}],
    "secrets": {"env": ["SERVICE_KEY", "GHCR_PULL_TOKEN"], "files": ["/etc/agent/auth.json"]},
    "egress": ["declared.test"],
    "model_api_url": "https://model.test/v1",
    "contacts": ["acme"],
}


@pytest.fixture(scope="module", params=KINDS)
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("café review")
    bench = Bench(folder, prs=2)
    (folder / "looks.json").write_text(json.dumps(MANIFEST))
    (auth := tmp_path_factory.mktemp("home") / "auth.json").write_text(AUTH)
    auth.chmod(0o600)
    folder.chmod(0o755)
    with ExitStack() as stack:
        image = stack.enter_context(agent_image()) if request.param == "image" else None
        declared, undeclared = (
            stack.enter_context(https_server(auth.parent, text)) for text in ("yes", "no")
        )
        looks = scripted(
            "looks",
            image,
            manifest="looks.json",
            secret_files={"/etc/agent/auth.json": str(auth)},
            configuration={"later": bench.later, "server": undeclared.address},
            **({} if image else {"files": ["."]}),
        )
        result = bench.review(
            [
                looks,
                scripted("finds-nothing", image, configuration={"effort": "unheard-of"}),
                scripted("needs-a-host", image),
                scripted("retries", image),
            ],
            review_attempts=2,
            review_hosts={
                **dict.fromkeys(["declared.test", "model.test"], declared.address),
                "undeclared.test": undeclared.address,
            },
            env={
                "SERVICE_KEY": KEY,
                "GHCR_PULL_TOKEN": "for-the-pull",
                "OTHER_KEY": "mine",
                "GITHUB_TOKEN": "mine",
                # As on a machine with Git LFS.
                "GIT_CONFIG_COUNT": "1",
                "GIT_CONFIG_KEY_0": "filter.lfs.smudge",
                "GIT_CONFIG_VALUE_0": "echo the object",
            },
            status=1,
        )
        left = docker.from_env().api.containers(all=True, filters={"ancestor": image}) if image else []
    return SimpleNamespace(
        bench=bench,
        output=result.output,
        seen=bench.seen("looks"),
        declared=declared,
        undeclared=undeclared,
        containers=left,
    )


def test_the_variables_name_the_pr_the_agent_and_the_paths(run):
    entry = run.bench.entries[0]
    assert {name: value for name, value in run.seen.items() if name.startswith("RB_")} == {
        "RB_NWO": "acme/calc",
        "RB_PR_NUMBER": "1",
        "RB_BASE": entry["base"],
        "RB_HEAD": entry["head"],
        "RB_AGENT": "looks",
        "RB_REPO": "/work/repo",
        "RB_DIFF": "/work/pr/diff.patch",
        "RB_PR_JSON": "/work/pr/pr.json",
        "RB_OUT": "/work/out/findings.json",
        "RB_ATTEMPT": "1",
        "RB_MODEL_BASE_URL": "https://model.test/v1",
        "RB_CONFIG_MAX_TOKENS": "4096",
        "RB_CONFIG_TOP_K": "a b; c",
        "RB_CONFIG_DOES": "looks",
        "RB_CONFIG_LATER": run.bench.later,
        "RB_CONFIG_SERVER": run.undeclared.address,
    }
    assert run.bench.seen("retries")["model_url"] == "unset"


def test_the_agent_starts_with_no_arguments(run):
    assert run.seen["arguments"] == "0"


def test_there_are_three_mounts_and_only_the_pr_is_read_only(run):
    assert (run.seen["pr"], run.seen["out"]) == ("diff.patch pr.json", "")
    assert run.seen["write"] == ""
    assert "Read-only file system" in run.seen["write_pr"]


def test_the_repository_is_at_head_and_safe_for_git(run):
    assert run.seen["user"] != "0"
    assert (run.seen["head"], run.seen["status"]) == (run.bench.entries[0]["head"], "")
    assert run.seen["history"] == "Change 1 Start"
    assert (run.seen["GIT_CONFIG_KEY_0"], run.seen["GIT_CONFIG_VALUE_0"]) == ("safe.directory", "*")


def test_the_repository_is_frozen(run):
    assert run.seen["later"].startswith("fatal:")
    assert run.seen["remotes"] == ""


def test_large_files_are_pointers(run):
    assert run.seen["pointer"].startswith("version https://git-lfs")


def test_the_diff_has_three_dots(run):
    assert run.seen["same_diff"] == ""
    assert "+    return a - b - 1" in run.seen["diff"]
    assert "moved.txt" not in run.seen["diff"]


def test_pr_json_holds_seven_fields(run):
    entry = {name: value for name, value in run.bench.entries[0].items() if name != "language"}
    assert json.loads(run.seen["pr_json"]) == entry | {"body": ""}


def test_nothing_carries_over_between_prs_or_attempts(run):
    assert run.bench.seen("looks", pr=2)["leftovers"].count("No such file") == 3
    assert run.bench.seen("retries", attempt=2)["leftovers"].count("No such file") == 2
    assert not (run.bench.repo.path / "mark").exists()
    assert not list(run.bench.folder.glob("results/work/review/tmp/*"))
    assert run.containers == []


def test_the_agent_cannot_see_the_answers(run):
    assert not {"acme_calc", "review", "HEAD"} & {w[:9] for w in run.seen["answers"].split()}
    assert not [name for name in run.seen if "ROUND" in name or "BENCH" in name or "MERGEMINE" in name]


def test_declared_secrets_arrive_and_no_others(run):
    assert run.seen["key_sum"].startswith(hashlib.sha256(f"{KEY}\n".encode()).hexdigest())
    assert run.seen["file_sum"].startswith(hashlib.sha256(AUTH.encode()).hexdigest())
    assert not {"OTHER_KEY", "GITHUB_TOKEN", "GHCR_PULL_TOKEN"} & run.seen.keys()


def test_secrets_are_kept_nowhere_even_when_the_agent_prints_them(run):
    assert (run.seen["SERVICE_KEY"], run.seen["file"]) == ("[hidden]", "[hidden]")
    assert run.seen["encoded"].startswith("[hidden]")
    kept = [os.fsencode(run.output), *(p.read_bytes() for p in run.bench.folder.rglob("*") if p.is_file())]
    assert not [data for data in kept if KEY.encode() in data or TOKEN.encode() in data]


def test_the_proxy_is_named_in_every_usual_way(run):
    assert len({run.seen[name] for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")}) == 1
    assert run.seen["NODE_USE_ENV_PROXY"] == "1"


def test_declared_hosts_and_the_model_host_are_reached(run):
    assert (run.seen["declared"], run.seen["model"]) == ("yes", "yes")
    assert run.declared.connections == 4


def test_all_else_is_refused_and_reported(run):
    assert {run.seen[name] for name in ("undeclared", "other_port", "by_address")} == {"failed 56"}
    assert run.seen["plain"].startswith("Only declared hosts")
    assert run.undeclared.connections == 0
    refused = ["undeclared.test", "undeclared.test:80", "declared.test:8443", run.undeclared.address]
    assert run.bench.agent("looks")["refused_hosts"] == dict.fromkeys(refused, 2)
    assert "looks was refused 127.0.0.1:" in run.output


def test_there_is_no_way_round_the_proxy(run):
    assert (run.seen["interfaces"], run.seen["direct"]) == ("lo:", "failed 7")


def test_a_refused_host_on_the_first_pr_stops_that_agent_there(run):
    assert run.bench.agent("needs-a-host")["status"] == "stopped"
    assert {log.parent.name for log in run.bench.logs("needs-a-host")} == {run.bench.key(1)}
    assert "needs-a-host failed its first PR after it was refused undeclared.test" in run.output


def test_a_failed_attempt_is_retried_with_the_next_number(run):
    assert run.bench.agent("retries")["status"] == "complete"
    assert len(run.bench.logs("retries")) == 4


def test_no_findings_is_accepted(run):
    assert run.bench.agent("finds-nothing")["scores"]["macro"]["overall"]["location_recall"] == 0


def test_a_label_that_was_never_printed_is_named(run):
    assert run.bench.agent("finds-nothing")["unprinted_configuration"] == ["effort"]
    assert run.bench.agent("looks")["unprinted_configuration"] == []
    assert "finds-nothing never printed its `effort` setting" in run.output


def test_findings_are_laid_out_for_reviewbenchs_evaluator(run):
    folder = run.bench.folder / "results/review/findings/looks/round-1"
    assert sorted(path.name for path in folder.iterdir()) == [f"{run.bench.key(n)}.json" for n in (1, 2)]
    place = {"file": "calc.py", "start_line": 2, "end_line": 2}
    assert json.loads((folder / f"{run.bench.key(1)}.json").read_text()) == {
        "pr": {name: run.bench.entries[0][name] for name in ("repo", "pr_number", "base", "head")},
        "agent": "looks",
        "findings": [{**place, "message": "<script>[hidden]</script>", "producer": "looks"}],
    }


def test_nothing_is_mined(run):
    assert sorted(path.name for path in (run.bench.folder / "results").iterdir()) == [
        "report.html",
        "review",
        "work",
    ]
    assert not (run.bench.folder / "results/work/candidates.json").exists()
