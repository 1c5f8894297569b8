"""What a daemon, a model and a dataset's host answer, and the names that people give to things."""

import json
from contextlib import nullcontext
from fnmatch import fnmatchcase
from html import unescape
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from mergemine.bootstrap.recipe import Recipe
from mergemine.bootstrap.repair.guards import Guards
from mergemine.bootstrap.repair.proposal import Refusal
from mergemine.ecosystems.python.project import version as python_version
from mergemine.errors import MachineFault
from mergemine.forges.access import host_of
from mergemine.history import login
from mergemine.history.archive import Release
from mergemine.history.source import Source
from mergemine.model import without_secrets
from mergemine.publish import card, images, setting, upload
from mergemine.publish.eval_script import harness_name
from mergemine.reproduce.download import _rows_of
from mergemine.review.agent.conversation import json_objects
from mergemine.review.agent.manifest import _with_digest
from mergemine.review.cases.failure import Failure
from mergemine.review.scoring.judge import _last_object
from mergemine.sandbox.docker_build import build_image
from mergemine.sandbox.failures import BuildFailure
from mergemine.sandbox.host import _go_settings
from mergemine.task.instruction.commits import read_commits
from mergemine.task.instruction.tidy import without_empty_sections
from packaging.version import Version
from parsers.seeded import AWKWARD, names, saved, seeded, some, subject, text, version


@seeded(80)
def test_a_build_fails_in_the_stage_that_its_events_last_began(chance):
    stages = {"base": None, "toolchain": None, "dependencies": "dependencies", "task": "project"}
    reached, said, events = [*stages][: chance.randint(1, 4)], f"a{text(chance)}.", []
    for number, stage in enumerate(reached):
        lines = [f"Step {number * 9 + 1}/40 : FROM a.test/b:1@sha256:0a AS {stage}", "\n", " ---> 0a1b\n"]
        lines += some(chance, ["Step 2/40 : RUN echo FROM a AS task", "no: Successfully tagged a\n"])
        events += [*({"stream": line} for line in lines), {"status": "Pulling"}, {"aux": {"ID": "0a"}}]
    events.append({"stream": chance.choice(["%s\n", "\x1b[91m%s\n\x1b[0m"]) % said})
    ends = {
        "built": [{"stream": "Successfully built 0a1b\n"}, {"stream": "Successfully tagged a:b\n"}],
        "script": [{"errorDetail": {"code": chance.randint(1, 127), "message": "non-zero"}, "error": "a"}],
        "daemon": [{"errorDetail": {"message": "no such layer"}, "error": "a"}],
        "cut": [],
    }
    end = chance.choice([*ends])
    events += some(chance, ends["built"]) if end == "script" else []
    api, blamed = SimpleNamespace(build=lambda **_: events + ends[end]), end == "script" and stages[stage]
    with nullcontext() if end == "built" else pytest.raises(BuildFailure if blamed else MachineFault) as got:
        build_image(api, {}, "a:b", "task", network=False)
    assert end == "built" or (said in str(got.value) and "\x1b" not in str(got.value))
    assert not blamed or got.value.stage == blamed


@seeded(30)
def test_an_images_digest_from_a_push_or_from_its_name(chance, monkeypatch):
    digest, tag = f"sha256:{chance.randbytes(32).hex()}", chance.choice(names(chance))
    repository = chance.choice(["a.test", "a.test:5000", "localhost"]) + chance.choice(["/a", "/a-b/c__d.e"])
    last = chance.choice([{"status": f"{tag}: digest: {digest} size: 1"}, {"aux": {"Digest": digest}}])
    events = [{"status": "Pushing", "id": "0a"}, last, *some(chance, [{"status": "Done"}, {"aux": {}}])]
    api = SimpleNamespace(tag=lambda *_: None, push=lambda *_, **__: events)
    monkeypatch.setattr(images, "DockerSandbox", lambda: SimpleNamespace(api=api))
    assert images.push(f"a:{tag}", setting._repository(repository)) == f"{repository}:{tag}@{digest}"
    assert _with_digest(f"{repository}{chance.choice(['', f':{tag}'])}@{digest}") == f"{repository}@{digest}"
    with pytest.raises(ValueError):
        setting._repository(chance.choice([f"{repository}:{tag}", f"{repository}/", f"{tag}/a", "a.test/A"]))


