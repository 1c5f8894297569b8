"""Where a Node project's packages come from, and which of its files are tests."""

import json
from types import SimpleNamespace

import yaml
from mergemine.ecosystems.node import interface, lock_files, locking, skeleton, test_files
from mergemine.ecosystems.node.manifests import SECTIONS, Workspace
from mergemine.task.evidence import FileVersions
from mergemine.verifier.globs import Globs
from mergemine.verifier.launch import Outcome
from parsers.seeded import names, saved, seeded, some, subject, tree, version

PACKAGES = ["a", "@a/b", "simple-git", "@changesets/git", "passport-github", "@actions/github"]
FOREIGN = ["github:a/b#c", "git+ssh://git@a.test/b.git", "git@a.test:a/b.git", "https://a.test/b.tgz"]


def tarball(name, number):
    return f"https://a.test/npm/{name}/-/{name.split('/')[-1]}-{number}.tgz"


@seeded(80)
def test_a_lock_is_foreign_by_its_sources_and_not_by_its_packages_names(chance):
    every, number = chance.sample(PACKAGES, 3), version(chance)
    foreign = {every[0]: chance.choice(FOREIGN)} if chance.random() < 0.4 else {}
    sources = {name: foreign.get(name, tarball(name, number)) for name in every}
    root, noise = {"dependencies": dict.fromkeys(every, number)}, {"deprecated": "See https://a.test"}
    npm = {f"node_modules/{name}": {"resolved": url, **noise} for name, url in sources.items()}
    pnpm = {f"{name}@{number}": {"resolution": {"tarball": url}, **noise} for name, url in sources.items()}
    yarn = "".join(f'"{name}@^{number}":\n  resolved "{url}#0a"\n' for name, url in sources.items())
    berry = {f"{name}@{foreign.get(name, f'npm:{number}')}": root for name in every}
    for text in (
        lock_files.npm_lock({"packages": npm}, {".": root}),
        lock_files.pnpm_lock({"importers": {".": root}, "packages": pnpm}, set()),
        lock_files.yarn_lock(yarn),
        lock_files.yarn_lock(yaml.safe_dump(berry)),
    ):
        assert bool(locking._FOREIGN.search(text)) == bool(foreign), text


@seeded(120)
def test_a_foreign_source_is_found_wherever_a_manifest_names_it(chance):
    usual = [f"^{version(chance)}", ">=1 <2 || 3", "latest", "npm:@a/b@1", "file:../a", "workspace:*"]
    is_foreign = chance.random() < 0.5
    place = chance.choice([*SECTIONS, "peerDependencies", "resolutions", "overrides"])
    wanted = {name: chance.choice(usual) for name in PACKAGES}
    wanted |= {"c": chance.choice([*FOREIGN, "a/b", "gist:0a1b"])} if is_foreign else {}
    if place == "overrides":
        wanted = chance.choice([wanted, {"@a/d": wanted}]) | {"@a/e": "$@a/e"}
    package = {"name": "@a/c", "workspaces": ["packages/*"], place: wanted}
    assert skeleton.has_foreign_sources({".": {}, "a": package}) == is_foreign


@seeded(30)
def test_npm_resolves_from_an_old_lock_that_has_lost_only_its_registry(chance):
    given, wanted = {}, {}
    for name in chance.sample(PACKAGES, 4):
        source = chance.choice([tarball(name, version(chance))] * 4 + FOREIGN)
        fields = [("version", "1.0.0"), ("resolved", source), *some(chance, [("integrity", "sha1-a/b=")])]
        given[name] = dict(chance.sample(fields, len(fields)))
        wanted[name] = {key: value for key, value in fields if key != "resolved" or source in FOREIGN}
    old = saved(chance, json.dumps({"dependencies": given}, indent=2))
    files = {"package.json": "{}", "package-lock.json": old, "test/a.test.js": "it(`a`, f)"}
    pull, launches = subject(files, ["test/a.test.js"]), []
    pull.workshop.remembered = lambda _, make: make()
    pull.workshop.run = lambda _, launch, **__: (
        launches.append(launch) or Outcome(exit_code=0, stdout=b"{}", log=b"")
    )
    locking._resolve(pull, [], [], {".": {}})
    assert json.loads(launches[0].files["manifests/package-lock.json"])["dependencies"] == wanted


