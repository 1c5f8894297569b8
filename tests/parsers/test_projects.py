"""What Node, Go, Rust and Python projects say about how to install, choose and describe their tests."""

import io
import json
from types import SimpleNamespace

from mergemine import ecosystems
from mergemine.bootstrap.recipe import Recipe
from mergemine.ecosystems.go.modules import Modules
from mergemine.ecosystems.go.test_files import selection
from mergemine.ecosystems.go.usage import usage
from mergemine.ecosystems.node import locking, skeleton
from mergemine.ecosystems.node import project as node
from mergemine.ecosystems.node.manifests import Workspace
from mergemine.ecosystems.node.scripts import Command
from mergemine.ecosystems.python.project import version as python_version
from mergemine.ecosystems.rust import project as rust
from mergemine.ecosystems.rust.inside import dated_index
from mergemine.ecosystems.rust.units import units
from mergemine.history.archive import last_release
from mergemine.task.evidence import Evidence, FileVersions
from parsers.seeded import listed, names, saved, seeded, some, subject, text, tree, version

CARGO = '[package]\nname = "a"\nversion = "1.0.0"\nedition = "2021"\n'


def lines(chance, wanted, noise):
    every = [*wanted, *some(chance, noise)]
    chance.shuffle(every)
    return "".join(f"{line}\n" for line in every)


@seeded(40)
def test_a_skeleton_keeps_the_settings_patches_and_folders_that_an_install_reads(chance):
    kept = some(chance, ["node-linker=hoisted", "shamefully-hoist = true", "public-hoist-pattern[]=*a*"])
    noise = ["", "# hoist=false", "; node-linker=pnp", "registry=https://a.test", "hoisted=1"]
    patches = [
        f"{chance.choice(['patches/@a__', '.yarn/patches/'])}{n}@{version(chance)}.patch" for n in "ab"
    ]
    package = {
        "pnpm": {"patchedDependencies": {"a": patches[0]}},
        "resolutions": {"b": f"patch:b@npm%3A1.0.0#{chance.choice(['', './', '~/'])}{patches[1]}"},
        "dependencies": {"c": chance.choice(["file:c", "link:./c", "portal:c/"])},
    }
    files = dict.fromkeys([*patches, "patches/unused.patch"], "a\r\n") | {"c/package.json": "{}"}
    files["package.json"] = saved(chance, json.dumps(package, indent=2))
    files[".npmrc"] = saved(chance, lines(chance, kept, noise))
    space = Workspace(tree(files), "")
    found = skeleton.files(space, skeleton.manifests(space, set(), {}), "pnpm")
    assert sorted(found.pop(".npmrc", "").split("\n")[:-1]) == sorted(kept)
    assert set(found) == {"package.json", "c/package.json", *patches}


@seeded(30)
def test_a_node_lock_has_the_recipes_packages_and_those_that_overrides_name(chance, monkeypatch):
    tools = [chance.choice(["eslint-", "@eslint/"]) + name for name in names(chance)]
    named = some(chance, tools)
    added = {chance.choice(["", "@a/"]) + n: chance.choice(["", "^1.2", "npm:@a/b@1"]) for n in names(chance)}
    package = {"devDependencies": dict.fromkeys(tools, "1"), "overrides": {n: f"${n}" for n in named}}
    files = {"package.json": saved(chance, json.dumps(package, indent="\t")), "test/a.test.js": ""}
    pull = subject(files, ["test/a.test.js"])
    pull.workshop.conda = lambda *_: [{"file": "linux-64/nodejs-20.1.0-h0_0.conda"}]
    pull.workshop.remembered = lambda *_: {"packages": {}}
    monkeypatch.setattr(locking, "withheld", lambda *_: [])
    wanted = [f"{name}@{spec}".removesuffix("@") for name, spec in added.items()]
    found = locking.lock(pull, Recipe("node", runner="jest", dependencies=wanted)).files
    declared = json.loads(found["manifests/package.json"])["devDependencies"]
    assert declared == dict.fromkeys(named, "1") | {name: spec or "*" for name, spec in added.items()}