@seeded(100)
def test_a_tags_suffix_means_what_it_does_to_packaging(chance):
    first, second = chance.choices(["", "-", ".", "_"], k=2)
    kind, number = (
        chance.choice(["a", "alpha", "b", "beta", "c", "RC", "pre", "preview", "post", "dev"]),
        chance.randint(0, 11),
    )
    release, prefix, since = version(chance), chance.choice(["", "v", "a-", "a/v"]), chance.randint(1, 30)
    start = f"{release}{first}{kind}{second}"
    tag, following = f"{prefix}{start}{number}", release if kind == "dev" else f"{start}{number + 1}"
    assert python_version(Release(tag, 0)) == str(Version(f"{start}{number}"))
    assert python_version(Release(tag, since)) == str(Version(f"{following}.dev{since}"))
    for whole in (f"{release}{first}{kind}", f"{release}-{number}", f"1!{release}rc1.post{number}"):
        rest = chance.choice(["", "-cuda", "_linux", "+build.1"])
        assert python_version(Release(f"{prefix}{whole}{rest}", 0)) == str(Version(whole))


@seeded(60)
def test_a_recipe_may_name_only_the_tests_that_the_base_has(chance):
    every = [f"test_{chance.choice(['sum', 'été'])}_{name}" for name in names(chance)]
    old, name = some(chance, every), chance.choice([*every, "something_else"])
    pull = subject({})
    pull.base_archive = "".join(f"def {test}{'' if test in old else '_b'}():\n" for test in every).encode()
    scripts = [f"make\n{name}", f"cat <<END\n\t{name}\nEND", f'echo "{name}"']
    fields = [{"test_args": ["-k", f"not {name}"]}, {"env": {"A": name}}, *({"install": s} for s in scripts)]
    changed = [f"a.py::{test}[1]" for test in every]
    attempt = SimpleNamespace(recipe=Recipe("python", **chance.choice(fields)), changed=changed)
    with pytest.raises(Refusal) if name in every and name not in old else nullcontext():
        Guards(pull, "a/b", Recipe("python"))._check_names(attempt)


@seeded(60)
def test_a_recipe_may_quote_only_the_lines_that_the_base_has(chance):
    every = [f"result_{name} = compute_the_answer({text(chance)}, 1000)" for name in names(chance)]
    old, elsewhere, line = some(chance, every), some(chance, every), chance.choice([*every, "import os"])
    before, after = (saved(chance, "\n    ".join(["# A", *side])) for side in (old, [*every, "import os"]))
    pull = subject({"a.py": after}, before={"a.py": before}, **{chance.choice(["tests", "source"]): ["a.py"]})
    pull.base_archive = before + "\n".join(elsewhere).encode()
    fields = chance.choice([{"install": f"cat <<END\n{line}\nEND"}, {"env": {"A": line}}])
    with pytest.raises(Refusal) if line in every and line not in old + elsewhere else nullcontext():
        Guards(pull, "a/b", Recipe("python")).check_text(Recipe("python", **fields))


@seeded(60)
def test_a_models_objects_come_back_from_among_its_words(chance):
    objects = [{name: text(chance), "b": [{"c": text(chance)}]} for name in names(chance)]
    words = ["So: ", "\n```json\n", "\n```\n", " in `if (a) { b(); }` ", " f'{a}' ", " } { "]
    answer = "".join(chance.choice(words) + json.dumps(o, indent=chance.choice([None, 2])) for o in objects)
    answer += chance.choice([*words, '{"cut": "sho'])
    assert (list(json_objects(answer)), _last_object(answer)) == (objects, objects[-1])


@seeded(40)
def test_the_files_of_one_split(chance):
    form = chance.choice(["data/%s-0000N-of-00003.parquet", "%s/N.jsonl", "a_%s_N.json", "N/%sN.parquet"])
    splits = ["test", "dev", "train", "latest", "devel", "testing"]
    files = {s: [form.replace("N", str(n)) % s for n in range(chance.randint(0, 3))] for s in splits}
    split, every = chance.choice(splits), [name for each in files.values() for name in each]
    assert _rows_of(split, [*every, f"{split}.md"]) == files[split]


