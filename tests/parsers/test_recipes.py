"""What recipes take from a project's code, and from the log of an attempt that failed."""

import json

from mergemine import ecosystems
from mergemine.bootstrap.attempt import Attempt
from mergemine.bootstrap.recipe import Recipe
from mergemine.ecosystems.rust.dev_dependencies import ALL_DEV, unused
from mergemine.verifier.results import Run
from parsers.seeded import listed, names, saved, seeded, some, subject, text

CARGO = '[package]\nname = "a"\nversion = "1.0.0"\nedition = "2021"\n'


def log(chance, messages):
    """The messages in any order, among other output."""
    noise = ["", "  Compiling cc v1.0.0", "warning: unused import", "collected 3 items", text(chance)]
    lines = [*messages, *some(chance, noise)]
    chance.shuffle(lines)
    return chance.choice(["\n", "\r\n", "\n\n"]).join(lines) + chance.choice(["", "\n"])


def amended(chance, pull, recipe, signs, stage="tests"):
    """What the amendments add for a log of some of the messages in `signs`, and what those call for."""
    messages, run = some(chance, signs), Run(broken={"a"})
    found = ecosystems.load(recipe.language).amend(
        pull, Attempt(recipe, stage, log(chance, messages), run=run)
    )
    added = {word for each in found for word in [*each.tools, *each.dependencies, *each.env, *each.toolchain]}
    return added & {*signs.values()}, {signs[message] for message in messages}


@seeded(150)
def test_python_logs(chance):
    pull = subject({"pyproject.toml": '[project]\nname = "a"\n'}, source=["a.py"])
    compiler = chance.choice(["gcc", "cc", "g++", "c++"])
    missing = [
        f"error: command '{compiler}' failed: No such file or directory",
        f"/bin/sh: 1: {compiler}: not found",
        f"error: [Errno 2] No such file or directory: '{compiler}'",
    ]
    workers = chance.choice(["-n auto", "-nauto", "-nlogical", f"-n{chance.randint(1, 16)}", "-n=2"])
    signs = {
        "E   ModuleNotFoundError: No module named 'yaml.loader'": "pyyaml",
        "SKIPPED [1] a.py:3: could not import 'numpy': No module named 'b'": "numpy",
        chance.choice(missing): "gcc=12",
        "pytest: error: unrecognized arguments: --cov=a --cov-report=xml --no-cov-on-fail": "pytest-cov",
        f"pytest: error: unrecognized arguments: {workers}": "pytest-xdist",
        "PytestConfigWarning: Unknown config option: timeout": "pytest-timeout",
        "E       fixture 'mocker' not found": "pytest-mock",
        "'asyncio' not found in `markers` configuration option": "pytest-asyncio",
    }
    found, wanted = amended(chance, pull, Recipe("python", toolchain=["python=3.11"]), signs)
    assert found == wanted


@seeded(40)
def test_only_the_pins_that_a_resolver_names_are_loosened(chance):
    every = [f"lib-{name}" for name in names(chance)]
    named = some(chance, every) or every
    forms = [
        "Because there is no version of %s==1.0 and",
        "  Failed to build `%s==1.0`",
        "you require %s>=1,",
        "No matching distribution found for %s.",
    ]
    said = log(chance, [chance.choice(forms) % chance.choice([n, n.replace("-", "_")]) for n in named])
    recipe = Recipe("python", toolchain=["python=3.11"], dependencies=[f"{name}==1.0" for name in every])
    found = ecosystems.load("python").amend(subject({}, source=["a.py"]), Attempt(recipe, "resolve", said))
    assert found[0].dependencies == [name if name in named else f"{name}==1.0" for name in every]


