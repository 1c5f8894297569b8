"""What source files declare, call and say, as the "Interface" section reads them."""

import json

from mergemine import ecosystems
from mergemine.ecosystems.go import syntax as go
from mergemine.ecosystems.go.declarations import declarations
from mergemine.ecosystems.java import interface_syntax as java
from mergemine.ecosystems.node import interface_syntax as node
from mergemine.ecosystems.python import interface_syntax as python
from mergemine.ecosystems.python.interface_symbols import symbols
from mergemine.ecosystems.rust import symbols as rust
from mergemine.task.evidence import Evidence, FileVersions
from parsers.seeded import AWKWARD, listed, names, saved, seeded, some, text

BETWEEN = ["\n", "\n\n", "\n// func fn class no() {\n", "\n/* func fn\nclass no() { */\n"]


def squeezed(signature):
    """Spaces and a last comma are the author's choice."""
    return "".join(signature.split()).replace(",)", ")")


def bracketed(chance, items, last_comma=True):
    """`listed`, or with the block comments of C's family."""
    if chance.random() < 0.3:
        return ", ".join(chance.choice(["", "/* a, b */ ", "/* a,\n b */ "]) + item for item in items)
    if last_comma or not items:
        return listed(chance, items)
    return listed(chance, [*items[:-1], "LAST"]).replace("LAST,", "LAST").replace("LAST", items[-1])


@seeded(80)
def test_go_declarations(chance):
    code, wanted = "package a\n", []
    for name in names(chance):
        parameters = some(chance, ["a int", "b map[string]*T", "c func(int) error", "d ...string"])
        given, plain = bracketed(chance, parameters), ", ".join(parameters)
        item, *declared = chance.choice(
            [
                (f"func {name}({given}) error {{ return nil }}", ("", name, f"func {name}({plain}) error")),
                (f"func (t *T[K]) {name}({given}) {{}}", ("T", name, f"func (t *T[K]) {name}({plain})")),
                (f"type {name} = []int // Why.", ("", name, f"type {name} = []int")),
                (f'var {name} = errors.New("func no()")', ("", name, f"var {name} error")),
                (f"var (\n// Why.\n{name} = &T{{}}\n)", ("", name, f"var {name} *T")),
                (
                    f"const (\n{name} T = iota // Why.\n\n{name}b\n)",
                    *(("", each, f"const {each} T") for each in (name, f"{name}b")),
                ),
                (
                    f'type {name} struct {{ // Why.\nA, B int `json:"a"`\n// Why.\n*io.File\n}}',
                    ("", name, f"type {name} struct"),
                    *((name, each, f'{each} int `json:"a"`') for each in "AB"),
                    (name, "File", "*io.File"),
                ),
                (
                    f"type {name} interface {{\n// Why.\nDo({given})\n}}",
                    ("", name, f"type {name} interface {{ Do({plain}) }}"),
                    (name, "Do", f"Do({plain})"),
                ),
            ]
        )
        code += chance.choice(BETWEEN) + item + "\n"
        wanted += [(owner, each, squeezed(signature)) for owner, each, signature in declared]
    found = declarations(go.parse(saved(chance, code)))
    assert [(each.owner, each.name, squeezed(each.signature)) for each in found] == wanted


@seeded(80)
def test_java_declarations_and_calls(chance):
    code, wanted, calls = "", [(("A",), "publicclassA", ())], []
    for name in names(chance):
        types = some(chance, ["int", "Map<K,V>", "byte[]", "String..."])
        parameters = [f"{chance.choice(['', 'final '])}{kind} p{n}" for n, kind in enumerate(types)]
        given, plain = bracketed(chance, parameters, last_comma=False), ", ".join(parameters)
        arguments = some(chance, ["1", '"a, b"', "c[0]"])
        body = f"{{ b.{name}({bracketed(chance, arguments, last_comma=False)}); }}"
        item, signature = chance.choice(
            [
                (f"@Override\npublic <K> K {name}({given}) {body}", f"public <K> K {name}({plain})"),
                (f"static void {name}({given})\nthrows E {body}", f"static void {name}({plain}) throws E"),
                (f'private /* Why. */ String {name} = "void no() {{";', f"private String {name}"),
                (f"@Deprecated interface {name}<T> extends B {{}}", f"interface {name}<T> extends B"),
            ]
        )
        code += chance.choice(BETWEEN) + item
        wanted.append((("A", name), squeezed(signature), tuple(types) if body in item else ()))
        calls += [(name, len(arguments))] * (body in item)
    root = java.parse(saved(chance, f"/** Why. */\npackage a.b;\npublic class A {{{code}\n}}\n"))
    assert [(d.names, squeezed(d.signature), d.parameters) for d in java.declarations(root)] == wanted
    assert (java.package(root), list(java.calls(root))) == ("a.b", calls)


