"""What is read from a Node repository before anything runs."""

import json

import pytest
from mergemine.ecosystems.node import lock_files, scripts, test_files, versions
from mergemine.ecosystems.node.runner_settings import steering_files
from mergemine.history.change import Edit
from mergemine.history.git import Git, Tree
from mergemine.sandbox.host import host_files
from mergemine.verifier.globs import Globs
from support import Repo


def tree_of(folder, files):
    return Tree(Git(Repo(folder / "repo", files).path / ".git"), "HEAD")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "nyc _mocha -R spec -u tdd -b --require ./a test/",
            ("mocha", ["-u", "tdd", "--require", "./a", "test/"], {}),
        ),
        ("pnpm lint && vitest run --typecheck --config v.ts src", ("vitest", ["--config=v.ts"], {})),
        ("TZ=EST yarn unit -- --maxWorkers 2 -c j.js", ("jest", ["-c", "j.js"], {"TZ": "EST"})),
        ("node --no-warnings node_modules/jest/bin/jest.js", ("jest", [], {"NODE_OPTIONS": "--no-warnings"})),
        ("c8 node --import tsx --test 'test/*.ts'", ("node", ["--import=tsx"], {})),
    ],
)
def test_test_scripts_give_the_runner_and_its_settings(script, expected):
    package = {"scripts": {"test": script, "unit": "jest -u", "lint": "npm run lint"}}
    assert scripts.commands(package)[0][:3] == expected


def test_shipped_code_is_no_test_whatever_its_name(tmp_path):
    tests = [
        "src/a.spec.ts",
        "src/test/b.js",
        "src/__mocks__/fs.js",
        "src/__snapshots__/a.spec.ts.snap",
        "test.js",
        "src/parse/fixtures/new.json",
        "src/testUtils.ts",
    ]
    source = [
        "src/main.js",
        "src/latest.js",
        "src/commands/test.js",
        "lib/spec/openapi.js",
        "src/testdata/index.js",
    ]
    code = "require('./testdata'); /a/.test('a')"
    tree = tree_of(tmp_path, dict.fromkeys(tests, "it('a', f)") | dict.fromkeys(source, code))
    found = Globs(test_files.test_paths([Edit(path, "", "", "", "") for path in tests + source], tree))
    assert [path for path in tests + source if path in found] == tests


def test_set_up_files_steer_a_run_and_aliased_source_does_not(tmp_path):
    settings = "{ ...require('./base'), setupFiles: ['./tools/env'], moduleNameMapper: { a: './src/a.js' } }"
    files = dict.fromkeys(["base.js", "tools/env.ts", "src/a.js", "boot.js", "other/tsconfig.json"], "")
    tree = tree_of(tmp_path, files | {"jest.config.js": settings})
    found = steering_files(tree, "", ["--require", "./boot"], ["test/a.js"])
    assert found == ["base.js", "boot.js", "jest.config.js", "tools/env.ts"]


@pytest.mark.parametrize(
    ("files", "major"),
    [
        ({"a": ""}, 18),
        ({".nvmrc": "v15.1\r\n"}, 16),
        ({"package.json": '\ufeff{"engines": {"node": ">=20"}}'}, 20),
    ],
)
def test_node_is_the_named_one_or_that_of_its_time(tmp_path, files, major):
    assert versions.for_project(tree_of(tmp_path, files), "", "2023-06-01", "jest") == major


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"node_modules/a/node_modules/@s/own": {"version": "1.2.3"}}, indent=1),
        "packages:\n  /@s/own/1.2.3_b@1.0.0:\n  /@s/own-more/2.0.0:\n",
        "packages:\n  '@s/own@1.2.3':\n",
        '"@s/own@^1.0.0", "@s/own@^1.2.0":\n  version "1.2.3"\n',
        '"@s/own@npm:^1.0.0":\n  version: 1.2.3\n\n"@s/own@workspace:.":\n  version: 0.0.0-use.local\n',
    ],
)
def test_own_releases_are_found_in_each_lock_format(text):
    assert lock_files.locked_versions(text, "@s/own") == {"1.2.3"}


def test_installs_get_the_hosts_registry_and_not_its_token(tmp_path, monkeypatch):
    (tmp_path / "npmrc").write_text(
        "registry=https://mirror.example/npm/\n//mirror.example/:_authToken=hush\n"
    )
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
    for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
        monkeypatch.delenv(name, raising=False)
    script = host_files("/job")["host.sh"].decode()
    assert "npm_config_registry=https://mirror.example/npm/" in script and "hush" not in script