@seeded(60)
def test_node_logs(chance):
    tool = chance.choice(["prettier", "@eslint/js", "eslint-plugin-a.b"])
    name = tool + chance.choice(["", "/lib/a.js"])
    package = json.dumps({"devDependencies": {tool: "1", "jest": "29"}})
    pull = subject({"package.json": package, "test/a.test.js": ""}, ["test/a.test.js"])
    missing = [
        f"Cannot find module '{name}' from 'test/a.test.js'",
        f"Error [ERR_MODULE_NOT_FOUND]: Cannot find package '{tool}' imported from /a.js",
        f'Error: Failed to resolve import "{name}" from "a.js". Does the file exist?',
        f"Error: Failed to load url {name} (resolved id: {name}) in /a.js.",
    ]
    signs = {
        chance.choice(missing): tool,
        "Error: Could not locate the bindings file. Tried:": "gcc=12",
        "Error: Cannot find module './build/Release/a.node'": "gcc=12",
        "SyntaxError: Unexpected token '??='": "nodejs=22",
        "Error: Cannot find module 'node:sqlite'": "nodejs=22",
    }
    found, wanted = amended(chance, pull, Recipe("node", toolchain=["nodejs=20"], runner="jest"), signs)
    assert found == wanted


@seeded(60)
def test_rust_logs(chance):
    pull = subject({"Cargo.toml": CARGO, "src/lib.rs": "", "tests/a.rs": "#[test] fn a() {}"}, ["tests/a.rs"])
    signs = {
        "error: failed to run custom build command for `openssl-sys v0.9.1`": "openssl",
        "  = note: /usr/bin/ld: cannot find -lz: No such file or directory": "zlib",
        "  = note: /usr/bin/ld: cannot find -lpq": "libpq",
        "  is `cmake` not installed?": "cmake",
        '  called `Result::unwrap()` on an `Err` value: "Unable to find libclang: "': "libclang",
        "error[E0554]: `#![feature]` may not be used on the stable release channel": "RUSTC_BOOTSTRAP",
        "error[E0658]: use of unstable library feature 'a'\n --> src/lib.rs:1:1": "rust>=1.70,<1.89",
        "error[E0463]: can't find crate for `b`": ALL_DEV,
        "\nerror[E0432]: unresolved import `b`\n  |\n1 | use b;\n  | ^ no external crate `b`": ALL_DEV,
    }
    found, wanted = amended(chance, pull, Recipe("rust", toolchain=["rust>=1.70,<1.80"]), signs)
    assert found == wanted


@seeded(30)
def test_go_and_java_logs(chance):
    pull = subject({"go.mod": "module a\n", "a_test.go": "package a\n"}, ["a_test.go"])
    signs = ["package a: build constraints exclude all Go files in /a", "go: -race requires cgo"]
    found, wanted = amended(chance, pull, Recipe("go"), dict.fromkeys(signs, "gcc=12"))
    assert found == wanted
    signs = [
        "error: release version 21 not supported",
        "java.lang.IllegalArgumentException: Unsupported class file major version 65",
        "A.java:3: error: package javax.xml.bind does not exist",
    ]
    pull, recipe = subject({"pom.xml": ""}, ["src/test/A.java"]), Recipe("java", toolchain=["openjdk=17"])
    found, wanted = amended(chance, pull, recipe, dict.fromkeys(signs, "openjdk=11"))
    assert found == wanted


@seeded(60)
def test_go_build_tags(chance):
    tags = some(chance, names(chance))
    terms = [*tags, *some(chance, ["linux", "!windows", "!purego", "go1.18"])] or ["unix"]
    chance.shuffle(terms)
    line = chance.choice([f"//go:build ({' && '.join(terms)}) || arm64", f"// +build {','.join(terms)}"])
    code = chance.choice(["", "// Copyright.\n\n"]) + f"{line}\n\npackage a\n\n// We build no more.\n"
    pull = subject({"go.mod": "module a\n", "a_test.go": saved(chance, code)}, ["a_test.go"])
    found = ecosystems.load("go").amend(pull, Attempt(Recipe("go"), "project", ""))
    assert [each.test_args for each in found] == [[f"-tags={','.join(sorted(tags))}"]] * bool(tags)


