"""What Go, Rust and Java tests lean on, and what those projects' manifests and toolchains say."""

from mergemine import ecosystems
from mergemine.ecosystems.go import interface as go_interface
from mergemine.ecosystems.go import test_files as go
from mergemine.ecosystems.go.locking import go_minor
from mergemine.ecosystems.go.modules import Modules
from mergemine.ecosystems.go.usage import usage
from mergemine.ecosystems.java import interface_syntax as java
from mergemine.ecosystems.java import locking as java_locking
from mergemine.ecosystems.java import poms
from mergemine.ecosystems.java.inside import submitted_poms
from mergemine.ecosystems.node.versions import major_of
from mergemine.ecosystems.rust import project as rust
from mergemine.ecosystems.rust.doc_tests import examples
from mergemine.ecosystems.rust.versions import minor_of
from mergemine.task.evidence import Evidence, FileVersions
from parsers.seeded import listed, names, saved, seeded, some, subject, tree, version


@seeded(60)
def test_a_go_file_with_a_suites_method_runs_its_whole_package(chance):
    methods = ["func (s *S) TestB() {}", "func (S) TestB(c *C) {}", "func (s *S[T]) Test_b() {}"]
    decoys = ["func (s *S) SetupTest() {}", "// func (s *S) TestB() {}", "func b(a int) TestCase {}"]
    decoys.append("func (s *S) load(a int) TestCase {}")
    own = chance.sample(methods, chance.randint(0, 1))
    parts = ["func TestA(t *T) {}", *own, *some(chance, decoys)]
    code = "\n\n".join(["package a", *chance.sample(parts, len(parts)), ""])
    pull = subject({"a_test.go": saved(chance, code)}, ["a_test.go"])
    assert go.selection(pull, ".") == ("" if own else "^(TestA)$")


@seeded(80)
def test_the_go_types_that_are_written_without_their_fields_names(chance):
    forms = ["T{%s}", "&T{%s}", "[]T{{%s}}", "[...]*T{{%s}}", "[2]T{1: {%s}}", "[]any{T{%s}}"]
    forms += ['map[string]T{"a": {%s}}', 'map[string][]T{"a": {{%s}}}', "[][]T{{{%s}}}"]
    every = [f"A{name}" for name in names(chance)]
    unkeyed, body = some(chance, every), ""
    for name in every:
        fields = ["1", '"a: b"'] if name in unkeyed else chance.choice([["A: 1", "B: f(2)"], []])
        kind = chance.choice(["%s", "b.%s", "%s[int]", "b.%s[c.D]"]) % name
        decoy = chance.choice(["1", "[]%s{a, b}", "[]struct{ a int; want %s }{{1, b}}"]).replace("%s", kind)
        body += f"\t_ = {chance.choice(forms).replace('T', kind) % listed(chance, fields)}\n\t_ = {decoy}\n"
    code = saved(chance, f"package a\n\nfunc TestA(t *T) {{\n{body}}}\n")
    assert usage([FileVersions("a_test.go", b"", code)]).unkeyed == set(unkeyed)


@seeded(40)
def test_the_new_go_modules_that_a_change_imports(chance):
    every = [f"a.test/{name}" for name in names(chance)]
    old, indirect, imported = (some(chance, every) for _ in range(3))

    def manifest(modules):
        rows = "".join(f"\t{m} v1.0.0{' // indirect' * (m in indirect)}\n" for m in modules)
        return saved(chance, f"module a\n\nrequire (\n{rows})\n")

    paths = [m + chance.choice(["", "/sub"] if m in imported else ["-v2", "x/sub"]) for m in every]
    source = FileVersions("a.go", b"", "".join(f'import "{path}"\n' for path in paths).encode())
    evidence = Evidence([source], [], [], [], b"", [FileVersions("go.mod", manifest(old), manifest(every))])
    assert {need.name for need in go_interface._dependencies(evidence)} == {*imported} - {*old, *indirect}


