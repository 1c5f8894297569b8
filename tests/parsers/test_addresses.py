"""URLs, images and IDs that a user or a tool gives."""

import html
import os
import re
import tomllib
from collections import defaultdict
from types import SimpleNamespace
from unittest.mock import Mock
from urllib.parse import quote, urlsplit

import pytest
from mergemine.errors import BadInput, MachineFault
from mergemine.history import source
from mergemine.publish.card import _table_row
from mergemine.reproduce.rows import Row
from mergemine.review.agent import manifest
from mergemine.review.agents import Agent, _fields
from mergemine.review.runner.proxy import _way_out
from mergemine.steps.publish import _default_name
from mergemine.task.egress import default_hosts
from mergemine.task.harbor_config import task_toml
from parsers.seeded import names, seeded, some, text
from pydantic import ValidationError


def host(chance):
    return ".".join([*(chance.choice(["", "1", "a-"]) + name for name in names(chance, 3)), "test"])


@seeded(60)
def test_the_hosts_to_block_are_those_of_the_urls(chance):
    urls = [f"https://{host(chance)}{chance.choice(['', '/', ':8443/a', '/a.b/c'])}" for _ in range(4)]
    usual = default_hosts(Mock(remembered=lambda *_: []), [])
    found = default_hosts(Mock(remembered=lambda *_: [f"{urls[0]}\nsparse+{urls[1]}\n"]), urls[2:])
    assert set(found) - set(usual) == {urlsplit(url).hostname for url in urls}


@seeded(60)
def test_the_machines_proxy_with_any_port_and_password(chance, monkeypatch):
    name, port = host(chance), chance.choice([None, 3128])
    scheme, user, password = chance.choice(["", "http://", "https://"]), text(chance, "ab@é"), text(chance)
    login = chance.choice(["", f"{quote(user, safe='')}:{quote(password, safe='')}@"])
    address = f"{scheme}{login}{name}{f':{port}' if port else ''}{chance.choice(['', '/'])}"
    monkeypatch.setattr(os, "environ", {"https_proxy": address})
    way = _way_out("model.test")
    assert (way.host_name, way.port) == (name, port or (443 if scheme == "https://" else 80))
    assert list(way.users or []) == [f"{user}:{password}".encode()] * bool(login)


@seeded(100)
def test_an_agents_url_needs_port_443_and_its_secret_a_place_outside_the_mounts(chance):
    url = f"{chance.choice(['https', 'https', 'http'])}://{host(chance)}"
    url += chance.choice(["", ":443", ":443", ":4430"]) + chance.choice(["", "/", "/v1", "/a?b"])
    path = "/" + "/".join(chance.choices(["work", "work", "repo", "output", "..", ".key"], k=3))
    parts = urlsplit(url)
    is_reachable = (parts.port or {"http": 80, "https": 443}[parts.scheme]) == 443 and not parts.query
    is_outside = os.path.normpath(path) == path and path.split("/")[1:3] != ["work", "repo"]
    for fields, is_good in (
        ({"model_api_url": url}, is_reachable),
        ({"secret_files": {path: "a"}}, is_outside),
    ):
        try:
            Agent(name="ab", command="a", **fields)
        except ValidationError:
            assert not is_good, fields
        else:
            assert is_good, fields


@seeded(60)
def test_an_images_repository_tag_and_digest(chance, monkeypatch):
    name, digest = names(chance)[0], f"sha256:{chance.randbytes(32).hex()}"
    repository = chance.choice(["", "a/", f"{host(chance)}/a/", f"{host(chance)}:5000/"]) + name
    tag = chance.choice(["", "v1.2", "RC_1"])
    image = repository + f":{tag}" * bool(tag) + chance.choice(["", f"@{digest}"])
    known = f"{repository}-b@sha256:0\n{repository}@{digest}\n\n"
    monkeypatch.setattr(manifest, "docker", lambda *words: words)
    monkeypatch.setattr(manifest, "subprocess", Mock(run=lambda *_, **__: Mock(stdout=known)))
    assert manifest._with_digest(image) == f"{repository}@{digest}"
    assert Agent(**_fields(image)).name == "-".join(filter(None, [name, tag.lower()]))


@seeded(60)
def test_gits_complaint_loses_its_password_and_tells_a_refusal_from_a_fault(chance, monkeypatch):
    password, place = f"secret{text(chance, 'ab@%:')}", f"{host(chance)}/a/b.git"
    url = f"https://me:{password}@{place}"
    refusals = [f"Authentication failed for '{url}'", f"repository '{url}' not found"]
    said = chance.choice([*refusals, f"unable to access '{url}': Could not resolve host"])
    done = SimpleNamespace(returncode=128, stderr=f"fatal: {said}\nmore\n".encode())
    monkeypatch.setattr(source, "subprocess", Mock(run=lambda *_, **__: done))
    monkeypatch.setattr(source, "logins", lambda *_: [([], {})])
    with pytest.raises(BadInput if said in refusals else MachineFault) as caught:
        source.Source(url, False, "a/b").head(Mock(login_problem=lambda _: f"https://{place}"))
    assert f"https://{place}" in str(caught.value)
    assert "secret" not in str(caught.value)


@seeded(60)
def test_a_repositorys_name_in_an_id_a_task_and_a_card(chance):
    owner, name, number = names(chance)[0], text(chance, "ab1._-"), chance.randint(1, 99999)
    repo, own = f"{owner}/{name}", f"{chance.choice(['', '_', '.'])}{owner}__{name}-{number}"
    assert Row.model_construct(instance_id=own).pr == number
    facts = defaultdict(str, id=own, calibration={"difficulty": "small"})
    task = tomllib.loads(task_toml(facts, [], [], 1, blackhole=False).decode())["task"]["name"]
    for each in (task, _default_name({"tasks": [{"repo": repo}]})):
        assert re.fullmatch(rf"mergemine/{owner}[\w.-]+", each)
        assert ".." not in each
    links = some(chance, [f"https://{host(chance)}:8443/{repo}"])
    about = {"repo": repo, "url": links[0] if links else f"/a (b)/{name}", "head": "0" * 40}
    row = _table_row(about, [{"repo": repo, "merged_at": "2024-01-01", "language": "go"}], [])
    cell = html.unescape(row.split(" | ")[0].replace("\\", ""))
    assert cell == (f"| [{repo}]({links[0]})" if links else f"| {repo}")
