"""The names and messages that an instruction states for hidden Rust tests."""

from mergemine.ecosystems.rust.interface import needs
from mergemine.task.evidence import Evidence, FileVersions

BASE = "pub struct Pair(u8);\nimpl Pair { pub fn new(a: u8) -> Self { Pair(a) } }\n"


def stated(fix, tests, *, inline=False, before=BASE, manifest=""):
    source = FileVersions("src/pair.rs", before.encode(), fix.encode())
    module = f"{fix}\n#[cfg(test)]\nmod tests {{\nuse super::*;\n#[test]\nfn a() {{\n{tests}\n}} }}"
    test = FileVersions("tests/a.rs", b"", f"#[test]\nfn a() {{\n{tests}\n}}".encode())
    evidence = Evidence(
        source=[source],
        tests=[FileVersions(source.path, source.before, module.encode()) if inline else test],
        fail_to_pass=[],
        pass_to_pass=[],
        base=BASE.encode(),
        other=[FileVersions("Cargo.toml", b"", manifest.encode())],
    )
    return {f"{need.kind} {need.name}": need.signature for need in needs(evidence)}


def test_what_the_tests_call_is_stated_with_no_body_and_helpers_are_not():
    fix = f"""{BASE}
impl Pair {{
    pub fn scale(
        &self,
        by: u8, // Why.
    ) -> Result<u8, Fault> {{ helper(by) }}
    pub fn unused(&self) {{}}
}}
fn helper(by: u8) -> Result<u8, Fault> {{ Ok(by) }}
#[derive(Debug, Clone, PartialEq)]
pub enum Fault {{ TooLarge {{ by: u8 }}, Other }}
pub const LIMIT: u8 = 77;"""
    tests = "assert_eq!(Pair::new(1).scale(LIMIT), Err(Fault::TooLarge { by: 1 }));"
    assert stated(fix, tests) == {
        "method pair::Pair::scale": "pub fn scale(&self, by: u8) -> Result<u8, Fault>",
        "enum pair::Fault": "pub enum Fault",
        "implementation Debug for Fault": "impl Debug for Fault",
        "implementation PartialEq for Fault": "impl PartialEq for Fault",
        "variant pair::Fault::TooLarge": "TooLarge { by: u8 }",
        "constant pair::LIMIT": "pub const LIMIT: u8",
    }


def test_a_new_type_of_parameter_is_stated_and_a_new_name_for_one_is_not():
    assert stated(BASE.replace("a: u8", "b: u8"), "Pair::new(1);") == {}
    assert list(stated(BASE.replace("a: u8", "a: i8"), "Pair::new(1);")) == ["method pair::Pair::new"]


def test_a_trait_that_the_tests_use_without_naming_it():
    fix = (
        BASE + "impl FromStr for Pair { type Err = (); fn from_str(_: &str) -> Result<Self, ()> { Err(()) } }"
    )
    assert stated(fix, '"1".parse::<Pair>();') == {
        "implementation FromStr for Pair": "impl FromStr for Pair { type Err = (); }"
    }


def test_inline_tests_see_private_names_and_the_files_imports():
    fix = f"use std::cmp::{{min, Ordering}};\n{BASE}fn order() -> Ordering {{ min(a, b) }}"
    assert stated(fix, "assert_eq!(order(), Ordering::Less);", inline=True) == {
        "import pair::Ordering": "use std::cmp::Ordering;",
        "function pair::order": "fn order() -> Ordering",
    }


def test_a_new_file_with_tests_of_its_own_and_a_feature_that_gates_them():
    tests = '#[cfg(feature = "wide")] assert!(true);'
    found = stated("", tests, inline=True, before="", manifest="[features]\nwide = []\nunused = []")
    assert list(found) == ["feature wide", "module pair"]


def test_a_dependency_that_the_fix_adds():
    manifest = '[dependencies]\nitoa = { version = "1" }\n[dev-dependencies]\nryu = "1"'
    assert stated(BASE, "", manifest=manifest) == {"dependency itoa": 'itoa = "1"'}


def test_a_message_that_the_tests_spell_out():
    fix = BASE + 'fn a(n: u8) { panic!("a pair cannot hold {}, sorry", n); panic!("never checked here") }'
    assert list(stated(fix, 'assert!(text.contains("a pair cannot hold 3"));')) == [
        "message a pair cannot hold"
    ]
