"""What is kept from an instruction, a model or a log, and which PRs and strangers' files are turned away."""

import base64
import hashlib
import json
from contextlib import nullcontext
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from mergemine import filters
from mergemine.bootstrap.recipe import Recipe
from mergemine.bootstrap.repair.guards import Guards
from mergemine.bootstrap.repair.proposal import Refusal, proposed
from mergemine.errors import BadInput
from mergemine.history.change import Edit
from mergemine.history.duplicates import find_duplicates
from mergemine.history.templates import Templates
from mergemine.history.text import PullText
from mergemine.manifest import FORMAT
from mergemine.reproduce import origin, untrusted
from mergemine.review.runner import secrets as credentials
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.task.instruction.secrets import Secrets
from mergemine.task.instruction.strip import strip_leaks
from mergemine.task.instruction.tidy import tidy
from mergemine.verifier.launch import Outcome
from parsers.seeded import names, saved, seeded, some, subject, text, version
from support.leaks import check_no_leak


def shuffled(chance, items):
    return chance.sample(items, len(items))


def typed(chance, content):
    return saved(chance, content).decode("utf-8-sig")


@seeded(60)
def test_a_statement_loses_the_fix_and_the_tests_names_and_nothing_else(chance):
    name = chance.choice(names(chance))
    line, test = f"return compute_{name}(first, second) or fallback", f"test_{name}"
    source = FileVersions("a.py", b"def test_client():\n", saved(chance, f"def test_client():\n\t{line}\n"))
    secrets = Secrets(Evidence([source], [], [f"a.py::{test}[b]", "a.py::test_client"], [], source.before))
    quoted = line.replace(" ", chance.choice([" ", "  ", "\n"]))
    leaks = [f"Use `{quoted}` there.", f"```py\n  {quoted}\n```", "```diff\n+ " + line + "\n```"]
    leaks += [f"Added {test}.", f"See tests/a.py::{test}[b] for it."]
    kept = ["It fails, e.g. On Windows.", "Added test_client.", f"```\ncompute_{name}(1)\n```", "+ Éa"]
    said = {each: each for each in kept} | dict.fromkeys(leaks, "")
    said |= {
        f"It broke. We {quoted} now. Why?": "It broke. Why?",
        f"```\n{test}()\n```": "```\na_test()\n```",
    }
    parts = chance.sample([*said], 5)
    found = strip_leaks(typed(chance, "\n\n".join(parts) + "\n"), secrets)
    assert found.split() == " ".join(map(said.get, parts)).split()


@seeded(60)
def test_boilerplate_goes_and_its_look_alikes_stay(chance):
    def heading(title):
        title = chance.choice([str, str.upper, str.title])(title)
        return chance.choice(["### %s", "###  🚀 %s:", "### %s (if any) "]) % title

    dropped = [
        "Signed-off-by: A <a@b.test>",
        "cc @a",
        "_No response_",
        "- - -",
        "Fixes #(issue)",
        "/kind bug",
    ]
    dropped += ["![a](https://a.test/a.png)", '<img width="1" src="a">', "</details>", "N/A"]
    dropped += [heading(chance.choice(["PR checklist", "Type of change", "Related issue(s)"]))]
    dropped += [
        heading(chance.choice(["Test plan", "How has this been tested?"])) + "\nBy hand.\n### Checklist"
    ]
    kept = ["Caused by: a timeout", "/kind/of/path fails", "Use `<details>` here.", "Fixes the parser."]
    kept += ["### Proposed solution", "### Testing fails on Windows", f"It says a{text(chance, 'ab é:#')}."]
    parts = chance.sample(dropped + kept, 7)
    found = tidy(typed(chance, "\n\n".join(parts) + "\n"))
    assert found == "\n\n".join(part for part in parts if part in kept)


@seeded(30)
def test_the_lines_left_standing_from_a_template(chance):
    every = [f"{text(chance).strip()}{name}" for name in names(chance)]
    own, written = some(chance, every), some(chance, every)
    path = chance.choice([".github/ISSUE_TEMPLATE/a b é.md", "docs/pull_request_template.md"])
    blobs = {"1": saved(chance, "".join(f"{line} \n\n" for line in own)), "2": "\n".join(every).encode()}

    def git(*_):
        return f"100644 blob 2\t.github/CONTRIBUTING.md\x00100644 blob 1\t{path}\0".encode()

    git.blobs = lambda oids: [blobs[oid] for oid in oids]
    pull = PullText([], body=typed(chance, "".join(f"  {line}\n" for line in written)))
    assert Templates(git).marked(pull, "").template == sorted({*own} & {*written})


