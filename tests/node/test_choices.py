"""Which tests a Node PR runs, and by which recipe, with no Node."""

import json

import pytest
from mergemine.bootstrap.attempt import Attempt
from mergemine.bootstrap.subject import Subject
from mergemine.ecosystems.node import Language, recipes
from mergemine.ecosystems.node.amendments import LOAD_ALL
from mergemine.history.change import Change, list_edits, split
from mergemine.history.git import Git, Tree
from mergemine.verifier.globs import Globs
from mergemine.verifier.results import Run
from support import Repo

NODE = Language()
FIX = {"src/a.js": "// fixed", "test/a.js": "it('new', f);"}


def package(test="mocha", scripts=None, **more):
    fields = {"scripts": {"test": test, **(scripts or {})}, "devDependencies": {"mocha": "10"}, **more}
    return {"package.json": json.dumps(fields)}


def subject(folder, start, files):
    repo = Repo(folder / "repo", {**package(), "src/a.js": "", "test/a.js": "it('old', f);", **start})
    base, merged = repo.git("rev-parse", "HEAD").decode().strip(), repo.squash(1, files)
    git = Git(repo.path / ".git")
    (edits,) = list_edits(git, [(base, merged)])
    globs = NODE.test_paths(edits, Tree(git, merged))
    parts = split(edits, Globs(globs), Globs(NODE.other))
    return Subject(git, Change(base, merged, "2025-01-15", "node", globs, *parts), None, {}, False, 1)


def amended(pull, log=""):
    failed = Run(statuses={"new": "failed"})
    return NODE.amend(pull, Attempt(NODE.recipe(pull), "tests", log, run=failed, changed={"new"}))


def test_a_set_up_file_is_no_part_of_the_fix(tmp_path):
    settings = "{ setupFiles: ['./setup-env.js', './src/jest-plugin.js'] }"
    files = dict.fromkeys(["setup-env.js", "tools/test-env.js", "src/jest-plugin.js", "src/setup.js"], "//")
    files |= {"jest.config.js": settings, **package("mocha -r ./tools/test-env")}
    pull = subject(tmp_path, {}, files)
    assert [edit.path for edit in pull.change.tests] == ["setup-env.js", "tools/test-env.js"]


@pytest.mark.parametrize(
    ("files", "run"),
    [
        ({"test/rules/b.js": "ruleTester.run('b', rule, {});"}, ["rules/b"]),
        ({"test/parts/shared.js": "module.exports = () => { it('b', f); };"}, ["parts/shared", "user"]),
        ({"test/cases/minus/in.json": "{}", **FIX}, ["a", "data"]),
        ({"test/cases/own.json": "{}", "test/a.js": "it('a', () => load('own'));"}, ["a"]),
    ],
)
def test_a_change_runs_the_tests_that_use_it(tmp_path, files, run):
    start = {
        "test/user.js": "describe('a', require('./parts/shared'));",
        "test/data.js": "each('./cases', (name) => it(name, f));",
        "test/parts/near.js": "it('near', f);",
    }
    found = set(recipes.targets(subject(tmp_path, start, files))) - {"test/parts/near.js"}
    assert sorted(found) == [f"test/{name}.js" for name in run]


def test_a_package_that_the_fix_stops_using_stays_installed(tmp_path):
    start = {"src/a.js": "require('used/part');", **package(dependencies={"used": "^1.2", "unused": "1"})}
    assert NODE.recipe(subject(tmp_path, start, FIX | package())).dependencies == ["used@^1.2"]


def test_output_that_a_pr_commits_is_built_anew_if_it_can_be(tmp_path):
    pull = subject(tmp_path, package(scripts={"build": "tsc"}), FIX | {"lib/a.js": "// fixed"})
    assert "build" in NODE.recipe(pull).install
    assert "" in [recipe.install for recipe in amended(pull)]


def test_pretest_is_the_build_when_there_is_no_other(tmp_path):
    pull = subject(tmp_path, package(scripts={"pretest": "node make-parser.js"}), FIX)
    assert "pretest" in amended(pull)[0].install


def test_compiled_tests_do_not_outlive_a_build(tmp_path):
    pull = subject(tmp_path, package("tsc && mocha build/test"), FIX)
    install = NODE.spec(pull, NODE.recipe(pull), None).install
    assert install.index("rm -rf /workspace/repo/build ") < install.index("tsc || true")


@pytest.mark.parametrize(
    ("start", "log", "arguments"),
    [
        (package("nyc --require esm mocha"), "", ["--require=esm"]),
        ({".nycrc": '{"require": ["ts-node/register"]}'}, "", ["--require=ts-node/register"]),
        (package("ts-mocha test/*.ts"), "", ["--require=ts-mocha"]),
        ({}, "ReferenceError: expect is not defined", [LOAD_ALL]),
    ],
)
def test_mocha_is_given_what_loads_before_its_tests(tmp_path, start, log, arguments):
    pull = subject(tmp_path, start, FIX)
    specs = [NODE.spec(pull, recipe, None) for recipe in amended(pull, log)]
    assert [*arguments, "./test"] in [spec.settings["arguments"] for spec in specs]


def test_the_bare_base_gets_no_option_for_a_file_that_it_lacks(tmp_path):
    files = {"test/new.js": "", **package("mocha -r ./test/new --file=test/new.js -r ./src/a test")}
    pull = subject(tmp_path, {}, FIX | files)
    assert NODE.spec(pull, NODE.recipe(pull), None).settings["base_arguments"] == ["-r", "./src/a", "test"]
