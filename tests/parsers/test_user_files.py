"""What users write: settings, addresses, rows, predictions, globs and their package managers' settings."""

import json
import os
from contextlib import suppress
from datetime import date
from pathlib import PurePosixPath
from xml.sax.saxutils import escape

import pyarrow
import pyarrow.parquet
import pytest
from mergemine.errors import BadInput
from mergemine.grading.predictions import read_predictions
from mergemine.history.source import Source
from mergemine.reproduce.rows import read_rows
from mergemine.sandbox.host_maven import maven_settings
from mergemine.sandbox.host_npm import npm_settings
from mergemine.settings import load
from mergemine.verifier.globs import Globs
from parsers.seeded import AWKWARD, damaged, names, saved, seeded, some, text


@pytest.fixture
def config(tmp_path):
    def read(content):
        (tmp_path / "config.yaml").write_bytes(content)
        return load([tmp_path / "config.yaml"], {})

    return read


@seeded(60)
def test_settings_mean_what_was_typed(chance, config):
    prs = chance.sample(range(1, 999), chance.randint(1, 4))
    repos = [f"{name}/{text(chance, 'ab', 99)}" for name in names(chance, 99)]
    day = date.fromordinal(chance.randint(735000, 740000)).isoformat()
    value = chance.choice(["3.10", "007", "true", "no", "1:30", "1_000", day, "é"])

    def listed(items):
        forms = [",".join(items), ", ".join(items), f"[{', '.join(items)}]", "\n- ".join(["", *items])]
        return chance.choice([*forms, "\n  ".join(["|", *items])])

    lines = [
        f"prs: {listed([chance.choice(['{}', '{:03}']).format(pr) for pr in prs])}",
        f"repos: {listed(repos)}",
        f"since: {chance.choice([day, repr(day)])} # é",
        f"recipes:\n  a/b:\n    env: {{A: {value}}}",
        chance.choice(["skip_drafts: off", "skip_drafts: False"]),
        chance.choice(["limit:", "limit: ~"]),
    ]
    chance.shuffle(lines)
    content = saved(chance, "\n\n".join(lines) + "\n")
    meant = {"prs": prs, "repos": repos, "since": day, "recipes": {"a/b": {"env": {"A": value}}}}
    assert config(content) == load([], {"skip_drafts": False}) | meant
    with suppress(BadInput):
        config(damaged(chance, content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"since: 2024-13-01", "'2024-13-01' for `since`.*such as 2024-01-31"),
        (b"until: 01/02/2024", "'01/02/2024' for `until`.*such as 2024-01-31"),
        (b"repos: a/b\nlimit: 1\nrepos: []", "`repos` twice, on lines 1 and 3"),
        (b"recipes:\n  a/b: {}\n  a/b: {}", "`a/b` twice, on lines 2 and 3"),
        (b"repos: caf\xe9/a", "Save it as UTF-8"),
    ],
)
def test_an_ambiguous_file_is_refused(config, content, message):
    with pytest.raises(BadInput, match=message):
        config(content)


def test_a_recipe_may_build_on_another(config):
    found = config(b"recipes:\n  a/b: &b {install: x, tools: [y]}\n  a/c: {<<: *b, install: z}")
    assert found["recipes"]["a/c"] == {"install": "z", "tools": ["y"]}


@seeded(200)
def test_every_address_of_a_repository_names_it(chance):
    host = chance.choice(["github.com", "gitlab.com", "git.example.org"])
    name = "/".join(
        f"{part}{chance.choice(['', '.js', '-git', '.github.io'])}" for part in [*names(chance), "x"]
    )
    start = chance.choice(["https://{}/", "https://me@{}/", "git@{}:", "git@{}:/", "ssh://git@{}:2222/"])
    typed = start.format(chance.choice([host, host.title()])) + name + chance.choice(["", ".git"])
    source = Source.parse(typed + chance.choice(["", "/"]))
    assert (source.name, source.forge_url, source.is_local) == (name, f"https://{host}", False)


