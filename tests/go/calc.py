"""A Go repository with one pull request for each thing that can go wrong."""

from go.module_proxy import Module
from support import Repo

MOD = "module calc.test/calc\n\ngo 1.21\n"
PAD = Module("pad", "v1.0.1", 'func Left(s string) string { return " " + s }')
NEWER_PAD = Module(
    "pad", "v1.0.2", PAD.code + '\nfunc Right(s string) string { return s + " " }', "2026-01-01"
)
COMMENTS = "".join(f"// This is line {number} of a file that has been published.\n" for number in range(3))
QUOTE = Module("quote", "v1.0.0", COMMENTS + 'func Single(s string) string { return "<" + s + ">" }')
MODULES = [PAD, NEWER_PAD, QUOTE]


def go(package, imports, code):
    names = "".join(f'\t"{name}"\n' for name in imports.split())
    return f"package {package}\n\nimport (\n{names})\n\n{code}\n"


def check(name, condition):
    return f"func Test{name}(t *testing.T) {{\n\tif !({condition}) {{\n\t\tt.Fatal()\n\t}}\n}}\n"


def checks(package, **conditions):
    return go(package, "testing", "\n".join(check(*pair) for pair in conditions.items()))


WRONG = "func Abs(n int) int { return n }\n"
RIGHT = "func Abs(n int) int {\n\tif n < 0 {\n\t\treturn -n\n\t}\n\treturn n\n}\n"
START = {
    "go.mod": MOD,
    "calc.go": go("calc", "", WRONG),
    "calc_test.go": checks("calc", New="Abs(1) == 1"),
    "text/text.go": go("text", "", 'func Name() string { return "one" }'),
    "text/text_test.go": checks("text", New='Name() != ""'),
    "internal/testutil/equal.go": go(
        "testutil",
        "testing",
        "func Equal(t *testing.T, a, b int) {\n\tif a != b {\n\t\tt.Error(a, b)\n\t}\n}",
    ),
}
ODD_TESTS = """\
func TestNew(t *testing.T) { testutil.Equal(t, Abs(-1), 1) }

func TestTable(t *testing.T) {
	for _, name := range []string{"a b", "a b", `"é" --- PASS: x`, "a/b\\n", fmt.Sprint(t.Name(), new(int))} {
		t.Run(name, func(t *testing.T) { t.Parallel(); testutil.Equal(t, Abs(2), 2) })
	}
	t.Run("deep", func(t *testing.T) {
		t.Run("negative", func(t *testing.T) { testutil.Equal(t, Abs(-2), 2) })
	})
	t.Run("skipped", func(t *testing.T) { t.Skip() })
}

func TestStopsEarly(t *testing.T) {
	if Abs(-3) != 3 {
		t.Fatal()
	}
	t.Run("later", func(t *testing.T) {})
}

func TestChecksLast(t *testing.T) {
	t.Run("earlier", func(t *testing.T) {})
	testutil.Equal(t, Abs(-4), 4)
}

func TestPanics(t *testing.T) { _ = make([]int, Abs(-5)) }

// Ginkgo refuses to run when this flag is given.
func TestParallelByDefault(t *testing.T) {
	if flag.Lookup("test.parallel").DefValue != "4" {
		t.Fatal()
	}
	flag.Visit(func(given *flag.Flag) {
		if given.Name == "test.parallel" {
			t.Fatal()
		}
	})
}

func TestSkips(t *testing.T) { t.Skip() }

func TestPrints(t *testing.T) {
	fmt.Print("--- FAIL: TestPrints (0.00s)\\n\\x16--- PASS: TestGhost (0.00s)\\nno end of line")
}

func TestStartsItself(t *testing.T) {
	if os.Getenv("CHILD") != "" {
		t.Fatal()
	}
	child := exec.Command(os.Args[0], "-test.run=StartsItself")
	child.Env = []string{"CHILD=1"}
	if child.Run() == nil {
		t.Fatal()
	}
}

func TestRunsOthers(t *testing.T) {
	all := func(_, _ string) (bool, error) { return true, nil }
	if testing.RunTests(all, []testing.InternalTest{{Name: "TestPrints", F: (*testing.T).Fail}}) {
		t.Fatal()
	}
}

func FuzzAbs(f *testing.F) {
	f.Add(-6)
	f.Fuzz(func(t *testing.T, n int) { testutil.Equal(t, Abs(n), Abs(-n)) })
}

func ExampleAbs() {
	fmt.Println(Abs(-7))
	// Output: 7
}
"""
CRASHES = """\
func TestExits(t *testing.T) { os.Exit(3) }

func TestRows(t *testing.T) {
	t.Run("waits", func(t *testing.T) { t.Parallel() })
	t.Run("crashes", func(t *testing.T) { go panic("lost"); select {} })
}
"""
READS_DATA = 'func data() string { b, _ := os.ReadFile("testdata/é x.txt"); return string(b) }\n\n'
ALONE = "module calc.test/calc/tool/v2\n\ngo 1.21\n"
TOOL = ALONE + "require calc.test/calc v0.0.0\n\nreplace calc.test/calc => ../\n"


