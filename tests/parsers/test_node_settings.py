"""Node's protocols, test scripts, strings and releases."""

import json
import shutil
import subprocess
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from mergemine.ecosystems.node import own_releases, scripts, skeleton
from mergemine.ecosystems.node.interface_syntax import Source
from mergemine.ecosystems.node.runner_settings import may_be_source
from parsers.seeded import names, seeded, some, subject, text, version


@seeded(100)
def test_a_patched_dependency_comes_from_where_its_original_does(chance):
    name, number = chance.choice(["a", "@a/b"]), version(chance)
    local = {spec: spec for spec in (f"^{number}", f"npm:@c/d@{number}", f"npm:d@{number}", "file:../c")}
    local |= {f"npm:{number}": number, f"npm:~{number}": f"~{number}", "portal:../c": "file:../c"}
    foreign = {spec: spec for spec in ("https://a.test/b.tgz", "git@a.test:b/c.git#v1", "b/c", "gist:0a")}
    original, for_npm = chance.choice([*(local | foreign).items()])
    patch = chance.choice(["./patches/a.patch", "~/.yarn/patches/a.patch::version=1", "builtin<compat/a>"])
    spec = f"patch:{name}@{quote(original, safe='/@^')}#{patch}"
    for wanted in (spec, original):
        assert skeleton.has_foreign_sources({".": {"resolutions": {name: wanted}}}) == (original in foreign)
    workspace = SimpleNamespace(pnpm_settings={}, members={".": {}})
    assert skeleton.for_npm({".": {"dependencies": {name: spec}}}, workspace)["."]["dependencies"] == {
        name: for_npm
    }


@seeded(150)
def test_a_runner_that_node_starts_gets_nodes_options_and_no_others(chance):
    runner = chance.choice(["jest", "mocha", "vitest"])
    options = some(chance, ["--experimental-vm-modules", "-r esm", "--import ./a.js", "--stack-size=9"])
    options += some(chance, ["--disable-warning ExperimentalWarning", "--unhandled-rejections strict"])
    wrapper = chance.choice(["", "node_modules/.bin/nyc --all", "./node_modules/.bin/istanbul cover"])
    program = chance.choice([f"./node_modules/.bin/{runner}", f"node_modules/{runner}/bin/{runner}.js"])
    env = dict(some(chance, [("TZ", "UTC"), ("OUTPUT", f"reports/{runner}")]))
    before = some(chance, ["rimraf coverage/jest", "eslint src test/mocha", "tsc -p test/vitest --noEmit"])
    start = " ".join([*map("=".join, env.items()), "node", *options, wrapper, program, "--strict"])
    found = scripts.commands({"scripts": {"test": " && ".join([*before, start])}})
    assert [command[:3] for command in found] == [
        (runner, ["--strict"], env | {"NODE_OPTIONS": " ".join(options)})
    ]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@seeded(2)
def test_escapes_mean_what_they_do_to_node(chance):
    escapes = [*(f"\\{sign}" for sign in "ntrbfv0'\"\\/`\n"), "\\x1b", "\\u00e9", "\\u{1F600}", "é", " "]
    bodies = ["".join(f"{text(chance, 'gh')}{e}" for e in chance.sample(escapes, 4)) for _ in range(40)]
    literals = [body.join([chance.choice("'\"`")] * 2) for body in bodies]
    code = f"console.log(JSON.stringify([{', '.join(literals)}]))"
    wanted = json.loads(subprocess.run(["node"], input=code.encode(), capture_output=True, check=True).stdout)
    assert Source("a.js", code.encode()).strings == wanted


@seeded(60)
def test_a_file_that_settings_load_is_source_beside_the_fix_unless_it_sets_tests_up(chance):
    folder, (name, *_) = chance.choice(["src", "lib/rules"]), names(chance)
    fix, ending = [f"{folder}/fixed.js"], chance.choice([".js", ".ts", ".mjs"])
    helper = chance.choice(["setupTests", "jest.setup", "testEnv", "fileMock", f"{name}.config"])
    assert may_be_source(f"{folder}/{name}{ending}", fix)
    assert not may_be_source(f"{folder}-tools/{name}{ending}", fix)
    assert not may_be_source(path := f"{folder}/{helper}{ending}", fix)
    assert may_be_source(path, [*fix, path])


@seeded(60)
def test_own_releases_are_withheld_if_later_than_the_base_or_holding_the_fix(chance):
    name, line = chance.choice(["a", "@a/b"]), f"return somethingLongEnoughToTell({text(chance, 'abc')});"
    base, *releases = dict.fromkeys(tuple(chance.choices([1, 2, 9, 10], k=3)) for _ in range(6))
    spelt = {each: ".".join(map(str, each)) for each in [base, *releases]}
    fixed = {f"{name}@{spelt[each]}" for each in some(chance, releases)}
    package = {"name": name, "version": spelt[base]}
    pull = subject({"package.json": json.dumps(package), "a.js": line}, source=["a.js"], before={"a.js": ""})
    pull.base_archive = b""
    pull.workshop.remembered = lambda _, make: make()

    def run(_, launch, **__):
        holds = any(f"{release} " in launch.script for release in fixed)
        return SimpleNamespace(exit_code=0, stopped="", log=b"", stdout=f"\t{line}\r\n".encode() * holds)

    pull.workshop.run = run
    locked = {f"node_modules/c{n}/node_modules/{name}": {"version": spelt[r]} for n, r in enumerate(releases)}
    lock = json.dumps({"packages": locked | {f"node_modules/{name}-b": {"version": "99.0.0"}}}, indent=1)
    workspace = SimpleNamespace(members={".": package}, path=lambda folder: folder)
    later = {f"{name}@{spelt[each]}" for each in releases if each > base}
    assert set(own_releases.withheld(pull, workspace, [], lock)) == later | fixed