@seeded(40)
def test_the_marks_that_the_leak_scan_looks_for(chance):
    def launcher(launch):
        job.update(json.loads(launch.files["job.json"]))
        return Outcome(exit_code=0, stdout=b"[]\n", log=b"")

    every, job = [f"longName{name}" for name in names(chance)], {}
    old = some(chance, every)
    forms = [
        "private static final int %s = 1;",
        "public <T> List<T> %s(int parameter) {}",
        "static int[] %s;",
    ]
    code = {n: [chance.choice(forms) % n, f'fail("{n} is not é, as it must be\\n");'] for n in every}
    before, after = (
        saved(chance, "class A {\n" + "".join(f"\t{line} \n" for name in side for line in code[name]) + "}\n")
        for side in (old, every)
    )
    check_no_leak(Evidence([FileVersions("a/A.java", before, after)], [], [], [], before), launcher)
    new = [name for name in every if name not in old]
    assert set(job["lines"]) == {line for name in new for line in code[name] if len(line) >= 32}
    assert set(job["literals"]) == {*new, *(f"{name} is not é, as it must be" for name in new)}


@seeded(30)
def test_a_copy_of_a_commit_is_a_duplicate_unless_the_first_was_reverted(chance):
    first, copy = (f"{chance.getrandbits(160):040x}" for _ in range(2))
    address, same, reverted = chance.choice(["a@b.test", "é b"]), *(chance.random() < 0.6 for _ in "ab")
    revert = chance.choice(
        ["This reverts commit %s.\n", "Why.\n\nThis reverts commit %s, reversing\nchanges"]
    )
    answers = {
        "--no-merges": f"{copy} 1000 5 {address}\n{first} 999 5 {address}\n",
        "--grep=This reverts commit": typed(chance, revert % (first if reverted else "abc")),
    }

    def git(*_, **__):
        return f"1 {copy}\n{1 if same else 2} {first}\n".encode()

    git.text = lambda _, option, *__: answers[option].strip()
    pull = SimpleNamespace(number=1, commits=[], merged=SimpleNamespace(oid=copy))
    found = find_duplicates(git, {1: subject({}, source=["a.py"]).change}, [pull])
    assert list(found) == [1] * (same and not reverted)


@seeded(60)
def test_swe_bench_lites_criteria(chance):
    plain = ["Merge pull request #12", "(#12)", "defaced", version(chance), "C#", "a1b2c3"]
    references = some(chance, [chance.choice(["#12", "a1b2c3d", "https://a.test", "![a](b)", "<img src=a>"])])
    statement = chance.choice([" ", "\r\n"]).join(
        shuffled(chance, [*some(chance, plain), *references, *"a" * 40])
    )
    hunks, sign = chance.randint(1, 4), chance.choice("+- ")
    check = chance.choice(["raises(E, match='a')", "self.assertRaisesRegex(E, 'a')", "'a' in str(e.value)"])
    diff = saved(chance, "--- a/a.py\n+++ b/a.py\n" + f"@@ -1 +1 @@\n+@@ a\n{sign}    {check}\n" * hunks)
    edits = [Edit("a.py", "100644", "100644", "", "")]
    change = SimpleNamespace(source=edits, tests=edits, base="", merged="", fixed=lambda _: "")
    wanted = "hunks" if hunks > 3 else "reference" if references else "message" if sign == "+" else "None"
    assert wanted in str(filters._not_lite(change, statement, lambda *_: diff))


@seeded(40)
def test_a_model_reads_no_line_of_the_change_and_installs_no_release_of_the_project(chance):
    every = [f"call_{name}({text(chance)})" for name in names(chance)]
    old = some(chance, every)
    before, after = (
        {"a.py": saved(chance, "\n".join(["# A", *(f"  {x}" for x in s)]))} for s in (old, every)
    )
    pull = subject(after, source=["a.py"], before=before)
    pull.base_archive = before["a.py"]
    guards = Guards(pull, "owner/a.b", Recipe("python"))
    log = {chance.choice([">   %s", "E  %s failed", "%s"]) % line: line in old for line in every}
    found = guards.blanked(typed(chance, "\n".join(log))).strip().split("\n")
    assert found == [entry if is_old else "[a line of the change]" for entry, is_old in log.items()]

    own = ["a.b", "python-a.b", "libA.B"]
    name = chance.choice([*own, "a.b-extra", "a-b", "data.b"])
    packages = json.dumps([{"file": f"noarch/{name}-{version(chance)}-py_0.conda"}])
    with pytest.raises(Refusal) if name in own else nullcontext():
        guards._check_tools({"conda/toolchain.json": packages}, Recipe("python", tools=[name]))