@seeded(40)
def test_go_helpers_are_the_test_folders_that_no_shipped_code_imports(chance):
    helpers = ["testutil", "b/test_helpers", "internal/dbtest", "c/mocks", "e2e"]
    every = some(chance, [*helpers, "latest", "contest", "b/attest", "vendor/d/testutil"])
    shipped = some(chance, every)
    files = {f"{folder}/a.go": "package b\n" for folder in every} | {"go.mod": "module a.test/a\n"}
    for path, folders in (("a.go", shipped), ("a_test.go", every)):
        files[path] = saved(chance, "package a\n" + "".join(f'import "a.test/a/{f}"\n' for f in folders))
    found = go.helper_folders([f"{folder}/a.go" for folder in every], Modules(tree(files)))
    assert set(found) == {*every} & {*helpers} - {*shipped}


@seeded(40)
def test_a_workspaces_test_libraries_unless_the_fix_is_there(chance):
    helpers = ["test-utils", "a_testing", "a-test-support", "testkit"]
    every = some(chance, [*helpers, "latest", "attest", "a-macros"])
    files, shared = {"a/src/lib.rs": "", "a/tests/a.rs": "#[test] fn a() {}"}, ""
    manifest = '[package]\nname = "a"\n[dev-dependencies.test-case]\nversion = "1"\n'
    for name in every:
        table = chance.choice(["", "", "target.'cfg(unix)'."]) + "dev-dependencies"
        source = chance.choice([f'path = "../b/{name}"', f'path = "./../b/{name}/"', "workspace = true"])
        manifest += f"[{table}.{name}]\n{source}\n"
        shared += f'{name} = {{ path = "b/{name}" }}\n'
        files[f"b/{name}/Cargo.toml"] = f'[package]\nname = "{name}"\n'
    files["Cargo.toml"] = f'[workspace]\nmembers = ["a"]\n[workspace.dependencies]\n{shared}'
    fixed = some(chance, every)
    source = ["a/src/lib.rs", *(f"b/{name}/src/lib.rs" for name in fixed)]
    pull = subject(files | {"a/Cargo.toml": saved(chance, manifest)}, ["a/tests/a.rs"], source)
    wanted = sorted(f"b/{name}/**" for name in every if name in helpers and name not in fixed)
    assert rust._helper_packages(pull, ["a/Cargo.toml"]) == wanted


@seeded(80)
def test_the_conversions_streams_and_hashes_that_rust_tests_use(chance):
    uses = {
        "From": ["let b: A = 1.into();", "A::from(1);", "f()?;", "g(f()?);", "g(f()?, 1);"],
        "Error": ["a.source();", "let b: Box<dyn Error> = Box::new(a);"],
        "Read": ["a.read_exact(&mut b);", "a\n    .read(&mut b);", "BufReader::new(a);"],
        "Write": ['writeln!(a, "b");', "a.write_all(b);", "a.flush();", "BufWriter::new(a);"],
        "Serialize": ["json::to_string(&a);", "json::to_vec_pretty(&a);", "json::to_value(a);", "json!(a);"],
        "Deserialize": ["json::from_str::<A>(b);", "json::from_slice(b);", "A::deserialize(b);"],
        "Hash": ["HashSet::new().insert(a);", "a.hash(&mut b);"],
    }
    shared = {
        "json::to_writer(a, &a);": {"Write", "Serialize"},
        "json::from_reader::<_, A>(a);": {"Read", "Deserialize"},
        "io::copy(&mut a, &mut a);": {"Read", "Write"},
    }
    needed = shared | {line: {name} for name, lines in uses.items() for line in lines}
    chosen, old = chance.sample([*needed], 2), "pub struct A;\n"
    body = "\n".join([*chosen, *some(chance, ["let already = 1;", "// Why?", 'f("a?b");'])])
    test = FileVersions("tests/a.rs", b"", saved(chance, f"#[test]\nfn it() {{\nlet a = A;\n{body}\n}}\n"))
    new = old + "".join(f"impl {name} for A {{}}\n" for name in uses)
    source = FileVersions("src/lib.rs", old.encode(), saved(chance, new))
    found = ecosystems.load("rust").needs(Evidence([source], [test], ["tests/a.rs::it"], [], source.before))
    assert {need.name for need in found} == {f"{name} for A" for line in chosen for name in needed[line]}