def write_records(chance, folder, records):
    dump = {"ensure_ascii": chance.random() < 0.5}
    lines = "".join(json.dumps(each, **dump) + chance.choice(["\n", "\n\n", " \n"]) for each in records)
    by_id = {each["instance_id"]: each for each in records}
    documents = [json.dumps(each, indent=chance.choice([None, 2]), **dump) for each in (records, by_id)]
    content = chance.choice([lines, documents[0], documents[1]])
    path = folder / chance.choice(["mes données.json", "a.jsonl", "a.parquet"])
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    else:
        path.write_bytes(saved(chance, chance.choice(["", "\n"]) + content))
    return path


def prose(chance):
    return "x" + text(chance, AWKWARD + "\r\n\u2028\x85")


@seeded(150)
def test_rows_come_back_and_damage_is_reported(chance, tmp_path):
    records = [
        {"instance_id": f"{name}-1", "repo": f"a/{name}", "base_commit": "1a" * 20}
        | {key: prose(chance) for key in ("patch", "test_patch", "problem_statement")}
        | {"FAIL_TO_PASS": [prose(chance)], "PASS_TO_PASS": names(chance)}
        for name in names(chance, 3)
    ]
    path = write_records(chance, tmp_path, records)
    rows, malformed = read_rows([path])
    assert ([row.model_dump(exclude_unset=True) for row in rows.values()], malformed) == (records, [])
    path.write_bytes(damaged(chance, path.read_bytes()))
    with suppress(BadInput):
        read_rows([path])


@seeded(150)
def test_predictions_come_back_and_damage_is_reported(chance, tmp_path):
    tasks = dict.fromkeys(names(chance, 3), tmp_path)
    records = [{"instance_id": name, "model_patch": chance.choice([None, prose(chance)])} for name in tasks]
    path = write_records(chance, tmp_path, records)
    entries, problems = read_predictions(path, tasks)
    assert ([entry.prediction.model_dump(exclude_unset=True) for entry in entries], problems) == (records, [])
    path.write_bytes(damaged(chance, path.read_bytes()))
    with suppress(BadInput):
        read_predictions(path, tasks)


@seeded(300)
def test_wildcards_match_as_they_do_part_by_part(chance):
    def matches(pattern, path):
        if pattern[:1] == ["**"]:
            return any(matches(pattern[1:], path[at:]) for at in range(len(path) + 1))
        if not pattern or not path:
            return pattern == path
        return PurePosixPath(path[0]).match(pattern[0]) and matches(pattern[1:], path[1:])

    pattern = [*some(chance, ["**"])]
    for part in chance.choices(["a", "*", "?", "a*", "*.b", "?.*"], k=chance.randint(1, 2)):
        pattern += [part, *some(chance, ["**"])]
    globs = Globs(["/".join(pattern)])
    for _ in range(20):
        path = chance.choices(["a", "ab", "a.b", "é", ".b"], k=chance.randint(1, 4))
        assert ("/".join(path) in globs) == matches(pattern, path), (pattern, path)


@seeded(50)
def test_the_hosts_mirrors_are_found_among_other_settings(chance, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    url, gap = f"https://mirror.test/{text(chance, 'ab/=&é')}", chance.choice(["", " ", "\t"])
    quote = chance.choice(["", '"', "'"])
    others = ["; registry=no", "# registry=no", "tag=", "@a:registry=no", "//a.test/:_authToken=no", ""]
    lines = [*some(chance, others), f"registry{gap}={gap}{quote}{url}{quote}"]
    chance.shuffle(lines)
    (tmp_path / ".npmrc").write_bytes(saved(chance, "\n".join(lines) + "\n"))
    assert npm_settings() == {"registry": url}

    mirrors = dict.fromkeys(some(chance, ["*,!central", "snapshots"]), "no")
    mirrors[chance.choice(["*", "central", "a, central", "external:*"])] = url
    listed = "".join(
        f"<mirror><mirrorOf>{of}</mirrorOf>\n<url>\n {escape(at)}</url></mirror>"
        for of, at in chance.sample(list(mirrors.items()), len(mirrors))
    )
    space = chance.choice(["", ' xmlns="urn:settings"'])
    (tmp_path / ".m2").mkdir(exist_ok=True)
    settings = f"<settings{space}><mirrors>{listed}</mirrors></settings>\n"
    (tmp_path / ".m2/settings.xml").write_bytes(saved(chance, settings))
    assert maven_settings() == {"MAVEN_MIRROR_URL": url}