@seeded(40)
def test_a_proposal_takes_registry_names_and_the_projects_own_variables(chance):
    name, number = chance.choice(names(chance)), version(chance)
    usual = [f"{name}[a]>={number},<99", f"@a/{name}@^{number}", f"com.github.a:{name}:{number}", "gitpython"]
    usual += [f"{name}=={number}; python_version < '3.9'", f"a.test/b/{name}@v{number}"]
    elsewhere = [f"{name} @ https://a.test/a.whl", f"a::{name}", f"-r {name}", f"{name}@a/b", f"file:{name}"]
    own = ["NODE_ENV", "TZ", "GOOGLE_PROJECT", "RUST_LOG", f"{name}_PATH"]
    steering = ["PATH", "https_proxy", "GOFLAGS", "NODE_OPTIONS", f"PIP_{name}"]
    entry, variable = (chance.choice(good * 2 + bad) for good, bad in [(usual, elsewhere), (own, steering)])
    with pytest.raises(Refusal) if entry in elsewhere or variable in steering else nullcontext():
        found = proposed(Recipe("python"), {"dependencies": [entry], "env": {variable: "a=b"}}, {})
        assert (found.dependencies, found.env) == ([entry], {variable: "a=b"})


@seeded(30)
def test_a_datasets_name_its_manifest_and_its_pins(chance, tmp_path, monkeypatch):
    name, repeats = f"a-b/{text(chance, 'ab1')}_v1.0", chance.randint(1, 3)
    revision, split = chance.choice([None, "v1.0", "a1b2c3d"]), chance.choice([None, "dev"])
    pin = json.dumps({"a": text(chance)}, indent=1).encode()
    (tmp_path / "a.json").write_bytes(pin.replace(b"\n", chance.choice([b"\n", b"\r\n"])))
    document = {"format": FORMAT, "mergemine": "1", "settings": {"gate_repeats": repeats}, "repos": []}
    document |= {"tasks": [], "checksums": {"a.json": hashlib.sha256(pin).hexdigest()}}
    path, asked = tmp_path / "manifest.json", []
    path.write_bytes(saved(chance, json.dumps(document, indent=chance.choice([None, 2, "\t"]))))
    monkeypatch.setattr(origin, "download", lambda *given: asked.extend(given[:3]) or [path])
    found = origin.locate(name + f"@{revision}" * bool(revision) + f":{split}" * bool(split))
    assert (asked, found.kind) == ([name, revision, split or "test"], "manifest")
    assert found.settings["gate_repeats"] == repeats
    beside = untrusted.Beside(untrusted.parse_manifest(document, path), tmp_path)
    assert json.loads(beside.read("a.json")) == json.loads(pin)
    with pytest.raises(BadInput, match="out of its folder"):
        beside.read(chance.choice(["../a.json", "/a.json", "a/../../a.json"]))


@seeded(60)
def test_the_name_of_a_conda_file(chance):
    parts = [["linux-64/", "linux-aarch64/", "noarch/"], ["_libgcc_mutex-", "libstdcxx-ng-", "ruamel.yaml-"]]
    parts += [[version(chance), "1!164.3", "2024a", "9.0_p1"], ["-h1_0", "-2_gnu"], [".conda", ".tar.bz2"]]
    file = "".join(map(chance.choice, parts))
    assert untrusted._check_packages([{"file": file, "sha256": "a" * 64}])
    with pytest.raises(ValueError, match="not the name"):
        untrusted._check_packages([{"file": chance.choice([f"../{file}", f"{file}\n", f"{file}.sh"])}])


@seeded(60)
def test_a_credential_is_hidden_in_any_spelling_and_its_fields_name_is_not(chance):
    key, token = f"k{text(chance)}ey.", f"t{text(chance, 'ab1-_./+'):0<12}"
    forms = ['{\n  "refresh_token" : "%s"\n}\n', "# Why.\nkey = %s\n", "key: '%s'\n", "%s\n"]
    secrets = credentials.Secrets({"KEY": key}, {"a": saved(chance, chance.choice(forms) % token)})
    hidden = [key, token, quote(key, safe=""), json.dumps(key)[1:-1]]
    hidden.append(base64.b64encode(key.encode()).decode().rstrip("="))
    words = shuffled(chance, [*hidden, "refresh_token", "key", "é"])
    assert secrets.hide_in_text("\n".join(words)).split("\n") == [
        "[hidden]" if w in hidden else w for w in words
    ]
