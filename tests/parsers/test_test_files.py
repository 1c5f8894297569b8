"""Which tests a file holds, which of them a PR changes, and which files steer their run."""

import json
import random

import pytest
from mergemine import ecosystems
from mergemine.ecosystems.java import test_files as java
from mergemine.ecosystems.node import runner_settings
from mergemine.ecosystems.node import test_files as node
from mergemine.ecosystems.python import test_files as python
from mergemine.verifier.inside.go_pruning import pruned
from mergemine.verifier.results import Run
from parsers.seeded import listed, names, saved, seeded, some, subject, text, tree

# For each language: a path, the file's frame, a test's ID, and ways to write a test that checks VALUE.
LANGUAGES = {
    "python": (
        *("tests/test_a.py", "%s", "tests/test_a.py::test_NAME[1]"),
        "def test_NAME():\n    assert VALUE\n",
        "# Why.\nasync def test_NAME(\n    a,\n):\n\n# Why.\n    assert VALUE\n",
        "@mark.parametrize('a', [\n    VALUE,\n])\ndef test_NAME(a): pass\n",
        "def test_NAME():\n\ta = '''\nit's text\n'''\n\tassert VALUE\n",
        "_NAME = VALUE\ndef test_NAME():\n    assert _NAME, '\"\"\"'  # '''\n",
    ),
    "go": (
        *("a_test.go", "package a\n\n%s", "a::Test_NAME/case"),
        "func Test_NAME(t *testing.T) { check(VALUE) }\n",
        "// Why.\nfunc Test_NAME(t *testing.T) {\n\tcheck('`', \"`\") // `\n\n\tcheck(VALUE)\n}\n",
        "func Test_NAME(t *testing.T) {\n\ta := `\nfunc main() {}\n`\n\tcheck(VALUE)\n}\n",
        "func Test_NAME(t *testing.T) {\n// check(0)\n\tcheck(VALUE)\n}\n",
    ),
    "node": (
        *("a.test.js", "describe('a', () => {\n%s})\n", "a.test.js::a > NAME"),
        "it('NAME', () => { check(VALUE) })\n",
        'test.concurrent(\n  "NAME",\n  async () => {\n    /a/.test("b", VALUE);\n  },\n);\n',
        "it (`NAME`, function () {\n\n\tsplit('a', VALUE)\n})\n",
    ),
    "java": (
        *("src/test/ATest.java", "class ATest {\n%s}\n", "src/test/ATest.java::ATest::NAME(int)[1]"),
        "  @Test void NAME() { check(VALUE); }\n",
        "  // Why.\n  @org.junit.Test\n  void NAME()\n  {\n    if (a) {\n    }\n    check(VALUE);\n  }\n",
        "\t@ParameterizedTest\n\t@ValueSource(ints = {VALUE})\n\tvoid NAME(int a) throws E {\n\t}\n",
        '  @Test\n  @DisplayName("a; b")\n  void NAME() {\n    check(VALUE);\n  }\n',
        "  @Test void NAME() { check(VALUE); } // Why.\n",
    ),
    "rust": (
        *("tests/a.rs", "%s", "tests/a.rs::NAME"),
        "#[test] fn NAME() { check(VALUE); }\n",
        '#[tokio::test(flavor = "a")]\n/// Why.\nasync fn NAME() {\n    check(VALUE);\n}\n',
        '#[test]\n#[should_panic(expected = "a; {b}")]\nfn NAME() {\n    check(VALUE);\n}\n',
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
@seeded(80)
def test_added_and_changed_tests_are_told_from_the_rest(chance, language):
    path, frame, test_id, *forms = LANGUAGES[language]
    tests = {
        name: chance.choice(forms).replace("NAME", name) + chance.choice(["", "\n"]) for name in names(chance)
    }
    added, edited = some(chance, some(chance, tests)), some(chance, some(chance, tests))
    old = "".join(code.replace("VALUE", "1") for name, code in tests.items() if name not in added)
    new = "".join(code.replace("VALUE", "2" if name in edited else "1") for name, code in tests.items())
    editor = chance.random()
    before, after = (saved(random.Random(editor), frame % side) for side in (old, new))
    ecosystem = ecosystems.load(language)
    assert ecosystem.adds_test_function(before, after) == bool(added)
    assert not ecosystem.adds_test_function(after, before)
    assert ecosystem.adds_test_function(after, after.replace(chance.choice([*tests]).encode(), b"other"))
    run = Run(units={test_id.replace("NAME", name): "." if language == "go" else path for name in tests})
    found = ecosystem.changed_tests(subject({path: after}, [path], before={path: before}), run)
    assert found == {test_id.replace("NAME", name) for name in added + edited}


@seeded(80)
def test_a_node_tests_title_may_hold_any_sign(chance):
    titles = [f"{name} {text(chance)}" for name in names(chance)]
    code = "".join(f"it({json.dumps(title, ensure_ascii=False)}, () => a('b'))\n" for title in titles)
    pull = subject({"a.js": saved(chance, code)}, ["a.js"], before={"a.js": ""})
    wanted = {f"a.js::{title}" for title in titles}
    assert node.changed_tests(pull, Run(units=dict.fromkeys([*wanted, "a.js::old"], "a.js"))) == wanted


@seeded(40)
def test_files_with_tests_are_told_from_helpers(chance):
    every = [f"A{name}" for name in names(chance)]
    tests = some(chance, every) or every

    def pull(path, with_tests, without):
        forms = {name: chance.choice(with_tests if name in tests else without) for name in every}
        files = {path % name: saved(chance, form.replace("NAME", name)) for name, form in forms.items()}
        return subject(files, files), sorted(path % name for name in tests)

    found, wanted = pull("test/%s.js", LANGUAGES["node"][3:], ["/a/.test(b)\n", "split(a)\nunit('b')\n"])
    assert node.targets(found) == wanted
    found, wanted = pull(
        "src/test/%s.java",
        ["class NAME {\n@org.junit.Test void a() {}\n}\n", "class NAME\n  extends\tTestCase {}\n"],
        ["class NAME { @TestOnly int a; }\n", "abstract\nclass NAME {\n@Test void a() {}\n}\n"],
    )
    assert java.targets(found) == wanted
    found, wanted = pull(
        "a/%s_test.py",
        ["def test_a(): pass\n", "class A(TestCase): pass\n", "class A:\n\tasync  def test(): pass\n"],
        ["def t_test(): pass\n", "# def test_a():\n"],
    )
    assert sorted(python.beside_the_code(found)) == wanted


@seeded(60)
def test_only_go_tests_that_nothing_needs_are_pruned(chance):
    tests = {f"Test_{name}": chance.choice(LANGUAGES["go"][3:]) for name in names(chance)}
    selected, called = some(chance, tests), some(chance, tests)
    code = "package a\n" + "".join(form.replace("Test_NAME", name) for name, form in tests.items())
    other = "package a\n" + "".join(f"{'var _ =' if name in called else '//'} {name}\n" for name in tests)
    sources = [saved(chance, code), saved(chance, other)]
    wanted = sources[0]
    for name in tests.keys() - {*selected, *called}:
        wanted = wanted.replace(f"func {name}(".encode(), b"func _(")
    assert pruned(sources, f"^({'|'.join(selected)})$") == [wanted, sources[1]]


@seeded(150)
def test_the_files_that_a_node_runners_settings_load(chance):
    every = [f"tools/{name}.js" for name in names(chance)]
    loaded = some(chance, every)
    paths = [f"./{chance.choice([path, path.removesuffix('.js')])}" for path in loaded]
    quoted = [chance.choice([repr, json.dumps])(path) for path in paths]
    rooted = [path.replace("./", "<rootDir>/") for path in paths]
    options = [chance.choice(["--require ", "--require=", "-r ", "--file "]) + path for path in paths]
    with_options = [chance.choice([path, f"[{path}, {{ a: [1] }}]"]) for path in quoted]
    by_pattern = [f"'\\\\.[jt]s{n}$': {each}" for n, each in enumerate(with_options)]
    rows = "".join(
        chance.choice(["\n", "\n\n", " # Why.\n", "\n  # Why.\n"]) + f"  - {path}" for path in paths
    )
    unread = json.dumps([f"./{path}" for path in every])
    name, content = chance.choice(
        [
            (
                "jest.config.js",
                f"module.exports = {{ setupFiles: [{listed(chance, quoted)}], a: {unread} }}\n",
            ),
            (
                "jest.config.js",
                f"module.exports = {{ transform: {{{listed(chance, by_pattern)}}}, a: {unread} }}\n",
            ),
            (
                "babel.config.js",
                f"export default {{ plugins : [{listed(chance, with_options)}], a: {unread} }}\n",
            ),
            ("vitest.config.ts", "".join(f"import {{\n  a,\n}} from {path}\n" for path in quoted)),
            ("package.json", json.dumps({"jest": {"setupFilesAfterEnv": rooted}, "files": every}, indent=2)),
            (".mocharc.yml", f"spec: {unread}\nrequire:{rows or ' []'}\nignore:\n  - ./{every[0]}\n"),
            ("test/mocha.opts", "--recursive\n" + "".join(f"{option}\n" for option in options)),
            ("", ""),
        ]
    )
    files = tree({"package.json": "{}", name: saved(chance, content)} | dict.fromkeys(every, ""))
    arguments = [] if name else " ".join(["--bail", *options, "--exclude", every[0]]).split()
    found = runner_settings.steering_files(files, "", arguments, ["test/a.js"])
    assert found == sorted({name, *loaded} - {"", "package.json"})


@seeded(30)
def test_the_keys_of_package_json_that_steer_a_run(chance):
    kept = {key: text(chance) for key in some(chance, ["name", "jest"])}
    package = kept | dict.fromkeys(some(chance, ["main"]), "a")
    content = saved(chance, json.dumps(package, indent=chance.choice([None, 2, "\t"])) + "\n")
    files = tree({"package.json": content, "a/package.json": f"{{{text(chance, 'ab,')}"})
    assert runner_settings.package_keys(files) == {"package.json": kept, "a/package.json": None}
