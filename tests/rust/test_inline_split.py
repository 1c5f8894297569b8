"""A change whose fix and tests share files."""

import pytest
from history.test_split import last_change
from mergemine.ecosystems.rust.units import units
from mergemine.errors import Rejection
from mergemine.history.git import Git, Tree
from support import Repo

LIB = """\
pub fn double(n: u8) -> u8 {
    n + 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn old() {}
}
"""
FIXED = LIB.replace("n + 2", "n * 2")
SECRET = "    #[test]\n    fn secret() {}\n    #[test]"
EXAMPLE = "/// Doubles.\n/// ```\n/// secret();\n/// ```\n"


def with_test(text):
    return text.replace("    #[test]", SECRET)


def split(tmp_path, before, after):
    repo = Repo(tmp_path / "repo", {"Cargo.toml": '[package]\nname = "a"\n', **before})
    repo.squash(1, after)
    change, git = last_change(repo)
    gold = change.gold_patch(git)
    change.check_parts(git, gold)
    assert b"secret" not in gold
    repo.git("checkout", "--quiet", change.base)
    (tmp_path / "gold").write_bytes(gold)
    repo.git("apply", str(tmp_path / "gold"))
    return change, repo.path


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_gold_patch_is_the_new_code_with_the_old_tests(tmp_path, line_end):
    def saved(text):
        return b"// caf\xe9\n\n" + text.replace("\n", line_end).encode()

    change, tree = split(tmp_path, {"src/lib.rs": saved(LIB)}, {"src/lib.rs": saved(with_test(FIXED))})
    assert (tree / "src/lib.rs").read_bytes() == saved(FIXED)
    assert change.inline == ["src/lib.rs"] and change.source == change.tests


def test_a_new_file_comes_without_its_tests(tmp_path):
    after = {"src/lib.rs": "mod é;\n", "src/a b/é.rs": with_test(FIXED)}
    _, tree = split(tmp_path, {"src/lib.rs": ""}, after)
    assert (tree / "src/a b/é.rs").read_text() == FIXED.partition("\n#[cfg")[0]


def test_a_doc_test_is_hidden_and_its_prose_is_not(tmp_path):
    _, tree = split(tmp_path, {"src/lib.rs": LIB}, {"src/lib.rs": EXAMPLE + FIXED})
    assert (tree / "src/lib.rs").read_text() == "/// Doubles.\n" + FIXED


def test_a_changed_doc_test_stays_as_the_base_had_it(tmp_path):
    old = EXAMPLE.replace("secret", "known")
    _, tree = split(tmp_path, {"src/lib.rs": old + LIB}, {"src/lib.rs": EXAMPLE + FIXED})
    assert (tree / "src/lib.rs").read_text() == old + FIXED


def test_a_file_is_a_test_by_its_mod_line_and_not_by_its_name(tmp_path):
    lib = "pub mod test;\n#[cfg(test)]\nmod checks;\n"
    before = {
        "src/lib.rs": lib,
        "src/test.rs": "",
        "src/checks/mod.rs": "mod deep;",
        "src/checks/deep.rs": "",
    }
    change, _ = split(tmp_path, before, {"src/test.rs": "fn a() {}", "src/checks/deep.rs": "fn secret() {}"})
    assert [[edit.path for edit in part] for part in (change.source, change.tests)] == [
        ["src/test.rs"],
        ["src/checks/deep.rs"],
    ]


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        (with_test(LIB), "no_source_change"),
        (EXAMPLE + LIB, "no_source_change"),
        (FIXED, "no_test_change"),
        (FIXED.replace("fn old() {}", "fn old() {\n    // Why.\n    }"), "no_test_change"),
    ],
)
def test_one_half_alone_is_rejected(tmp_path, after, reason):
    with pytest.raises(Rejection, match=reason):
        split(tmp_path, {"src/lib.rs": LIB}, {"src/lib.rs": after})


def test_data_in_any_folder_is_hidden_if_only_tests_name_it(tmp_path):
    tests = '#[test] fn a() { read("res/secret.json", "examples/secret.txt", "table.csv"); }'
    before = {"src/lib.rs": LIB, "build.rs": 'fn main() { read("src/table.csv") }'}
    data = {"res/secret.json": "1", "examples/secret.txt": "2", "src/table.csv": "3"}
    _, tree = split(tmp_path, before, data | {"src/lib.rs": FIXED + tests})
    assert (tree / "src/table.csv").exists()


@pytest.mark.parametrize(
    ("kind", "code", "is_hidden"),
    [("dev-dependencies", FIXED, True), ("dependencies", FIXED, False), ("dev-dependencies", LIB, False)],
)
def test_a_test_library_is_hidden_unless_it_ships_or_is_the_fix(tmp_path, kind, code, is_hidden):
    before = {
        "Cargo.toml": f'[package]\nname = "a"\n[{kind}]\ntest-kit = {{ path = "kit" }}\n',
        "kit/Cargo.toml": '[package]\nname = "test-kit"\n',
        "src/lib.rs": LIB,
    }
    _, tree = split(tmp_path, before, {"src/lib.rs": code, "kit/src/lib.rs": "fn a() {}", "tests/a.rs": ""})
    assert (tree / "kit/src/lib.rs").exists() != is_hidden


class Pull:
    """As much of a subject as tells its units."""

    whole_suite, given = False, ()

    def __init__(self, tmp_path, before, after):
        self.change, folder = split(tmp_path, before, after)
        self.base, self.merged = (
            Tree(Git(folder / ".git"), c) for c in (self.change.base, self.change.merged)
        )


def test_a_fixtures_reader_runs_beside_the_touched_tests(tmp_path):
    before = {"src/lib.rs": LIB, "tests/all.rs": 'fn a() { list("tests/cases") }', "tests/idle.rs": ""}
    pull = Pull(tmp_path, before, {"src/lib.rs": with_test(FIXED), "tests/cases/new": ""})
    assert [unit.name for unit in units(pull)] == ["src/lib.rs", "tests/all.rs"]


def test_a_new_example_that_is_only_compiled_is_no_test(tmp_path):
    after = EXAMPLE.replace("```", "```no_run", 1) + FIXED
    with pytest.raises(Rejection, match="no_tests_to_run"):
        units(Pull(tmp_path, {"src/lib.rs": LIB}, {"src/lib.rs": after}))
