"""What "Interface" states for a Go fix."""

from dataclasses import replace

from instruction.builders import evidence
from mergemine.ecosystems import load
from mergemine.task.evidence import FileVersions


def stated(before, after, test):
    source = {"kit.go": (before and f"package kit\n{before}\n", f"package kit\n{after}\n")}
    found = load("go").needs(evidence(source, {"kit_test.go": f"package kit\n{test}\n"}))
    return [need.signature or need.name for need in found]


def test_used_names_come_without_bodies_or_values_and_helpers_stay_hidden():
    after = """
func Map[T any](
	items []T, // in order
) []T { return helper(items) }
func helper(x int) {}
const (
	First Level = iota
	Second
	limit = 40
)
var ErrGone = errors.New("x")
type Level int"""
    test = "func TestIt(t *testing.T) { helper := Map(nil); _, _, _, _ = Second, limit, ErrGone, helper }"
    assert stated("var old int", after, test) == [
        "func Map[T any](items []T) []T",
        "const Second Level",
        "const limit int",
        "var ErrGone error",
        "type Level int",
    ]


def test_a_changed_signature_is_stated_and_a_renamed_parameter_is_not():
    before = "func split(s string) {}\nfunc join(a, b string) {}"
    after = "func split(s string, n int) {}\nfunc join(x string, y string) {}"
    assert stated(before, after, 'func TestIt() { split("", 1); join("", "") }') == [
        "func split(s string, n int)"
    ]


def test_members_are_stated_only_of_types_that_the_tests_reach():
    before = "type Command struct{ Name string }\nfunc (c *Command) String() string {}"
    after = """
type Command struct {
	Name, Alias string
	Hidden bool `json:"hidden"`
	cache walker
}
func (c *Command) String() string {}
func (c *Command) Walk() {}
type walker struct{}
func (w walker) String() string {}"""
    test = "func TestIt() { c := Command{Hidden: true}; c.Walk(); c.String(); _ = c.Alias }"
    assert stated(before, after, test) == [
        "Alias string",
        'Hidden bool `json:"hidden"`',
        "func (c *Command) Walk()",
    ]


def test_a_column_of_a_table_is_not_taken_for_a_method():
    after = "type Arg struct{}\nfunc (a Arg) name() {}\nfunc (a Arg) size() {}"
    test = "func TestIt() { row := struct{ name, size int }{name: 1}; _ = row.name; Arg{}.size() }"
    assert stated("type Arg struct{}", after, test) == ["func (a Arg) size()"]


def test_values_without_keys_need_every_field_and_an_interface_comes_whole():
    after = "type pair struct{ a, b int }\ntype Sink interface {\n\tPut(p pair)\n\tio.Closer\n}"
    assert stated("var old int", after, "var _ = []pair{{1, 2}}\nvar _ Sink = fake{}") == [
        "type pair struct",
        "a int",
        "b int",
        "type Sink interface { Put(p pair); io.Closer }",
    ]


def test_a_new_package_is_reached_through_its_import():
    after = "func New() {}\nfunc Open() {}"
    test = 'import (\n"os"\nk "x.test/y/sub/kit"\n)\nfunc TestIt() { k.New(); os.Open("") }'
    found = load("go").needs(
        evidence({"sub/kit/a.go": f"package kit\n{after}\n"}, {"a_test.go": f"package y\n{test}\n"})
    )
    assert [(need.kind, need.name) for need in found] == [("package", "sub/kit"), ("function", "kit.New")]


def test_a_declaration_that_only_moves_is_not_new():
    source = {
        "a.go": ("package kit\nfunc Old() {}\n", "package kit\n"),
        "b.go": "package kit\nfunc Old() {}\n",
    }
    assert load("go").needs(evidence(source, {"a_test.go": "package kit\nfunc TestIt() { Old() }\n"})) == []


def test_messages_are_found_in_strings_and_in_the_output_of_examples():
    after = 'func Old() { f("flag \\"%[1]s\\" was given twice", `nothing left to do`, "never checked here") }'
    test = 'var want = `flag "x" was given twice`\nfunc Example() {\n// Output:\n// nothing left to do\n}'
    assert stated("func Old() {}", after, test) == ['flag "%v" was given twice', "nothing left to do"]


def test_only_dependencies_that_the_change_imports_are_stated():
    before = b"module m\nrequire a.test/old v1.0.0\n"
    after = before + b"require (\nb.test/new v1.2.0\nc.test/tool v1.0.0\n)\n"
    fix = evidence({"a.go": 'package kit\nimport ("a.test/old"; "b.test/new/sub")\n'}, {})
    found = load("go").needs(replace(fix, other=[FileVersions("go.mod", before, after)]))
    assert [need.signature for need in found] == ["require b.test/new v1.2.0"]