@seeded(40)
def test_a_password_reaches_git_and_no_text(chance, monkeypatch):
    monkeypatch.setattr(login.os, "environ", {})
    user, password = (f"a{text(chance)}" for _ in range(2))
    host = chance.choice(["a.test", "a.test:8443"])
    url = f"https://{quote(user, safe='')}:{quote(password, safe='')}@{host}/a/b.git"
    plain = f"https://{host}/a/b.git"
    assert login.without_password(url) == plain
    [(_, variables)] = login.logins(plain, None)
    assert variables == {"MERGEMINE_USER": user, "MERGEMINE_PASSWORD": password}
    assert without_secrets(f"At {url}, {plain}.") == f"At https://[hidden]@{host}/a/b.git, {plain}."
    assert host_of(chance.choice([plain, f" {host.upper()}\n", f"{host}/"])) == host


@seeded(30)
def test_a_short_name_is_a_repository_and_a_dataset(chance):
    owner, name = (f"a{text(chance, 'aB1-_')}{end}" for end in ("1", chance.choice(["1", ".js", ".github"])))
    source = Source.parse(f"{owner}/{name}{chance.choice(['', '.git', '/', '.git/'])}")
    assert (source.name, source.id) == (setting._dataset(f"{owner}/{name}"), f"{owner}__{name}")
    with pytest.raises(ValueError):
        setting._dataset(chance.choice([name, f"{owner}/{name}/a", f"{owner}/{name}.", f"{owner}/a..{name}"]))


@seeded(60)
def test_published_names_stay_plain_and_distinct(chance):
    every = {text(chance, f"{AWKWARD}_`\n\t  ") for _ in range(8)} | {"a\n", "a\\n", " a", "\\x20a"}
    written = {harness_name(name) for name in every}
    assert len(written) == len(every) and all(n.isprintable() and n == n.strip() for n in written)
    for name in every:
        assert unescape(card._text(name)) == name and {*"|<[*`\n"}.isdisjoint(card._text(name))


@seeded(30)
def test_an_upload_deletes_the_listed_files_that_are_gone_and_no_others(chance, tmp_path):
    tasks = [f"{name}{end}" for name in names(chance) for end in ("", "0", "[1]  b")]
    files = {f"{task}/{name}" for task in tasks for name in ("task.toml", "tests/a*")}
    (tmp_path / upload.CHECKSUMS).write_text("".join(f"{'0' * 64}  {path}\n" for path in files))
    assert upload._listed(tmp_path) == files
    gone = {f"{task}/tests/a*" for task in some(chance, tasks)}
    gone |= {f"{task}/{name}" for task in some(chance, tasks) for name in ("task.toml", "tests/a*")}
    patterns = upload._stale(gone)
    assert {path for path in files if any(fnmatchcase(path, each) for each in patterns)} == gone


@seeded(30)
def test_gos_saved_settings(chance, tmp_path, monkeypatch):
    wanted = {name: f"a.test/{text(chance, 'ab=,|*')}" for name in some(chance, ["GOPROXY", "GOPRIVATE"])}
    rows = [*(f"{name}={value}" for name, value in wanted.items()), "# GOSUMDB=off", "GOFLAGS=-a", ""]
    (tmp_path / "env").write_text("\n".join(chance.sample(rows, len(rows))))
    monkeypatch.setattr("os.environ", {"GOENV": str(tmp_path / "env")})
    assert _go_settings() == wanted


@seeded(40)
def test_a_missing_name_is_told_from_a_wrong_value(chance):
    name = chance.choice(names(chance))
    missing = [f"a.{name}", f"{name}(1)", f"import no_{name}", f"(lambda: 1)({name}=1)", f"int.{name}"]
    code = chance.choice([*missing, f"None.{name}", f"{{}}['{name}']", f"int('{name}')", "b()"])
    with pytest.raises(Exception) as raised:
        exec(code, {"a": 1, "b": lambda: getattr(1, name)})
    said = f"{raised.type.__name__}: {raised.value}"
    assert Failure([code], [], [said]).lacks_name == (code in missing)


@seeded(30)
def test_squashed_commits_and_empty_sections(chance):
    own = [f"Handle `{name}` in parse_{name}\n\nIt broke `{name}_b` on load." for name in names(chance)]
    title = "Make the sums come out right (#1)"
    assert read_commits(["\n\n* ".join([title, *own])]) == read_commits([title, *own])

    sections = {f"## {name}": some(chance, ["A line.", "```\n# a\n```"]) for name in names(chance)}
    written = chance.choice(["\n\n", "\n\n\n"]).join(x for h, body in sections.items() for x in (h, *body))
    kept = (part for head, body in sections.items() if body for part in (head, *body))
    assert without_empty_sections(written) == "\n\n".join(kept)
