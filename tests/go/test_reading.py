"""What is read from Go files without running them."""

from types import SimpleNamespace

import pytest
from go.calc import MOD, checks, go
from mergemine.ecosystems import load
from mergemine.ecosystems.go.flags import split_flags
from mergemine.ecosystems.go.manifests import Manifest
from mergemine.ecosystems.go.modules import Modules
from mergemine.ecosystems.go.recipes import minor_of_its_time
from mergemine.ecosystems.go.test_files import selection, targets
from mergemine.history.change import OTHER, list_edits, split
from mergemine.history.git import Git, Tree
from mergemine.verifier.globs import Globs
from mergemine.verifier.inside.go_pruning import pruned
from support import Repo


def classes(tmp_path, start, files):
    repo = Repo(tmp_path / "repo", {"go.mod": MOD} | start)
    merged, git = repo.commit("Change", files), Git(repo.path / ".git")
    (edits,) = list_edits(git, [(git.text("rev-parse", "HEAD^"), merged)])
    tests = Globs(load("go").test_paths(edits, Tree(git, merged)))
    return [[edit.path for edit in part] for part in split(edits, tests, Globs([*OTHER, *load("go").other]))]


def test_helpers_and_data_travel_with_the_tests_unless_shipped_code_imports_them(tmp_path):
    source = ["doc/man.go", "latest.go", "pkg/testing/fake.go"]
    tests = ["a_test.go", "doc/testdata/x/go.mod", "internal/testutil/a.go", "mocks/a.go", "test/run.sh"]
    other = ["doc/man.md", "go.sum", "vendor/x.test/mocks/a.go", "vendor/x.test/y/a_test.go"]
    start = {"main.go": go("calc", "calc.test/calc/pkg/testing", "")}
    assert classes(tmp_path, start, dict.fromkeys(source + tests + other, "package a\n")) == [
        source,
        tests,
        other,
    ]


def test_a_library_for_tests_is_the_fix_when_nothing_else_is(tmp_path):
    files = {"testutil/a.go": "package testutil\n", "testutil/a_test.go": "package testutil\n"}
    assert classes(tmp_path, {}, files) == [["testutil/a.go"], ["testutil/a_test.go"], []]


def test_data_in_any_folder_travels_with_the_tests_if_only_they_name_it(tmp_path):
    source = ["a.go", "pages/a.html", "schema.sql", "unnamed.json"]
    tests = ["a_test.go", "one.json", "samples/deep/a.xml"]
    start = {"b.go": '// Unlike "samples".\n//go:embed pages/* *.sql\nvar files embed.FS\n'}
    reads = 'var paths = []string{"./one.json", `samples`, "pages/a.html", "schema.sql"}'
    assert classes(tmp_path, start, dict.fromkeys(source + tests, "") | {"a_test.go": reads}) == [
        source,
        tests,
        [],
    ]


def test_a_manifest_as_people_save_it():
    manifest = Manifest(
        'module "a.test/b" // old\r\n\r\ngo 1.21.3\r\ntoolchain go1.22.1\r\nrequire(\r\n\t// why\r\n'
        "\tc.test/d v1.0.0 // indirect\r\n)\r\nrequire e.test/f v0.1.0\r\n"
        'replace (\r\n\tc.test/d => "../my d"\r\n\te.test/f => g.test/h v1.0.0\r\n)\r\n'
    )
    assert (manifest.module, manifest.least_minor) == ("a.test/b", 22)
    assert manifest.requirements == {"c.test/d": "v1.0.0", "e.test/f": "v0.1.0"}
    assert manifest.local_folders("sub") == ["my d"]


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"a.go": 'package yaml // import "pkg.test/yaml.v2"\n'}, "pkg.test/yaml.v2"),
        (
            {"a.go": "package kit\n", "a_test.go": go("kit_test", "forge.test/me/go-kit", "")},
            "forge.test/me/go-kit",
        ),
        (
            {"main.go": go("main", "forge.test/me/app/db", ""), "db/db.go": "package db\n"},
            "forge.test/me/app",
        ),
        ({"a.go": go("kit", "forge.test/you/other", "")}, "local.test/kit"),
    ],
)
def test_a_project_from_before_modules_has_the_path_that_it_imports_itself_by(tmp_path, files, path):
    repo = Repo(tmp_path / "repo", files)
    assert Modules(Tree(Git(repo.path / ".git"), "HEAD")).import_path(".") == path


