"""What sets a test run up, and what is read back from it."""

import json
from types import SimpleNamespace

from mergemine import ecosystems
from mergemine.bootstrap.gold_only import _is_mentioned, named_by_gold
from mergemine.bootstrap.recipe import Recipe
from mergemine.ecosystems.go import pins
from mergemine.ecosystems.python.manifests import Manifests
from mergemine.grading.bulk import _read_verdicts
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.task.instruction.write import _says
from mergemine.verifier.inside.cargo.canaries import with_canaries
from mergemine.verifier.inside.cargo.syntax import parse
from mergemine.verifier.inside.node_launch import compiled
from mergemine.verifier.results import Run
from parsers.seeded import names, saved, seeded, some, subject, text, tree, version


@seeded(30)
def test_toxs_plain_variables_and_a_projects_own_extras(chance):
    wanted = {f"A_{name}": text(chance, "ab1=/.") for name in names(chance)}
    rows = [f"{name}{chance.choice(['=', ' = '])}{value}" for name, value in wanted.items()]
    rows += some(chance, ["PYTHONPATH = a", "PATH=a", "B = {envtmpdir}/a", "docs: C = 1"])
    tox = "[testenv]\nsetenv =\n" + "".join(f"    {row}\n" for row in chance.sample(rows, len(rows)))
    every = names(chance)
    extras = "".join(f'e-{name} = ["p{name}"]\n' for name in every)
    project = f'[project]\nname = "a"\n[project.optional-dependencies]\n{extras}'
    found = Manifests(tree({"tox.ini": saved(chance, tox), "pyproject.toml": project}), "")
    assert found.variables == wanted
    asked = [every[0], *some(chance, every[1:])]
    line = chance.choice([",", ", "]).join(f"e{chance.choice('-_')}{name}" for name in asked)
    assert sorted(found.expand([f"{chance.choice('.a')}[{line}]"])) == sorted(f"p{name}" for name in asked)


@seeded(30)
def test_a_dropped_go_module_keeps_its_version_and_its_sum(chance):
    old = {f"a.test/{name}": f"v{version(chance)}" for name in names(chance)}
    new = {name: old[name] for name in some(chance, old)}

    def files(modules):
        required = "".join(f"require {name} {number}\n" for name, number in modules.items())
        sums = "".join(f"{name} {number} h1:a/b=\n" for name, number in modules.items())
        return {"go.mod": f"module a\ngo 1.21\n{required}", "go.sum": saved(chance, sums)}

    recipe = Recipe("go", dependencies=["b.test/c@v1.2.3"])
    found = pins.graded_manifests(subject(files(new), before=files(old)), recipe, ".")
    assert all(f"{name} {number}" in found["go.mod"] for name, number in old.items())
    assert "b.test/c v1.2.3" in found["go.mod"]
    assert found["go.sum"].strip().split("\n") == sorted(f"{n} {v} h1:a/b=" for n, v in old.items())


@seeded(30)
def test_a_test_only_import_is_a_test_unless_the_product_has_its_twin(chance):
    name, has_twin = chance.choice(names(chance)), chance.random() < 0.5
    forms = ["use a::%s;", "use a::{%s, b::c%s};", "use a::{\n    %s,\n};", "use a::d as %s ;"]
    ours, theirs = (chance.choice(forms).replace("%s", n) for n in (name, name if has_twin else f"z{name}"))
    items = parse(f"#[cfg(test)]\n{ours}\n#[cfg(not(test))]\n{theirs}\n").root.children
    assert [item.is_test for item in items] == [not has_twin, False]


@seeded(30)
def test_rust_canaries_call_the_checks_that_the_tests_call(chance):
    form = chance.choice(["assert_ne!(a, b);", "assert_ne ! (a, b);", ""])
    decoys = some(chance, ["// assert_ne!(a, b);", 'f("assert_ne!(a)");', "my_assert_ne!(a);"])
    code = "#[test]\nfn a() {\n" + "\n".join([*decoys, form]) + "\n}"
    found = with_canaries(code, ["one", "two", "three", "four", "five"], all_tests=True)
    assert found.startswith(code) and ("assert_ne" in found[len(code) :]) == bool(form)


