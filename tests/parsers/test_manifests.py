"""What repositories declare: dependencies, versions, lock files and test commands."""

import json
import shlex
import tomllib

import tomli_w
import yaml
from mergemine.ecosystems.go.flags import split_flags
from mergemine.ecosystems.go.manifests import Manifest
from mergemine.ecosystems.java import poms
from mergemine.ecosystems.java.inside import submitted_poms
from mergemine.ecosystems.node import lock_files, scripts
from mergemine.ecosystems.node import versions as node_versions
from mergemine.ecosystems.python import requirements
from mergemine.ecosystems.python import versions as python_versions
from mergemine.ecosystems.python.manifests import Manifests, read_ini
from mergemine.ecosystems.python.pytest_settings import pytest_settings
from mergemine.ecosystems.rust import versions as rust_versions
from mergemine.ecosystems.rust.workspace import Workspace
from mergemine.verifier.inside.cargo import manifests as cargo
from packaging.specifiers import SpecifierSet
from parsers.seeded import AWKWARD, damaged, names, saved, seeded, some, text, tree, version


@seeded(200)
def test_go_mod_in_any_layout(chance):
    required = {f"a.test/{name}": f"v{version(chance)}" for name in names(chance)}
    minor, quote = chance.randint(11, 30), chance.choice(["{}", '"{}"', "`{}`"]).format
    lines = [f"module {quote('a.test/own')}", f"go 1.{minor}{chance.choice(['', '.1', 'rc1'])}", "exclude ()"]
    entries = [f"{quote(module)}\t{release}" for module, release in required.items()]
    at = chance.randint(0, len(entries))
    lines += [chance.choice(["require (", "require("]), *entries[:at], ")"]
    lines += [f"require {entry}" for entry in entries[at:]]
    lines += ["replace (", 'a.test/x => "../my é"', "a.test/y v1.0.0 => a.test/z v1.0.0", ")"]
    content = "".join(line + chance.choice(["\n", "\n\n", f" //{text(chance)}\n"]) for line in lines)
    found = Manifest(tree({"go.mod": saved(chance, content)}).text("go.mod"))
    assert (found.module, found.requirements, found.least_minor) == ("a.test/own", required, minor)
    assert found.local_folders("a/b") == ["a/my é"]
    broken = Manifest(damaged(chance, content))
    assert broken.least_minor >= 0 and "" not in [*broken.requirements, *broken.local_folders(".")]


@seeded(200)
def test_go_flags_in_any_spelling(chance):
    values = {name: chance.choice([text(chance), "args", "-v"]) for name in ("tags", "ldflags", "run")}
    own = ["-golden", chance.choice(["args", "run", "a=b"])]
    groups = [own, [chance.choice(["-race", "--race=true"])]]
    for name, value in values.items():
        flag = chance.choice(["-", "--", *["-test."] * (name == "run")]) + name
        groups.append(chance.choice([[flag, value], [f"{flag}={value}"]]))
    chance.shuffle(groups)
    flags = split_flags([*(word for group in groups for word in group), "-args", "-tags"])
    assert sorted(flags.build) == ["-race=true", f"-tags={values['tags']}"]
    assert flags.link == [values["ldflags"]]
    assert sorted(flags.test) == sorted([*own, f"-test.run={values['run']}", "-tags"])


@seeded(200)
def test_cargo_toml_comes_back_from_our_writer(chance):
    def table(depth):
        return {text(chance): value(depth) for _ in range(chance.randint(0, 3))}

    def value(depth):
        plain = [text(chance, AWKWARD + "\n\t\0\x7f🦀"), chance.randint(-9, 9), chance.random(), True]
        return chance.choice([*plain, *([table(depth - 1), [value(depth - 1)]] if depth else [])])

    manifest = table(2)
    assert tomllib.loads(cargo.dump(manifest)) == manifest
    content = saved(chance, tomli_w.dumps(manifest))
    assert cargo.load(content) == manifest
    assert isinstance(cargo.load(damaged(chance, content)), dict)


def pom(chance, libraries, own):
    def element(name, content):
        return f"{chance.choice(['', '<!-- é -->', chr(10)])}<{name}>{content}</{name}>"

    def library(name, release, scope):
        parts = {"groupId": "g", "artifactId": name, "version": release, "scope": scope}
        return element("dependency", "".join(element(*part) for part in parts.items()))

    body = element("artifactId", "own") + element("version", own) + element("name", text(chance, "aé "))
    body += element("dependencies", "".join(library(name, *about) for name, about in libraries.items()))
    return saved(chance, f'<?xml version="1.0"?>\n<project xmlns="urn:pom">{body}</project>\n')