@seeded(40)
def test_a_doc_test_in_an_impl_is_named_for_its_type(chance):
    name = f"A{chance.choice(names(chance))}"
    head = chance.choice(["impl", "impl<T: Fn() -> Vec<u8>>", "impl<'a, T>"])
    head += chance.choice([" ", " From<Vec<T>> for ", " fmt::Debug for &'a "])
    head += chance.choice(["", "b::"]) + name + chance.choice(["", "<T>", "<'a, Box<T>>"])
    head += chance.choice([" ", "\nwhere\n    T: Into<B>,\n"])
    [found] = examples(f"{head}{{\n    /// ```\n    /// a();\n    /// ```\n    fn b() {{}}\n}}\n")
    assert found.name == f"{name}::b"


@seeded(40)
def test_the_java_constructors_that_code_names(chance):
    name = f"A{chance.choice(names(chance))}"
    kind = chance.choice(["", "b.c."]) + name + chance.choice(["", "<B>", "<b.C, List<b.D>>"])
    code, count = chance.choice(
        [
            (f"class T {{ Object a = new {kind}(1, /* b, */ 2); }}", 2),
            (f"class T {{ Object a = {kind}::new; }}", -1),
            (f"class T extends {kind} {{}}", -1),
        ]
    )
    assert list(java.calls(java.parse(saved(chance, code)))) == [(name, count)]


@seeded(40)
def test_a_poms_level_is_not_that_of_a_comment_or_a_profile(chance):
    def level(number):
        tag = chance.choice(["maven.compiler.source", "maven.compiler.release", "release", "java.version"])
        return f"<{tag}>{chance.choice(['', '1.']) if number < 9 else ''}{number}</{tag}>"

    wanted = chance.choice([6, 8, 11, 17])
    decoys = [f"<!-- {level(21)}\n-->", f"<profiles>\n{level(21)}</profiles>", "<version>21</version>"]
    parts = [level(wanted), *some(chance, decoys)]
    assert submitted_poms._level("\n".join(chance.sample(parts, len(parts)))) == wanted


@seeded(30)
def test_a_maven_skeleton_has_the_paths_that_switch_profiles_on(chance):
    every, folder = names(chance), chance.choice(["", "a/"])
    named, paths = some(chance, every), {n: chance.choice([n, f"{n}/b/c.txt"]) for n in every}
    forms = ["<exists>%s</exists>", "<missing>\n  ${basedir}/%s\n</missing>"]
    forms.append("<exists>${project.basedir}/%s</exists>")
    pom = "".join(chance.choice(forms) % name for name in [*named, "absent"])
    files = {folder + path: "a" for path in [*paths.values(), "src/it/b/pom.xml", "pom.xml.bak"]}
    found = poms.skeleton(tree(files | {f"{folder}pom.xml": saved(chance, pom)}))
    assert set(found) == {folder + p for p in ["pom.xml", *(n + "/.keep" * (paths[n] != n) for n in named)]}


@seeded(30)
def test_a_toolchains_versions_among_its_other_packages(chance):
    go_, rust_, node, jdk = (chance.randint(8, 99) for _ in range(4))
    files = [f"go-1.{go_}.2", f"rust-1.{rust_}.0", f"nodejs-{node}.1.0", f"openjdk-{jdk}.0.1"]
    files += [f"{name}-1.{version(chance)}" for name in ("pango", "hugo", "rust-std-x86_64", "go-task")]
    packages = [{"file": f"linux-64/{name}-h0_0.conda"} for name in chance.sample(files, len(files))]
    assert (go_minor(packages), minor_of(packages)) == (go_, rust_)
    assert major_of([package["file"] for package in packages]) == node
    assert java_locking._variables(packages)["JAVA_VERSION"] == str(jdk)