@seeded(40)
def test_other_managers_protocols_are_put_in_npms_terms(chance):
    usual, other = version(chance), version(chance)
    meant = {"catalog:": usual, "catalog:default": usual, "catalog:old": other, "workspace:^": "*"}
    meant |= {"link:../b": "file:../b", "portal:b": "file:b"}
    meant |= {spec: spec for spec in (f"~{usual}", "npm:@a/b@1", *FOREIGN)}
    every = names(chance)
    settings = {"catalog": dict.fromkeys(every, usual), "catalogs": {"old": dict.fromkeys(every, other)}}
    files = {"pnpm-workspace.yaml": saved(chance, yaml.safe_dump({"packages": ["p/*"], **settings}))}
    sections = some(chance, [*SECTIONS, "peerDependencies"])
    package = {key: {name: chance.choice([*meant]) for name in every} for key in sections}
    space = Workspace(tree(files | {"package.json": "{}", "p/a/package.json": '{"name": "a"}'}), "")
    assert skeleton.for_npm({".": {}, "p/a": package}, space) == {
        ".": {"workspaces": ["p/a"]},
        "p/a": {key: {name: meant[spec] for name, spec in package[key].items()} for key in sections},
    }


@seeded(40)
def test_a_lock_is_installed_by_a_manager_that_writes_its_format(chance):
    name, head, manager, major = chance.choice(
        [
            ("pnpm-lock.yaml", "lockfileVersion: 5.3", "pnpm", 6),
            ("pnpm-lock.yaml", "lockfileVersion: 5.4", "pnpm", 7),
            ("pnpm-lock.yaml", "lockfileVersion: '6.0'", "pnpm", 8),
            ("pnpm-lock.yaml", 'lockfileVersion: "9.0"', "pnpm", 9),
            ("yarn.lock", "# yarn lockfile v1", "yarn", 1),
            ("yarn.lock", "__metadata:\n  version: 6\n  cacheKey: 8", "@yarnpkg/cli-dist", 3),
            ("yarn.lock", "# 1\n\n__metadata:\n  version: 8", "@yarnpkg/cli-dist", 4),
        ]
    )
    pinned = f"{major}.{chance.randint(20, 30)}.0" if major > 1 and chance.random() < 0.5 else ""
    named = f"{name[:4]}@{pinned}{chance.choice(['', '+sha512.0a'])}"
    files = {"package.json": json.dumps({"packageManager": named} if pinned else {})}
    files[name] = saved(chance, f"{head}\n\na:\n  version: {version(chance)}\n")
    [found] = lock_files.manager_of(Workspace(tree(files), ""))
    assert found.startswith(f"{manager}@{pinned or f'{major}.'}")


@seeded(60)
def test_an_import_leads_to_its_file_with_or_without_an_ending(chance):
    name = chance.choice(names(chance))
    imported, ending = chance.choice([name, f"{name}x", f"x{name}"]), chance.choice(["", "/index"])
    path = f"src/{name}{ending}{chance.choice(test_files.CODE)}"
    written = chance.choice(["../src/", "./../src/", "@/"]) + imported + chance.choice(["", f"{ending}.js"])
    test = SimpleNamespace(imports=["node:fs", written])
    assert interface._imports(FileVersions("test/a.js", b"", b""), test, path) == (imported == name)


@seeded(40)
def test_a_node_file_that_is_only_called_test_is_source(chance):
    folder, has_tests = f"src/{chance.choice(names(chance))}", chance.random() < 0.5
    path = f"{folder}/{chance.choice(['test.ts', 'run-test.js', 'test/a.js', 'spec/b/a.mjs'])}"
    code = chance.choice(["it('a', () => {})", "test(`a`, f)"] if has_tests else ["/a/.test(b)", "split(a)"])
    pull = subject({path: saved(chance, f"// Why.\n{code}\n")}, [path])
    assert (path in Globs(test_files.test_paths(pull.change.tests, pull.merged))) == has_tests