@seeded(80)
def test_mocha_loads_its_default_folder_unless_it_is_told_of_files(chance):
    script = ["/** @type {Object} */", "// spec: 'a',", "reporter: 'spec',", "watchFiles: ['src/**/*.js'],"]
    path, frame, files, noise = chance.choice(
        [
            (".mocharc.js", "module.exports = {\n%s}\n", "  spec : ['a/**/*.js'], // Why.", script),
            (".mocharc.jsonc", "{\n%s}\n", '"spec": "a",', ['/*\n "spec": "a",\n*/', '"reporter": "spec",']),
            (".mocharc.yml", "%s", "spec:\n  - a", ["# spec: a", "ignore: a/*.js", "reporter: spec"]),
            ("test/mocha.opts", "%s", "test/**/*.js", ["# a/*.js", "--reporter spec", ""]),
        ]
    )
    in_file, given = some(chance, [files]), chance.choice([[], [], ["test/unit"], ["a/*.js"]])
    pull = subject({path: saved(chance, frame % lines(chance, in_file, noise)), "test/a.js": ""})
    recipe = Recipe("node", runner="mocha", test_args=[*chance.choice([[], ["-r", "test/a.js"]]), *given])
    assert node._default_folder(pull, recipe, [path]) == ([] if in_file or given else ["./test"])


@seeded(30)
def test_compiled_node_tests_lie_in_a_folder_that_git_lacks(chance):
    folder, tracked = chance.choice(["dist", ".tmp", "build-test", "lib", "test"]), chance.random() < 0.3
    pattern = chance.choice(["", "./"]) + folder + chance.choice(["", "/", "/**/*.test.js"])
    pull, command = subject({f"{folder}/a.js": ""} if tracked else {}), Command("mocha", [], {}, [], [])
    command.patterns.append(pattern)
    found = node._compiled_folder(pull, Recipe("node", install="tsc"), command)
    assert found == ("" if tracked or folder == "test" else folder)


@seeded(40)
def test_go_runs_the_tests_of_touched_files_and_of_those_that_name_touched_data(chance):
    def file(functions, more=""):
        decoys = [
            "// func TestNo(t *T) {}",
            "var a = `\nfunc TestNo(t *T) {}`",
            "/*\nfunc TestNo() {}\n*/",
            "",
        ]
        decoys += ["func TestMain(m *M) {}", "func Testify() {}", "func BenchmarkA(b *B) {}"]
        code = lines(chance, [f"func {name}(t *T) {{\n\t{more}\n}}" for name in functions], decoys)
        return saved(chance, f"package a\n\n{code}")

    new = [chance.choice(["Test", "Fuzz", "Example"]) + f"_{name}" for name in names(chance)]
    reads = chance.choice(['read("testdata/a.json")', 'read("testdata", `a.json`)', 'read("data.json")'])
    files = {"a_test.go": file(new), "b_test.go": file(["TestB"], reads), "c_test.go": file(["TestC"])}
    data = some(chance, ["testdata/a.json"])
    pull = subject(
        files | dict.fromkeys(data, ""), ["a_test.go", *data], before={"a_test.go": file(["TestOld"])}
    )
    wanted = f"^({'|'.join(sorted([*new, 'TestOld', *['TestB'] * len(data)]))})$"
    assert selection(pull, ".") == ("" if data and "data.json" in reads else wanted)


@seeded(60)
def test_a_go_project_without_a_go_mod_is_known_by_what_it_calls_itself(chance):
    name = chance.choice(names(chance))
    path = chance.choice(["a.test/b/%s", "a.test/b/go-%s", "gopkg.in/%s.v2"]) % name
    sign = chance.choice(
        [
            {chance.choice(["a.go", "doc.go"]): f'package {name} // import "{path}"\n'},
            {"b_test.go": f'package {name}_test\n\nimport (\n\t"fmt"\n\t. "{path}" // Why.\n)\n'},
            {"cmd/main.go": f'package main\nimport "{path}/sub"\n'},
            {},
        ]
    )
    files = {"a.go": f'package {name}\nimport "b.test/c/d"\n', "sub/a.go": "package sub\n"} | sign
    heads = ["// Copyright.\n\n", "/*\nPackage no is prose.\n*/\n", "\n"]
    found = Modules(tree({p: saved(chance, chance.choice(heads) + code) for p, code in files.items()}))
    assert found.import_path("sub") == f"{path if sign else f'local.test/{name}'}/sub"