@seeded(60)
def test_a_pom_is_its_dependencies_whatever_its_prose(chance):
    libraries = {name: (version(chance), chance.choice(["compile", "test"])) for name in names(chance)}
    other = libraries | {chance.choice(list(libraries)): ("99", "compile")}
    one, same, changed = (pom(chance, each, version(chance)) for each in (libraries, libraries, other))
    assert (
        poms.essence({"pom.xml": one})
        == poms.essence({"pom.xml": same})
        != poms.essence({"pom.xml": changed})
    )
    main = {f"g:{name}": release for name, (release, scope) in libraries.items() if scope == "compile"}
    assert submitted_poms._main_libraries(one.decode("latin-1")) == main
    poms.essence({"pom.xml": damaged(chance, one)})
    submitted_poms._main_libraries(damaged(chance, one).decode("latin-1"))


def packages(chance):
    """Each one's version and needs, the project's own needs, and all that those lead to."""
    named = [chance.choice(["", "@s/"]) + name for name in names(chance, 8)]
    graph = {name: (version(chance), some(chance, some(chance, named))) for name in named}
    reached = list(roots := some(chance, named))
    for name in reached:
        reached += [need for need in graph[name][1] if need not in reached]
    return graph, roots, reached


def tarball(name, release):
    return f"https://mirror.test/npm/{name}/-/{name.rpartition('/')[2]}-{release}.tgz"


@seeded(60)
def test_node_locks_keep_what_is_needed_and_no_registry(chance):
    graph, roots, reached = packages(chance)

    def pins(needs):
        return {"dependencies": {name: graph[name][0] for name in needs}}

    npm = {
        f"node_modules/{name}": {"version": release, "resolved": tarball(name, release), **pins(needs)}
        for name, (release, needs) in graph.items()
    }
    key = chance.choice(["{}@{}", "/{}@{}", "/{}/{}"]).format
    pnpm = {
        key(name, release): {"resolution": {"tarball": tarball(name, release)}, **pins(needs)}
        for name, (release, needs) in graph.items()
    }
    yarn = "".join(
        f'"{name}@^1", "{name}@*":\n  version "{release}"\n  resolved "{tarball(name, release)}"\n\n'
        for name, (release, _) in graph.items()
        if name in reached
    )
    for lock in (
        lock_files.npm_lock({"packages": npm}, {".": pins(roots)}),
        lock_files.pnpm_lock({"importers": {".": pins(roots)}, "packages": pnpm}, set()),
        lock_files.yarn_lock(yarn),
    ):
        assert "mirror.test" not in lock and (lock.startswith('"') or not lock or yaml.safe_load(lock))
        read = tree({"lock": saved(chance, lock)}).text("lock")
        for name, (release, _) in graph.items():
            assert lock_files.locked_versions(read, name) == ({release} if name in reached else set())


@seeded(200)
def test_a_test_script_through_any_wrapping(chance):
    runner, path = chance.choice(["jest", "vitest", "mocha"]), "a" + text(chance, "ab é/'#;&")
    value = text(chance, "ab é=")
    options = [["--coverage"], ["--reporter", "dot"], ["--reporter=dot"], ["--watch"]]
    arguments = [word for option in some(chance, options) for word in option] + [f"--config={path}"]
    program = chance.choice(["{}", "npx {}", "nyc {}", "./node_modules/.bin/{}"]).format(runner)
    line = f"{chance.choice(['', 'cross-env '])}A={shlex.quote(value)} {program} {shlex.join(arguments)}"
    line += chance.choice(["", " && echo done", "|tee log", " > log", " 2>&1", " 2> /dev/null"])
    caller = chance.choice([line, "npm run unit", "eslint . && yarn unit", "run-s lint un*"])
    found = scripts.commands({"scripts": {"test": caller, "unit": line, "lint": "eslint ."}})
    assert found == [scripts.Command(runner, [f"--config={path}"], {"A": value}, [], [])]
    scripts.commands({"scripts": {"test": damaged(chance, caller), "unit": damaged(chance, line)}})


@seeded(100)
def test_a_pinned_toolchain_in_any_file(chance):
    major, minor = chance.randrange(12, 24, 2), chance.randint(70, 90)
    release = f"{major}{chance.choice(['', '.1', '.11.0'])}"
    node = {
        ".nvmrc": f"v{release}\n",
        ".node-version": f"{release}\n",
        ".tool-versions": f"python 3.9\nnodejs {release} # é\n",
        "package.json": json.dumps({"volta": {"node": release}}, indent=1),
    }
    rust = {
        "rust-toolchain": f"1.{minor}.0\n",
        "rust-toolchain.toml": f'[toolchain]\n# channel = "1.99"\nchannel = "1.{minor}"\n',
    }
    files = dict(chance.choice(list(each.items())) for each in (node, rust))
    files["Cargo.toml"] = '[package]\nname = "a"\n'

    def read(change):
        found = tree({name: change(chance, content) for name, content in files.items()})
        day = "2025-06-01"
        return node_versions.for_project(found, "", day, "jest"), rust_versions.wanted(
            Workspace(found, ""), day
        )

    assert read(saved) == (major, f"rust=1.{minor}")
    read(damaged)