def test_imports_are_read_past_comments_and_only_where_go_looks(tmp_path):
    documented = (
        '/*\nimport "a.test/shown"\nfunc main() {}\n*/\npackage a\nimport (\n\t_ "a.test/real" // "x"\n)\n'
    )
    files = {
        "go.mod": MOD,
        "a.go": documented.replace("\n", "\r\n"),
        "b_test.go": 'package a\nimport t "testing"\nimport "calc.test/calc/own"\n'
        'var _ = `\nimport "a.test/text"`',
        "tools.go": "//go:build tools\n\n" + go("a", "a.test/linter", ""),
        **dict.fromkeys(("testdata/a.go", "_old/a.go", "nested/a.go"), go("a", "a.test/elsewhere", "")),
        "nested/go.mod": "module nested.test\n",
    }
    repo = Repo(tmp_path / "repo", files)
    assert Modules(Tree(Git(repo.path / ".git"), "HEAD")).outside_imports(".") == {"a.test/real", "testing"}


def test_the_go_of_a_day():
    days = ("2021-03-01", "2023-02-01", "2023-09-01", "2025-01-15", "2025-03-01")
    assert list(map(minor_of_its_time, days)) == [16, 19, 21, 23, 24]


def test_arguments_are_sorted_as_go_test_sorts_them():
    flags = split_flags(
        ["-tags", "a b", "--race", "-ldflags=-X a=b", "-short", "-failfast", "-own", "-args", "-v"]
    )
    assert flags == (["-tags=a b", "-race=true"], ["-X a=b"], ["-test.short=true", "-own", "-v"])


def test_a_new_test_function_is_told_from_a_changed_one():
    before = checks("a", One="true").encode()
    afters = (checks("a", One="false"), checks("a", One="true", Two="true"))
    assert [load("go").adds_test_function(before, after.encode()) for after in afters] == [False, True]


def test_only_tests_that_nothing_selects_or_names_are_pruned():
    kept = (
        b"// TestOther is named only here.\nvar fixture = `\nfunc TestQuoted(t *testing.T) {}`\n"
        b"func TestMain(m *testing.M) {}\nfunc TestCalled(t *testing.T) {}\n"
        b"func TestRun(t *testing.T) { TestCalled(t) }\n"
    )
    other = b"func TestOther(t *testing.T) {}\n"
    assert pruned([kept, other], "^(TestRun)$") == [kept, b"func _(t *testing.T) {}\n"]
    starts_itself = [other, b'var flag = "-test.run=Oth"']
    assert pruned(starts_itself, "^(TestRun)$") == starts_itself


@pytest.mark.parametrize(
    ("data", "pattern"),
    [("tool.txt", "^(TestNew|TestOld)$"), ("read.txt", "^(TestNew|TestOld|TestReads)$"), ("listed.txt", "")],
)
def test_a_data_file_brings_the_tests_that_name_it(tmp_path, data, pattern):
    start = {
        "a_test.go": checks("calc", Old="true"),
        "b_test.go": checks("calc", Reads='read("testdata/read.txt")'),
        "c_test.go": checks("calc", Other="true"),
        "tool/main.go": go("main", "", 'var name = "testdata/tool.txt"'),
        "settings.go": go("calc", "", 'var namesake = "listed.txt"'),
    }
    files = {"a_test.go": checks("calc", New="true"), f"testdata/{data}": "x"}
    assert selection(subject(tmp_path, start, files), ".") == pattern


@pytest.mark.parametrize(
    "table", ["var rows = 1", "var (\n\trows = 1\n)", "func (s S) rows() int { return 1 }"]
)
def test_a_changed_table_or_helper_brings_the_tests_that_name_it(tmp_path, table):
    own = checks("calc", Own="true") + table
    start = {
        "a_test.go": own,
        "b_test.go": checks("calc", Uses="rows"),
        "c_test.go": checks("calc", Idle="true"),
    }
    assert (
        selection(subject(tmp_path, start, {"a_test.go": own.replace("1", "2")}), ".")
        == "^(TestOwn|TestUses)$"
    )


def test_shared_data_runs_the_package_of_the_fix_too(tmp_path):
    start = dict.fromkeys(("a_test.go", "idle/a_test.go", "sub/a_test.go"), "")
    assert targets(subject(tmp_path, start, {"testdata/a": "", "sub/a.go": ""})) == [".", "sub"]


def subject(tmp_path, start, files):
    repo = Repo(tmp_path / "repo", {"go.mod": MOD} | start)
    repo.commit("Change", files)
    git = Git(repo.path / ".git")
    (edits,) = list_edits(git, [(git.text("rev-parse", "HEAD^"), git.text("rev-parse", "HEAD"))])
    trees = {"base": Tree(git, "HEAD^"), "merged": Tree(git, "HEAD")}
    source, tests, _ = split(edits, Globs(["**/*_test.go", "testdata/**"]), Globs([]))
    return SimpleNamespace(change=SimpleNamespace(source=source, tests=tests), whole_suite=False, **trees)