@seeded(50)
def test_the_members_and_example_output_that_go_tests_use(chance):
    every = [f"A{name}" for name in names(chance)]
    calls, others = ["v.%s(1)", "v.\n\t\t%s()"], ["_ = v.%s", "_ = T{%s: 1}", "_ = []T{{\n%s: 1,\n}}"]
    decoys = ["// v.%s()", '_ = "v.%s"', "fmt.%s()", "%s()", "var _ struct{ %s int }"]
    forms = {name: chance.choice(chance.choice([calls, others, decoys])) for name in every}
    output = [f"a{text(chance)}." for _ in every]
    body = "".join(f"\t{form % name}\n" for name, form in forms.items())
    body += chance.choice(["\t// Output:\n\t// ", "\t// Output: ", "\t// Unordered output:\n\t//"])
    body += "\n\t// ".join(output)
    code = f'package a\nimport "fmt"\nfunc Example() {{\n{body}\n}}\n\n// No output.\n'
    used = usage([FileVersions("a_test.go", b"", saved(chance, code))])
    assert used.called == {name for name in every if forms[name] in calls}
    assert used.members == used.fresh_members == {name for name in every if forms[name] not in decoys}
    said = {line.strip() for string in used.strings for line in string.splitlines()}
    assert {line for line in said if line and not line.startswith("v.")} == set(output)


@seeded(40)
def test_cargos_index_as_of_a_day_and_the_crates_that_cargo_misses(chance, monkeypatch):
    releases, wanted = [], []
    for number in range(8):
        late, yanked, new = (chance.random() < 0.25 for _ in range(3))
        release = {"name": "a", "vers": f"1.0.{number}", "yanked": yanked}
        release["pubtime"] = f"2024-0{3 if late else 2}-{chance.randint(1, 28):02}T00:00:00Z"
        release["rust_version"] = chance.choice(["1.71", "1.100.0"] if new else [None, "1.9", "1.70.0"])
        releases.append(json.dumps(release))
        wanted += [] if late or yanked or new else [release]
    monkeypatch.setattr(dated_index, "download", lambda _: saved(chance, "\n".join(releases) + "\n"))
    # Neither is initialised, so no socket is opened.
    index, handler = object.__new__(dated_index.Index), object.__new__(dated_index.Handler)
    vars(index).update(job={"own": [], "day": "2024-03-01", "minor": 70}, relaxed=set(), faults=[])
    vars(handler).update(
        server=index, path="/1/a", wfile=io.BytesIO(), request_version="HTTP/0.9", requestline=""
    )
    handler.do_GET()
    assert (list(map(json.loads, handler.wfile.getvalue().splitlines())), index.faults) == (wanted, [])

    crates = [name + chance.choice(["", "-sys", "_b"]) for name in names(chance)]
    forms = [
        'error: failed to select a version for the requirement `%s = "^1"`',
        "searched package name: `%s`",
    ]
    forms += ["error: failed to select a version for `%s`.", "error: no matching package named `%s` found"]
    log = lines(chance, [chance.choice(forms) % name for name in crates], ["required by package `no v1.0.0`"])
    assert set(dated_index._WANTING.findall(log)) == set(crates)


@seeded(30)
def test_the_dependencies_that_travel_with_rust_tests(chance):
    every = names(chance)
    used = some(chance, every)
    forms = ["use c_%s::{a, b};", "extern crate c_%s;", "use c_%s as b;", "fn b() { c_%s::a!() }"]
    code = (
        lines(chance, [chance.choice(forms) % name for name in used], ["", "// Why."]) + "#[test] fn a() {}\n"
    )
    manifest = CARGO + "[dependencies]\n" + "".join(f'c-{name} = "1"\n' for name in every)
    pull = subject(
        {"Cargo.toml": manifest, "src/lib.rs": "", "tests/a.rs": saved(chance, code)}, ["tests/a.rs"]
    )
    assert list(rust._test_setup(pull, Recipe("rust"), "Cargo.toml")["dependencies"]) == [
        f"c-{n}" for n in used
    ]


@seeded(40)
def test_a_changed_fixture_runs_the_crates_that_name_it(chance):
    every = names(chance)
    readers, fixture = some(chance, every), chance.choice(["tests/cases/a.json", "tests/a.json"])
    forms = [f'"{fixture}"', '"a.json"'] if chance.random() < 0.5 else ['"tests/cases"', '"cases/*.json"']
    readers = readers if "cases" in fixture or '"a.json"' in forms else []
    files = {"Cargo.toml": CARGO, "src/lib.rs": chance.choice(["", "\n", "pub fn a() {}\n"]), fixture: ""}
    for name in every:
        path = chance.choice(forms if name in readers else ['"data.json"', '"a_json"', "cases"])
        files[f"tests/{name}.rs"] = saved(chance, f"#[test]\nfn a() {{\n    read({path});\n}}\n")
    found = {unit.name for unit in units(subject(files, [fixture]))}
    assert found == {f"tests/{name}.rs" for name in readers or every}