@seeded(80)
def test_node_definitions_and_calls(chance):
    code, wanted, calls, later = "", {}, {}, []
    for name in names(chance):
        parameters = some(chance, ["a", "{ b, c }", 'd = "http://a.test/*"', "e = [1, 2]"])
        given, arguments = bracketed(chance, parameters), some(chance, ["1", '"a, b"', "[c, d]"])
        body = f"{{ b.{name}({bracketed(chance, arguments)}) }}"
        item, is_exported = chance.choice(
            [
                (f"function {name}({given}) {body}", False),
                (f"const {name} = ({given}) => {body};", False),
                (f"export function {name}({given}) {body}", True),
                (f"exports.{name} = function ({given}) {body};", True),
            ]
        )
        if not is_exported and chance.random() < 0.5:
            later.append(name)
        code += chance.choice(BETWEEN) + item
        signature = squeezed(f"{name}({', '.join(parameters)})")
        wanted[name], calls[name] = (
            (signature, len(parameters), is_exported or name in later),
            {len(arguments)},
        )
    code += f"\n{chance.choice(['export', 'module.exports ='])} {{{bracketed(chance, later)}}};\n"
    source = node.Source(chance.choice(["a.js", "a.ts"]), saved(chance, code))
    found = source.definitions.items()
    assert {name: (squeezed(d.signature), d.parameters, d.is_exported) for name, d in found} == wanted
    assert source.calls == calls


@seeded(80)
def test_rust_symbols(chance):
    code, wanted = "", []
    for name in names(chance):
        parameters = some(chance, ["a: u8", "mut b: &'a [u8; 2]", "c: impl Fn(u8) -> u8"])
        given, plain, seen = bracketed(chance, parameters), ", ".join(parameters), chance.choice(["", "pub "])
        item, *declared = chance.choice(
            [
                (f"{seen}fn {name}({given}) -> u8 {{ 1 }}", ("", name, f"{seen}fn {name}({plain}) -> u8")),
                (f"impl<T> A<T> {{ fn {name}({given}) {{}} }}", ("A", name, f"fn {name}({plain})")),
                (f'{seen}const {name}: &str = "fn no() {{}}";', ("", name, f"{seen}const {name}: &str")),
                (
                    f"{seen}use a::{{{bracketed(chance, [name, f'b::c as {name}b'])}}};",
                    ("", name, f"{seen}use a::{name};"),
                    ("", f"{name}b", f"{seen}use a::b::c as {name}b;"),
                ),
                (
                    f"#[derive({bracketed(chance, ['Clone', 'serde::Serialize'])})]\n/// Why.\n"
                    f"struct {name} {{{bracketed(chance, ['pub a: u8'])}}}",
                    ("", name, f"struct {name}"),
                    *((name, trait, f"impl {trait} for {name}") for trait in ("Clone", "Serialize")),
                    (name, "a", "pub a: u8"),
                ),
                (
                    f"enum {name} {{{bracketed(chance, ['A(u8)', 'B = 2'])}}}",
                    *[("", name, f"enum {name}"), (name, "A", "A(u8)"), (name, "B", "B")],
                ),
            ]
        )
        code += chance.choice(BETWEEN) + item + "\n"
        wanted += [(owner, each, squeezed(signature)) for owner, each, signature in declared]
    found = rust.symbols(saved(chance, code))
    assert [(each.owner, each.name, squeezed(each.signature)) for each in found] == wanted


