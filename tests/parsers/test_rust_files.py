"""The files of a Rust crate, and the tests that share them with its code."""

import posixpath

from mergemine.ecosystems.rust import test_files
from mergemine.ecosystems.rust.inline_tests import RustInlineTests
from mergemine.verifier.globs import Globs
from mergemine.verifier.inside.cargo import graft, modules
from mergemine.verifier.inside.cargo.syntax import decode, parse
from parsers.seeded import damaged, names, saved, seeded, some, subject

GAPS = [" ", "\n", "\n\n\t", " // mod no;\n", " /* mod no; } */ "]
DECOYS = ["", 'const A: &str = "mod no;";\n', "// #[cfg(test)]\n", "use a::{b, c};\n"]


def crate(chance, path, folder, files, is_test=False, depth=2, plain=False):
    """Adds each file's text, and whether only tests hold it. `plain` keeps to the files' default places."""
    code, beside = chance.choice(["", "//! mod no;\n", "#![allow(unused)]\n"]), posixpath.dirname(path)
    files[path] = None
    for stem in names(chance, 3) if depth else []:
        name, gap, gated = f"{stem}_{len(files)}", chance.choice(GAPS), chance.random() < 0.3
        line = f"{chance.choice(['', 'pub ', 'pub(crate) '])}mod{chance.choice([*GAPS, ' r#'])}{name}"
        line += chance.choice([";", f"{gap};"])
        own, moved = f"{folder}/{name}", f'#[path{gap}= "to/{name}.rs"]{gap}{line}'
        forms = [
            (line, f"{own}.rs", own),
            (line, f"{own}/mod.rs", own),
            (f"cfg_if! {{ if #[cfg(unix)] {{ {line} }} }}", f"{own}.rs", own),
            (moved, f"{beside}/to/{name}.rs", f"{beside}/to"),
            (f'#[cfg_attr(unix, path = "{name}_u.rs")] {line}', f"{beside}/{name}_u.rs", beside),
            (f"mod i{name} {{{gap}{line}{gap}}}", f"{folder}/i{name}/{name}.rs", f"{folder}/i{name}/{name}"),
            (f"mod i{name} {{ {moved} }}", f"{folder}/i{name}/to/{name}.rs", f"{folder}/i{name}/to"),
            (f'#[path = "to"] mod i{name} {{ {line} }}', f"{beside}/to/{name}.rs", f"{beside}/to/{name}"),
        ]
        item, child, below = chance.choice(forms[:3] if plain else forms)
        code += chance.choice(DECOYS) + f"#[cfg(test)]{gap}" * gated + f"{item}\n"
        crate(chance, child, below, files, is_test or gated, depth - 1, plain)
    files[path] = (saved(chance, code), is_test)
    return files


@seeded(60)
def test_a_crate_is_the_files_that_its_mod_lines_reach(chance):
    files = crate(chance, "a/src/lib.rs", "a/src", {})
    texts = {"a/src/no.rs": ""} | {path: decode(content) for path, (content, _) in files.items()}
    found = modules.walk("a/src/lib.rs", texts.get, texts)
    assert {path: each.is_test for path, each in found.items()} == {p: t for p, (_, t) in files.items()}


@seeded(30)
def test_automod_reaches_the_rust_files_of_one_folder(chance):
    wanted = [f"a/tests/all/{name}.rs" for name in names(chance)]
    texts = dict.fromkeys([*wanted, "a/tests/all/a.txt", "a/tests/all/deep/a.rs", "tests/all/a.rs"], "")
    call = f'automod::dir!({chance.choice(["", "pub "])}{chance.choice(GAPS)}"tests/all");\n'
    texts["a/tests/it.rs"] = decode(saved(chance, chance.choice([call, f"mod all {{\n{call}}}\n"])))
    assert set(modules.walk("a/tests/it.rs", texts.get, texts)) == {"a/tests/it.rs", *wanted}


@seeded(40)
def test_a_file_is_a_test_by_the_mod_lines_above_it(chance):
    files = crate(chance, "src/lib.rs", "src", {}, plain=True)
    pull = subject({path: content for path, (content, _) in files.items()}, files)
    found = Globs(test_files.test_paths(pull.change.tests, pull.merged))
    assert {path: path in found for path in files} == {path: test for path, (_, test) in files.items()}


def mixed(chance, modules_, code, tests, path=""):
    """A file whose functions hold the number `code`, and some tests that hold `tests`; and those tests."""
    items, found = [f"pub fn f() -> u8 {{ {code} }}", 'const A: &str = "#[test] fn no() {";'], []
    for name in some(chance, "abc"):
        test = chance.choice([f"#[test] fn {name}() {{ {tests}; }}", f"#[cfg(test)] mod {name} {{ }}"])
        items.append(chance.choice(["", "// Why.\n", "/// Why.\n"]) + test.replace(" ", chance.choice(GAPS)))
        found.append((path, test.replace(" ", "")))
    chance.shuffle(items)
    if modules_:
        inner, more = mixed(chance, modules_[1:], code, tests, f"{path}::{modules_[0]}")
        items.append(f"mod r#{modules_[0]} {{{inner}}}")
        found += more
    head = chance.choice(["", "//! About.\n", "#![allow(unused)]\n"])
    return head + "".join(item + chance.choice(GAPS) for item in items), sorted(found)


@seeded(80)
def test_a_graft_has_the_code_of_one_file_and_the_tests_of_the_other(chance):
    def code(text):
        rest = graft.graft(text, "")
        return parse(rest).tokens(0, len(rest))

    nesting = names(chance, 3)[1:]
    (old, old_tests), (new, new_tests) = mixed(chance, nesting, 1, 2), mixed(chance, nesting, 3, 4)
    before, after = saved(chance, old), saved(chance, new)
    old, new = decode(before), decode(after)
    assert graft.listing(graft.tests_of(new)) == graft.listing(new) == new_tests
    joined = graft.graft(old, graft.tests_of(new))
    assert (graft.listing(joined), code(joined)) == (new_tests, code(old))
    assert code(joined).count("pubfnf()->u8{1}") == len(nesting) + 1
    assert graft.has_room("", graft.tests_of(new)) == (not any(path for path, _ in new_tests))

    inline = RustInlineTests()
    fix = inline.fix(before, after)
    assert graft.listing(decode(fix)) == old_tests
    assert not inline.changes_code(fix, after) and inline.rejoins(before, fix, after)
    assert inline.changes_tests(before, after) == (old_tests != new_tests)
    graft.graft(damaged(chance, old), graft.tests_of(new))
