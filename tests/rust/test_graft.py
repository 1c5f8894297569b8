"""Telling tests from code in one Rust file, and putting them into another."""

import pytest
from mergemine.ecosystems.rust.doc_tests import examples
from mergemine.verifier.inside.cargo.canaries import with_canaries
from mergemine.verifier.inside.cargo.graft import graft, listing, with_old_imports
from mergemine.verifier.inside.cargo.graft import tests_of as own_tests
from mergemine.verifier.inside.cargo.modules import walk

HIDDEN = "\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn hidden() {}\n}"
# Each looks like a test module, or has a bracket that pairs with nothing.
CODE = [
    'const A: &str = "#[cfg(test)] mod tests { \\" ";',
    'const A: &str = r##"}"# #[test] fn a() {"##;',
    'const A: &[u8] = br"\\";',
    "const A: [char; 4] = ['{', '\\'', '\"', '\\u{7d}'];",
    "fn a<'a>(x: &'a str, y: &'a u8) -> &'a str { 'outer: loop { break 'outer x } }",
    "/* /* #[cfg(test)] */ mod tests { */ fn a() {}",
    "// #[cfg(test)] {\nfn a() {}",
    "static A: S = S { a: 1 }.b();",
    "fn a() -> S<{ 1 + 1 }> { S }",
    "macro_rules! m { () => { #[test] fn a() {} }; }",
    "#[cfg(not(test))] fn a() {}",
    '#[cfg(any(test, feature = "x"))] pub mod testing {}',
    '#[cfg(all(unix, not(test), feature = "test"))] mod a {}',
    "#[cfg_attr(test, derive(Debug))] struct A(u8);",
    "#[cfg(test)] fn now() -> u8 { 0 }\n#[cfg(not(test))] fn now() -> u8 { 1 }",
    "#[cfg(test)] use fake::Clock;\n#[cfg(not(test))] use real::{Clock, Zone};",
    "pub mod test { pub fn helper() {} }",
    "\ufeff//! Café\r\n#![no_std]\r\nfn a() {}",
]
TESTS = [
    "#[cfg(test)] mod checks;",
    '#[cfg( all(feature = "x", test) )] pub(crate) mod checks { }',
    "#[test]\n#[should_panic]\nfn a() {}",
    "/// Why.\n\n#[tokio::test]\nasync fn a() {}",
    "#[cfg(test)] use a::{b, c};",
    "#[cfg(test)] impl A { fn helper() {} }",
    "mod checks { #![cfg(test)] }",
    "mod tests { use super::*; #[test] fn a() {} }",
    "proptest! { #[test] fn a(x in 0..1) {} }",
]


@pytest.mark.parametrize("code", CODE)
def test_code_is_kept_whole_and_the_tests_after_it_are_found(code):
    assert graft(f"{code}{HIDDEN}\n", "") == f"{code}\n"
    assert own_tests(f"{code}{HIDDEN}\n") == HIDDEN
    assert graft(f"{code}\n", HIDDEN) == f"{code}{HIDDEN}\n"


@pytest.mark.parametrize("item", TESTS)
def test_each_kind_of_test_item_leaves_the_code(item):
    assert graft(f"fn before() {{}}\n{item}\nfn after() {{}}\n", "") == "fn before() {}\nfn after() {}\n"


def test_the_submissions_own_tests_make_way_at_any_depth():
    hidden = own_tests("pub mod a { fn fix() {} #[test] fn one() {} }\n#[cfg(test)] mod tests { }")
    submitted = "#[cfg(test)] mod mine { }\npub mod a { fn other() {} #[test] fn two() {} } // the end"
    joined = graft(submitted, hidden)
    assert listing(joined) == [("", "#[cfg(test)]modtests{}"), ("::a", "#[test]fnone(){}")]
    assert "fn other" in joined and "fix" not in joined


def test_a_test_macro_goes_above_its_users_and_below_the_crates_attributes():
    joined = graft("//! Docs\n#![no_std]\nmod a;\n", "#[cfg(test)] #[macro_use] mod macros;")
    assert joined.index("no_std") < joined.index("mod macros") < joined.index("mod a")


@pytest.mark.parametrize(
    "text", ["fn a() {", "} mod a {", '"open', "/* open", "#[", "#[test]", "mod a {" * 5000]
)
def test_code_that_does_not_compile_is_no_crash(text):
    assert graft(text, HIDDEN).replace(HIDDEN, "") == text


def test_a_crates_files_are_found_through_paths_and_macros():
    files = {
        "src/lib.rs": 'mod a; mod b { mod c; } cfg_if! { mod d; } #[cfg(test)] #[path = "x/y.rs"] mod e;',
        "src/a.rs": "#[cfg(test)] mod checks;",
        "src/a/checks/mod.rs": "mod more;",
        **dict.fromkeys(
            ["src/a/checks/more.rs", "src/b/c.rs", "src/d.rs", "src/x/y.rs", "src/unused.rs"], ""
        ),
    }
    found = walk("src/lib.rs", files.get)
    assert set(found) == set(files) - {"src/unused.rs"}
    tests = {path for path, module in found.items() if module.is_test}
    assert tests == {"src/a/checks/mod.rs", "src/a/checks/more.rs", "src/x/y.rs"}


def test_a_folder_of_modules_that_a_macro_lists():
    files = {
        "a/tests/all/main.rs": 'automod::dir!("tests/all");',
        "a/tests/all/one.rs": "",
        "a/tests/two.rs": "",
    }
    assert list(walk("a/tests/all/main.rs", files.get, files)) == list(files)[:2]


def test_doc_tests_are_named_by_item_and_not_by_line():
    text = """\
/*!
```
top();
```
*/
impl<T: Into<u8>> Trait<T> for Pair<T> where T: Copy {
    /// ```text
    /// prose
    /// ```
    /// ```
    /// # one();
    /// ```
    /// ```ignore
    /// never();
    /// ```
    /// ~~~should_panic
    /// two();
    /// ~~~
    #[cfg(feature = "x")]
    fn get() {}
}
"""
    found = [(example.name, example.code, example.gates) for example in examples(text)]
    gates = ('cfg(feature="x")',)
    assert found == [
        ("(module)", "top();\n", ()),
        ("Pair::get", "# one();\n", gates),
        ("Pair::get (2)", "two();\n", gates),
    ]


def test_a_fix_may_use_what_only_the_tests_imported():
    assert graft("use a::B;\n", "#[cfg(test)]\nuse a::B;\n").count("use a::B") == 1


def test_tests_keep_what_the_base_imported_of_std_unless_the_fix_takes_the_name():
    base = "use std::{io::{self, Read as R, Write}, a::Kept, b::Own, c::*};\nuse other::Gone;\n"
    fix = "use std::a::Kept;\nuse core::fmt::Write;\nstruct Own;\nfn a() -> std::io::Error {}" + HIDDEN
    added = with_old_imports(fix, base).removeprefix(fix)
    assert [line.partition("base_std")[2] for line in added.splitlines()[2:]] == ["::io;", "::io::Read as R;"]
    assert with_old_imports(base, base) == base


@pytest.mark.parametrize(("glob", "count"), [("use super::*;", 0), ("", 1)])
def test_no_canary_uses_a_macro_that_a_glob_makes_ambiguous(glob, count):
    imported, words = set(), ["one", "two"]
    with_canaries("use pretty_assertions::assert_eq;", words, all_tests=True, imported=imported)
    child = with_canaries(glob + "#[test] fn a() {}", words, all_tests=True, imported=imported)
    assert (child.count("assert_eq!"), child.count("assert!")) == (count, 1)