@seeded(40)
def test_the_traits_that_rust_tests_use_without_naming_them(chance):
    uses = {
        "Debug": ['format!("{:?}", a);', 'format!("{a:#?}");'],
        "Display": ["a.to_string();", 'format!("{a:>3}");', 'format!("{}", a);'],
        "PartialEq": ["a == b;", "a!=b;"],
        "FromStr": ['"a".parse::<A>();'],
        "TryFrom": ["1.try_into();"],
        "FromIterator": ["b.collect::<A>();"],
        "Default": ["A::default();"],
        "Clone": ["a\n        .clone();"],
        "PartialOrd": ["a <= b;", "b.sort();"],
    }
    used, old = some(chance, uses), "pub struct A;\n"
    new = old + "".join(f"impl {name} for A {{}}\n" for name in uses)
    body = lines(chance, [chance.choice(uses[name]) for name in used], ["", "// Why."])
    test = FileVersions("tests/a.rs", b"", saved(chance, f"#[test]\nfn it() {{\nlet a = A;\n{body}}}\n"))
    source = FileVersions("src/lib.rs", saved(chance, old), saved(chance, new))
    found = ecosystems.load("rust").needs(Evidence([source], [test], ["tests/a.rs::it"], [], source.before))
    assert {need.name for need in found} == {f"{name} for A" for name in used}


def python_needs(chance, old, new, tests):
    source = FileVersions("a.py", saved(chance, old), saved(chance, new))
    test = FileVersions("test_a.py", b"", saved(chance, f"import a\n{tests}"))
    evidence = Evidence([source], [test], ["test_a.py::test_it[a::b]"], [], source.before)
    return {need.name for need in ecosystems.load("python").needs(evidence)}


@seeded(40)
def test_the_new_parameters_that_python_tests_pass(chance):
    every = names(chance)
    count = chance.randint(0, len(every))
    by_name = some(chance, every[count:])
    new = f"def f({listed(chance, ['old', *(f'{name}=1' for name in every)], '#')}):\n    pass\n"
    call = listed(chance, [*"0" * (count + 1), *(f"{name} = 2" for name in by_name)], "#")
    found = python_needs(chance, "def f(old):\n    pass\n", new, f"def test_it():\n    a.f({call})\n")
    passed = every[:count] + by_name
    assert found == ({f"a.f({', '.join(passed)})"} if passed else set())


@seeded(40)
def test_python_code_counts_only_if_a_listed_test_reaches_it(chance):
    every = names(chance)
    reached = some(chance, every)
    forms = [
        "def use_N():\n    a.new_N()\n",
        "def use_N():\n\tdeep_N()\n\ndef deep_N():  # Why.\n\ta.new_N()\n",
        "@pytest.fixture(\n    name='use_N',\n)\ndef other_N():\n    a.new_N()\n",
        '@fixture(scope = "module", name = "use_N")\ndef other_N():\n    a.new_N()\n',
        "class use_N:\n    def run(self):\n        a.new_N()\n",
    ]
    tests = [chance.choice(forms).replace("N", name) for name in every]
    tests += [f"def test_it():\n    b({listed(chance, [f'use_{name}' for name in reached], '#')})\n"]
    unlisted = [f"def test_{name}():\n    use_{name}()\n" for name in every]
    new = "".join(f"def new_{name}():\n    pass\n" for name in every)
    assert python_needs(chance, "b = 1\n", new, lines(chance, tests, unlisted)) == {
        f"a.new_{n}" for n in reached
    }


@seeded(60)
def test_a_python_projects_version_from_what_git_describes(chance):
    start, last = (
        chance.choice([f"{version(chance)}{end}" for end in (".", "rc", "a")]),
        chance.randint(0, 10),
    )
    tag, since = chance.choice(["", "v", "a-2-g1-", "a/v"]) + f"{start}{last}", chance.choice([0, 1, 25])
    git = SimpleNamespace(text=lambda *_, **__: f"{tag}-{since}-g{text(chance, '01af')}")
    release = last_release(SimpleNamespace(git=git, commit=""))
    assert release == (tag, since)
    assert python_version(release) == (f"{start}{last + 1}.dev{since}" if since else f"{start}{last}")