@seeded(100)
def test_python_requirements_wherever_they_are_declared(chance):
    wanted = [f"{name}{chance.choice(['', '[x]'])}>={version(chance)}" for name in names(chance)]
    indented = "".join(f"\n    {line}" for line in wanted)
    ends = ["\n", "\n\n", " # é\n", " \\\n    --hash=sha256:00\n", "\n# see C:\\\n", "\n--no-binary :all:\n"]
    poetry = {
        (parsed := requirements.parse(line)).name: {
            "version": str(parsed.specifier),
            "extras": [*parsed.extras],
        }
        for line in wanted
    }
    files = chance.choice(
        [
            {
                "requirements.txt": "-r my é/a.txt\n",
                "my é/a.txt": "".join(r + chance.choice(ends) for r in wanted),
            },
            {"setup.cfg": f"[options]\ninstall_requires ={indented}\n"},
            {"tox.ini": f"[base]\ndeps ={indented}\n[testenv]\ndeps =\n  {{[base]deps}}\n  docs: sphinx\n"},
            {"pyproject.toml": tomli_w.dumps({"project": {"dependencies": wanted}})},
            {"pyproject.toml": tomli_w.dumps({"tool": {"poetry": {"dependencies": poetry}}})},
            {"Pipfile": tomli_w.dumps({"packages": poetry})},
        ]
    )

    def read(change):
        found = Manifests(tree({name: change(chance, content) for name, content in files.items()}), "")
        return found.expand([*found.runtime, *(line for group in found.groups.values() for line in group)])

    assert read(saved) == wanted
    read(damaged)


@seeded(100)
def test_python_locks_and_pytests_settings(chance):
    pins = {name: version(chance) for name in names(chance)}
    lock = "".join(
        f'[[package]]\nname = "{name}"\nversion = "{release}"\n\n' for name, release in pins.items()
    )
    found = requirements.locked_versions(tree({"uv.lock": saved(chance, lock)}), "")
    assert found == sorted(map("==".join, pins.items()))

    options = {name: "\n".join(f"{line}%:é" for line in names(chance, 3)) for name in pins}
    name, title = chance.choice([("tox.ini", "pytest"), ("setup.cfg", "tool:pytest")])
    lines = (f"# why\n{key} = {value}".replace("é\n", "é\n  ") for key, value in options.items())
    content = saved(chance, "\n".join(["[other]", "a = b", f"[{title}]", *lines, ""]))
    assert dict(read_ini(pytest_settings(tree({name: content}), ["tests/a.py"]).text)["pytest"]) == options


@seeded(200)
def test_poetrys_ranges_admit_what_poetry_does(chance):
    floor = [chance.randint(0, 2) for _ in range(chance.randint(1, 3))]
    operator = chance.choice("^~")
    fixed = (
        min(2, len(floor)) if operator == "~" else next((n + 1 for n, v in enumerate(floor) if v), len(floor))
    )
    written = operator + chance.choice(["", " "]) + ".".join(map(str, floor))
    specifier = SpecifierSet(requirements.poetry_range(written))
    for _ in range(10):
        other = [chance.randint(0, 3) for _ in range(3)]
        assert (".".join(map(str, other)) in specifier) == (other >= floor and other[:fixed] == floor[:fixed])
    requirements.poetry_range(damaged(chance, f"{written} || >=1.2.*, <4"))


@seeded(60)
def test_the_pythons_that_a_project_admits_or_mentions(chance):
    low, patch = chance.randint(6, 14), chance.randint(0, 20)
    high = low + chance.randint(0, 3)
    assert python_versions.supported(f">= 3.{low}.{patch}, <3.{high + 1}") == list(range(low, high + 1))
    one = chance.choice(["==3.{}.{}", "~=3.{}.{}", "==3.{}.*", ">=3.{0}.{1},<3.{0}.30"]).format(low, patch)
    assert python_versions.supported(one) == [low]
    assert python_versions.supported(damaged(chance, one))
    spelled = (chance.choice(["3.{}", "py3{}", "(3, {})"]).format(minor) for minor in (low, high))
    assert python_versions.mentioned(" 13.2 1.3.4 ".join(spelled)) == sorted({low, high})