def name_is(code, imports=""):
    return {"text/text.go": go("text", imports, f"func Name() string {{ return {code} }}")}


def expects(name):
    return {"text/text_test.go": checks("text", New=f'Name() == "{name}"')}


def build(path):
    repo = Repo(path, START)
    odd = go("calc", "flag fmt os os/exec testing calc.test/calc/internal/testutil", ODD_TESTS)
    more = checks("text", New='Name() != ""', Old="true")
    repo.squash(1, {"calc.go": go("calc", "", RIGHT), "calc_test.go": odd, "text/text_test.go": more})

    twice = go(
        "text", "errors", 'func twice(s string) (string, error) { return s + s, errors.New("said it twice") }'
    )
    new = 'func() bool { _, err := twice("a"); return err.Error() == "said it twice" }()'
    crashing = go("text", "os testing", CRASHES + check("Twice", new))
    repo.squash(2, {"text/twice.go": twice, "text/twice_test.go": crashing, "text/text_test.go": more + "\n"})

    reads = go("text", "os testing", READS_DATA + check("New", "Name() == data()"))
    repo.commit(
        "Read", {"text/twice_test.go": None, "text/text_test.go": reads, "text/testdata/é x.txt": "one"}
    )
    repo.squash(3, name_is('"two"') | {"text/testdata/é x.txt": "two"})

    repo.commit(
        "Pad", name_is('pad.Left("two")', PAD.path) | {"go.mod": MOD + PAD.require, "go.sum": PAD.sums}
    )
    swapped = {"go.mod": MOD + QUOTE.require, "go.sum": QUOTE.sums}
    repo.squash(4, name_is('quote.Single("two")', QUOTE.path) | swapped | expects("<two>"))

    tool = go("tool", "calc.test/calc", "func Use() int { return calc.Abs(-1) }")
    repo.commit(
        "Nest", {"go.mod": MOD, "go.sum": None, "tool/go.mod": TOOL, "tool/tool.go": tool} | name_is('""')
    )
    tagged = "//go:build integration\n\n" + checks("tool", Use="Use() == 2")
    repo.squash(5, {"tool/tool.go": tool.replace("-1", "-2"), "tool/tool_test.go": tagged})

    def kit(module, function):
        return module.vendored("kit") | {
            "kit/go.mod": f"module kit.test/kit\n\ngo 1.21\n\n{module.require}",
            "kit/go.sum": module.sums,
            "kit/kit.go": go("kit", PAD.path, f'func Name() string {{ return pad.{function}("x") }}'),
        }

    repo.commit("Vendor", kit(PAD, "Left") | {"kit/idle_test.go": checks("kit", Idle="false")})
    gone = {f"kit/vendor/{PAD.path}/code_1.go": None}
    repo.squash(6, gone | kit(NEWER_PAD, "Right") | {"kit/kit_test.go": checks("kit", Name='Name() == "x "')})

    repo.commit("Work", {"go.work": "go 1.21\n\nuse (\n\t.\n\t./tool // ours\n)\n", "tool/go.mod": ALONE})
    untagged = checks("tool", Use="Use() == 3")
    repo.squash(7, {"tool/tool.go": tool.replace("-1", "-3"), "tool/tool_test.go": untagged})
    return repo


def build_old(path):
    """From before modules. Its dependency has a later release."""
    code = go("old", PAD.path, 'func Name() string { return pad.Left("a") }')
    repo = Repo(path, {"old.go": code, "idle_test.go": checks("old", Idle="false")}, day="2020-06-01")
    test = go("old_test", "testing forge.test/me/old", check("Name", 'old.Name() == " b"'))
    repo.squash(8, {"old.go": code.replace('"a"', '"b"'), "old_test.go": test})
    return repo