@seeded(20)
def test_a_doc_tests_hidden_lines_count_as_its_code(chance):
    every = [f"new_{name}" for name in names(chance)]
    used = [every[0], *some(chance, every[1:])]
    calls = "".join(f"/// {chance.choice(['', '# ', '  # '])}a::{name}();\n" for name in used)
    new = f"/// ```\n{calls}/// ```\npub fn old() {{}}\n" + "".join(f"pub fn {n}() {{}}\n" for n in every)
    file = FileVersions("src/lib.rs", b"pub fn old() {}\n", saved(chance, new))
    found = ecosystems.load("rust").needs(Evidence([file], [file], [], [], file.before))
    assert {need.name for need in found} == set(used)


@seeded(20)
def test_a_compiled_test_is_found_below_any_root(chance, tmp_path):
    parts, folder = [*names(chance, 4), "a.b.test"], tmp_path / str(chance.random())
    wanted = folder / ("/".join(parts[chance.randrange(len(parts)) :]) + chance.choice([".js", ".mjs"]))
    wanted.parent.mkdir(parents=True)
    for path in (wanted, folder / "a.b.js", folder / "a.b.test.cjs"):
        path.touch()
    assert compiled("/".join(parts) + chance.choice([".ts", ".tsx"]), str(folder)) == str(wanted)


@seeded(20)
def test_verdicts_come_back_from_a_file_cut_anywhere(chance, tmp_path):
    row = {"key": f"{text(chance)}\n\u2028", "instance_id": "a-1"}
    rows = [row | {"model_name_or_path": name} for name in ["a", *names(chance)]]
    lines, count = [json.dumps(row, ensure_ascii=False).encode() for row in rows], len(rows) - 1
    (path := tmp_path / "a").write_bytes(b"\n".join([*lines[:count], lines[-1][: chance.randrange(30)]]))
    assert _read_verdicts(path) == rows[:count]


@seeded(40)
def test_a_name_or_a_message_is_mentioned_only_whole(chance):
    name = f"{chance.choice(names(chance))}{chance.choice(['', '.json', '+(1)a'])}"
    written = chance.choice([name, name, f"x{name}", f"{name}x"])
    line = chance.choice(['open("%s")', "at a/%s: missing", "`%s`"]) % written
    pull, spec = subject({}), SimpleNamespace(hidden=[], targets=[])
    pull.change.extras = lambda: [SimpleNamespace(path=f"data/{name}")]
    assert _is_mentioned(pull, spec, Run(log=line.encode())) == (written == name)
    assert _says(line, name) == (written == name)


def test_a_file_whose_tests_all_pass_is_no_reason_to_run_again():
    pull = subject({"test_a.py": 'open("data/a")', "test_b.py": ""})
    pull.change.extras = lambda: [SimpleNamespace(path="data/a")]
    spec, run = SimpleNamespace(hidden=[], targets=["test_a.py", "test_b.py"]), Run()
    run.record("test_a.py::one", "passed", "test_a.py")
    run.record("test_b.py::one", "failed", "test_b.py")
    assert not _is_mentioned(pull, spec, run)
    run.record("test_a.py::two", "skipped", "test_a.py")
    assert _is_mentioned(pull, spec, run)


def test_a_case_is_named_by_gold_when_no_other_text_has_its_word():
    pull = subject({"a.js": "stated", "src/own.rs": ""})
    pull.gold, pull.base_archive = b"+_product, clamp, stated, old, own", b"dot_product old"
    pull.change.inline = ["src/own.rs"]
    spec = SimpleNamespace(hidden=[SimpleNamespace(path="a.js")])
    bound = {"a.py::test_imports[_product]", "a.js::exports clamp"}
    free = {"a.js::exports stated", "a.js::exports old", "src/lib.rs::own::tests::one"}
    assert named_by_gold(pull, spec, bound | free) == bound