@seeded(80)
def test_the_jdk_that_a_project_names_or_needs(chance):
    jdk = chance.choice([8, 11, 21])
    old_style, end = "1.8" if jdk == 8 else jdk, chance.choice(["\n", " \n", " # Why.\n"])
    path, content = chance.choice(
        [
            (".java-version", f"{old_style}\n"),
            (".sdkmanrc", f"# Why.\njava={jdk}.0.17-tem\n"),
            (".tool-versions", f"nodejs 17.0.0\njava temurin-{jdk}.0.2{end}"),
            (".travis.yml", f"language: java\njdk:\n  - openjdk{jdk}{end}"),
            (".github/workflows/a.yml", f"with:\n  java-version: '{old_style}'{end}  node: 17\n"),
            (
                ".github/workflows/a.yml",
                f"matrix:\n  java:{end}    - 25{end}    - {jdk}{end}  node:\n    - 17\n",
            ),
            ("pom.xml", "<!-- <release>25</release> -->\n<release>\n  21\n</release>\n"),
        ]
    )
    pull = subject({"pom.xml": "", path: saved(chance, content)}, ["src/test/A.java"])
    assert ecosystems.load("java").recipe(pull).toolchain[0] == f"openjdk={21 if path == 'pom.xml' else jdk}"


@seeded(60)
def test_the_extras_that_python_tests_import(chance):
    every = names(chance)
    used = some(chance, every)
    forms = ["import %s", "from  %s.a import (\n  b,\n)", "try:\n\timport %s as a", "import os.path as p, %s"]
    forms.append("a = pytest.importorskip(\n  '%s')")
    code = "".join(
        (chance.choice(forms) if name in used else "# import os, %s") % name + "\n" for name in every
    )
    project = f'[project]\nname = "a"\n[project.optional-dependencies]\nmore = {json.dumps(every)}\n'
    pull = subject({"pyproject.toml": project, "tests/a.py": saved(chance, code)}, ["tests/a.py"], ["a.py"])
    assert ecosystems.load("python").recipe(pull).dependencies == sorted(used)


@seeded(60)
def test_the_runner_and_tools_that_node_tests_import(chance):
    every = [chance.choice(["eslint-", "@eslint/"]) + name for name in names(chance)]
    used, (module, runner) = some(chance, every), chance.choice([("vitest",) * 2, ("node:test", "node")])
    forms = [
        "import a from '%s'",
        'import {\n  a,\n} from "%s/b.js";',
        "require( '%s' )",
        "await import(\n'%s')",
    ]
    code = "".join(chance.choice(forms) % name + "\n" for name in [*used, module])
    code += "".join(f"import a from './{name}'\n" for name in every)
    package = json.dumps({"devDependencies": dict.fromkeys([*every, "jest", "vitest"], "1")})
    pull = subject({"package.json": package, "test/a.test.js": saved(chance, code)}, ["test/a.test.js"])
    recipe = ecosystems.load("node").recipe(pull)
    assert (recipe.runner, recipe.dependencies) == (runner, sorted(used))


@seeded(60)
def test_the_features_and_crates_that_rust_tests_use(chance):
    every = names(chance)
    features, crates = some(chance, every), some(chance, every)
    terms = [f'feature = "f{n}"' if n in features else f'not(feature = "f{n}")' for n in every]
    forms = ["use %s::a;", "extern  crate %s;", "use ::%s::{a, b};", "fn b() { %s ::a!(); }"]
    decoys = ["// use %s::a;", 'const A: &str = "%s::a";', "use a::%s::b;"]
    code = "".join(chance.choice(forms if n in crates else decoys) % f"c_{n}" + "\n" for n in every)
    code += f"#[cfg(all({listed(chance, terms)}))]\n#[test]\nfn a() {{}}\n"
    manifest = CARGO + "[features]\n" + "".join(f"f{name} = []\n" for name in every)
    manifest += "[dev-dependencies]\n" + "".join(f'c-{name} = "1"\n' for name in every)
    files = {"Cargo.toml": manifest, "src/lib.rs": "", "tests/a.rs": saved(chance, code)}
    pull = subject(files, ["tests/a.rs"], before={"tests/a.rs": ""})
    recipe = ecosystems.load("rust").recipe(pull)
    assert recipe.test_args == ["--features=" + ",".join(sorted(f"f{n}" for n in features))] * bool(features)
    found = unused(pull, recipe, "Cargo.toml")
    assert found == sorted(f"c-{name}" for name in every if name not in crates)
