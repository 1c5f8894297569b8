"""What the names of tests, and of their files and folders, stand for."""

import re
from types import SimpleNamespace

from mergemine import ecosystems
from mergemine.bootstrap.recipe import Recipe
from mergemine.ecosystems.go import test_files as go
from mergemine.ecosystems.node.project import SNAPSHOT_PARTS
from mergemine.ecosystems.rust import interface
from mergemine.ecosystems.rust import test_files as rust
from mergemine.history.change import Edit
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.verifier import canary
from mergemine.verifier.globs import Globs
from mergemine.verifier.runners.go_report import _Binary
from parsers.seeded import names, seeded, some, subject, text, tree


def edits(*paths):
    return [Edit(path, "100644", "100644", "", "") for path in paths]


@seeded(60)
def test_a_go_tests_name_loses_its_addresses_and_keeps_its_constants(chance):
    address = chance.choice([0xC000000000, 0x14000000000, 0x7F0000000000]) + chance.getrandbits(24)
    constant = f"TestA/{chance.getrandbits(chance.choice([8, 32])):#x}"
    shape = constant + chance.choice(["/&{%s_1}", "/(*a.B)(%s)", "/%s"])
    binary = _Binary("a", "a")
    for number, name in enumerate([f"{constant}#01", shape % hex(address) + chance.choice(["", "#02"])]):
        binary.take(["start", str(number), "", name])
    assert [test.id for test in binary.tests] == [f"a::{constant}#01", f"a::{shape % '0x'}"]


@seeded(30)
def test_a_canary_is_named_with_the_words_of_the_tests(chance, monkeypatch):
    monkeypatch.setattr(canary, "_COMMON", "")
    words = [letter + text(chance, "abc") + "yz" for letter in "defghijk"]
    shapes = [lambda a, b: f"def test_{a}_{b}(other):", lambda a, b: f"func Test{a.title()}{b.title()}(t *T)"]
    code = "\n".join(chance.choice(shapes)(*words[at : at + 2]) for at in range(0, 8, 2))
    spec = SimpleNamespace(hidden=[SimpleNamespace(content=code.encode() + b"\n\xff more words")])
    assert {word for _ in range(60) for word in canary.canary_words(spec)} == set(words)


@seeded(40)
def test_a_custom_recipe_runs_the_files_that_are_named_as_tests(chance):
    name = names(chance)[0]
    units = ["test_%s.c", *some(chance, ["%s_spec.rb", "%sTest.php", "%sTests.cs", "%s.bats", "a/%s.t"])]
    others = ["%s.c", "%s/spec_helper.rb", "fixtures/test_%s.c", "test_%s/README", "%s.txt"]
    pull = subject({f"tests/{shape % name}": "" for shape in units + others} | {"src/a_spec.c": ""})
    found = ecosystems.load("custom").spec(pull, Recipe("custom"), None)
    assert found.targets == sorted(f"tests/{shape % name}" for shape in units)


@seeded(30)
def test_a_snapshot_leads_back_to_its_test_file(chance):
    folder = "".join(f"{name}/" for name in some(chance, names(chance)))
    name = f"{text(chance, 'ab.-')}{chance.choice(['.test.js', '.snap.spec.tsx'])}"
    for path in (f"{folder}__snapshots__/{name}.snap", folder + name):
        assert re.sub(SNAPSHOT_PARTS, "", path) == folder + name


@seeded(60)
def test_a_go_helper_that_others_may_import_is_the_fix_if_nothing_else_is(chance):
    private = ["test", "e2e", "internal/testutil", f"{names(chance)[0]}/internal/assert", "a/fixtures"]
    folder = chance.choice([*private, "testutil", "mocks", "a/testing"])
    changed = [f"{folder}/a.go", *some(chance, ["b.go"])]
    merged = tree({"go.mod": "module a.test/b\n", **dict.fromkeys(changed, "package a\n")})
    is_test = Globs(go.test_paths(edits(*changed), merged))
    assert (changed[0] in is_test) == (folder in private or len(changed) > 1)


@seeded(40)
def test_a_rust_file_of_tests_is_found_by_the_path_that_its_neighbour_gives(chance):
    name, folder = names(chance)[0], chance.choice(["src", "a/src/b"])
    file = chance.choice(["%s_test.rs", "%s_tests.rs", "%s.test.rs", "test_%s.rs", "tests_%s.rs"]) % name
    condition, path = chance.choice(["", "#[cfg(test)]\n"]), f"{folder}/{file}"
    merged = tree({f"{folder}/{name}.rs": f'{condition}#[path = "{file}"]\nmod checks;\n', path: ""})
    assert (path in Globs(rust.test_paths(edits(path), merged))) == bool(condition)


@seeded(40)
def test_rust_tests_need_the_new_imports_that_they_see_and_use(chance):
    uses = {"FromStr": 'A::from_str("a")', "Write": "a.write_all(b)", "TryFrom": "A::try_from(1)"}
    uses["HashMap"] = "HashMap::new()"
    used, sees = some(chance, uses), chance.random() < 0.7
    body = "".join(f"{uses[name]};" for name in used)
    tests = f"#[cfg(test)]\nmod tests {{\n{'use super::*;' * sees}\n#[test]\nfn it() {{ {body} }}\n}}\n"
    code = "".join(f"use std::a::{name};\n" for name in uses) + tests
    file = FileVersions("src/lib.rs", b"", code.encode())
    found = interface.needs(Evidence([file], [file], ["src/lib.rs::tests::it"], [], b""))
    assert {name for name in uses if any(name in need.name for need in found)} == set(used * sees)