@seeded(80)
def test_python_symbols(chance):
    code, wanted = "", {}
    for name in names(chance):
        parameters = some(chance, ["a", "b: dict[str, int] = {}", "c='#'", "*d", "e=None", "**f"])
        given, plain = listed(chance, parameters, "#"), ", ".join(parameters)
        item, declared = chance.choice(
            [
                (f"def {name}({given}):\n\tdef no(): pass", {name: f"def {name}({plain})"}),
                (f"if a:\n  async def {name}({given}) -> A: ...", {name: f"async def {name}({plain}) -> A"}),
                (f'{name} = """\ndef no(): pass\n"""', {name: f"{name}: str"}),
                (
                    f"from a import ({listed(chance, [name, f'b as {name}b'], '#')})",
                    {name: "", f"{name}b": ""},
                ),
                (
                    f"@a\nclass {name}({listed(chance, ['A', 'metaclass=B'], '#')}):\n# Why.\n"
                    f"    def b(self, {given}):\n\n        self.c: int = 1",
                    {name: f"class {name}(A)", f"{name}.b": f"def b(self, {plain})", f"{name}.c": "c: int"},
                ),
            ]
        )
        code += item + chance.choice(["\n", "\n\n", "  # def no():\n"])
        wanted |= {each: squeezed(signature) for each, signature in declared.items()}
    found = symbols(python.parse(saved(chance, code)))
    assert {name: squeezed(symbol.signature) for name, symbol in found.items()} == wanted


@seeded(60)
def test_a_string_may_go_on_in_the_next_line(chance):
    first, second = (f"a{text(chance, AWKWARD + chr(9))}" for _ in range(2))
    halves = [json.dumps(half, ensure_ascii=False)[1:-1] for half in (first, second)]
    literal = chance.choice(["", "\\\n"]).join(halves)
    assert python.literals(python.parse(saved(chance, f'a = "{literal}"\n'))) == [first + second]
    assert rust.literals(saved(chance, f'const A: &str = "{literal}";\n')) == [first + second]
    assert node.Source("a.js", saved(chance, f'a = "{literal}";\n')).strings == [first + second]
    root = java.parse(saved(chance, f'class A {{ String a = """\n{literal}"""; }}\n'))
    assert [value.lstrip() for value, _ in java.strings(root)] == [first + second]


# For each language: the source's path, its frame, a function in it, and that function's full name.
SOURCES = {
    "python": ("a.py", "%s", "def NAME():\n    raise E(SAID)\n", "a.NAME"),
    "go": ("a.go", "package a\n%s", "func NAME() { panic(SAID) }\n", "a.NAME"),
    "node": ("a.js", "%s", "export function NAME() { throw SAID }\n", "NAME"),
    "rust": ("src/lib.rs", "%s", "pub fn NAME() { panic!(SAID) }\n", "NAME"),
    "java": ("A.java", "package a;\nclass A {\n%s}\n", "void NAME() { fail(SAID); }\n", "a.A.NAME"),
    "custom": ("a.rb", "%s", "def NAME\n  raise SAID\nend\n", "NAME"),
}
# The test's path, its frame, and how a comment starts.
TESTS = {
    "python": ("test_a.py", "import a\ndef test_it():\n%s", "#"),
    "go": ("a_test.go", "package a\nfunc TestIt(t *testing.T) {\n%s}\n", "//"),
    "node": ("a.test.js", "import * as a from './a'\nit('it', () => {\n%s})\n", "//"),
    "rust": ("tests/a.rs", "#[test]\nfn it() {\n%s}\n", "//"),
    "java": ("ATest.java", "class ATest {\n@Test void test_it() {\n%s}\n}\n", "//"),
    "custom": ("test/a.rb", "%s", ""),
}


@seeded(25)
def test_the_new_names_and_messages_that_tests_use_are_stated_and_no_others(chance):
    every = [f"Do{name}" for name in names(chance)]
    old, used = some(chance, every), some(chance, every)
    said = {name: f"{name.lower()}_thing went_{name.lower()}" for name in every}
    for language, (path, frame, function, full) in SOURCES.items():
        test_path, test_frame, comment = TESTS[language]
        written = {name: function.replace("NAME", name).replace("SAID", f'"{said[name]}"') for name in every}
        before, after = (saved(chance, frame % "\n".join(map(written.get, side))) for side in (old, every))
        owner = {"go": "", "rust": "a::"}.get(language, "a.")
        lines = [f'    check({owner}{name}(), "{said[name]}");\n' for name in used]
        lines += [f'    {comment} {owner}{name}() "{said[name]}"\n' for name in every if comment]
        chance.shuffle(lines)
        test = FileVersions(test_path, b"", saved(chance, test_frame % "".join(["    b();\n", *lines])))
        listed_test = f"{test_path}::{'ATest::' * (language == 'java')}test_it"
        source = [FileVersions(path, before or b"\n", after)]
        found = ecosystems.load(language).needs(Evidence(source, [test], [listed_test], [], before))
        wanted = {
            each for name in used if name not in old for each in (full.replace("NAME", name), said[name])
        }
        assert {need.name for need in found if need.kind != "module"} == wanted, language
