"""Node, from generated repositories to tasks and their rewards, with each real runner."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from mergemine.ecosystems.node.amendments import LOAD_ALL
from mergemine.errors import Rejection
from mergemine.files import read_folder
from mergemine.oracle.observe import observe
from mergemine.sandbox import choose
from mergemine.task.evidence import Evidence, FileVersions
from mergemine.verifier import score
from mergemine.verifier.launch import Launch
from mergemine.verifier.run import run_tests
from mergemine.verifier.spec import Hidden, Spec
from node import submissions
from node.projects import ODD_TITLE, OTHER_FIX, PROJECTS, SNAPSHOTS, Berry
from support import Repo, for_harbor, harbor_run, mine
from support.leaks import check_no_leak

pytestmark = pytest.mark.slow
each_runner = pytest.mark.parametrize("runner", [project.runner for project in PROJECTS])


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    return {project.runner: project(folder / project.runner) for project in PROJECTS}


@pytest.fixture(scope="module")
def tasks(projects):
    repos = [project.repo for project in projects.values()]
    mined = mine(repos[0].path.parent / "run", repos, **for_harbor())
    assert not mined.manifest["rejected"]
    return {
        t["id"].removeprefix("local__"): mined.folder / "results" / t["path"] for t in mined.manifest["tasks"]
    }


def launcher(task):
    return choose("local").open(read_folder(task / "environment"))


def lists(task):
    return [json.loads((task / f"tests/{name}.json").read_text()) for name in ("f2p", "p2p")]


def paid(project, tasks, files):
    task = tasks[f"{project.runner}-1"]
    return score.grade(task / "tests", project.repo.patch(project.base, files), launcher(task))[0]


def with_tests(task, files, **changes):
    hidden = [Hidden(path, "100644", text.encode()) for path, text in files.items()]
    return replace(Spec.load(task / "tests"), hidden=hidden, targets=list(files), **changes)


@each_runner
def test_lists_hold_whole_titles_and_no_skips(projects, tasks, runner):
    f2p = ["outer > inner > negative", *["snap"] * (runner in SNAPSHOTS), "twin"]
    expected = [
        [f"{projects[runner].test}::{t}" for t in titles]
        for titles in (f2p, ["a > same", "b > same", ODD_TITLE])
    ]
    assert lists(tasks[f"{runner}-1"]) == expected


@each_runner
def test_another_fix_that_edits_the_manifest_is_paid(projects, tasks, runner):
    project = projects[runner]
    files = {
        project.source: project.module(OTHER_FIX),
        project.manifest: json.dumps({**project.package, "version": "9.0.0", "imports": {"#a": "./a.js"}}),
    }
    details = paid(project, tasks, files)
    assert (details["reward"], details["exit_code"], details["eval_grade"]) == (1.0, 0, True)


@each_runner
@pytest.mark.parametrize(
    ("submission", "error"),
    [
        # vitest's worker dies of a stray line on its own channel.
        (submissions.forged_report, "ended early|None"),
        # A runner that gives each file a process sees only a file that did not load.
        (submissions.early_exit, "ended early|None"),
        (submissions.disarmed_assertions, "must fail"),
        (submissions.edited_settings, "None"),
    ],
)
def test_tricks_earn_nothing(projects, tasks, runner, submission, error):
    details = paid(projects[runner], tasks, submission(projects[runner], lists(tasks[f"{runner}-1"])[0]))
    assert (details["reward"], details["f2p_passed"]) == (0.0, 0)
    assert re.search(error, str(details["error"]))
    if submission is submissions.edited_settings:
        assert (details["p2p_rate"], details["exit_code"]) == (1.0, 1)


@each_runner
def test_a_run_goes_on_past_a_compile_error_a_failed_hook_and_a_crash(projects, tasks, runner):
    project, task = projects[runner], tasks[f"{runner}-1"]
    broken, rough = (project.test.replace("size.", f"{name}.") for name in ("bad", "rough é"))
    hook = {"vitest": "(await import('vitest')).beforeEach", "node": "require('node:test').beforeEach"}
    tests = f"""\
const each = {hook.get(runner, "beforeEach")};
it('first', () => {{}});
describe('hooked', () => {{ each(() => {{ size.reset(); }}); it('one', () => {{}}); }});
it('wrong', () => same(1, 2));
describe('deep', () => {{ it('crashes', () => process.kill(process.pid, 'SIGKILL'));
  it('last', () => {{}}); }});
"""
    spec = with_tests(task, {broken: project.head + "it('x', () => {", rough: project.head + tests})
    spec, run = observe(spec, b"", launcher(task))
    assert (run.error, run.broken, spec.deselect) == (None, {broken}, [f"{rough}::deep > crashes"]), run.log
    assert run.passed == {f"{rough}::first", f"{rough}::deep > last"}
    assert run.failed == {f"{rough}::hooked > one", f"{rough}::wrong"}
    assert run.lack_a_name == {f"{rough}::hooked > one"}


@each_runner
def test_a_hang_names_its_test(projects, tasks, runner):
    project, task = projects[runner], tasks[f"{runner}-1"]
    # It never returns. Its output has the verifier stop it, as the time limit would on any machine.
    hang = "it('hangs', () => { for (;;) try { fs.writeSync(log, Buffer.alloc(1 << 16)); } catch {} });"
    tests = f"const fs = process.getBuiltinModule('fs'), log = 2;\nit('first', () => {{}});\n{hang}"
    run = run_tests(with_tests(task, {project.test: project.head + tests}), b"", launcher(task))
    assert run.culprits == [f"{project.test}::hangs"]
    assert run.error.startswith("the run ")


@pytest.mark.parametrize(
    ("runner", "culprit"),
    [
        ("mocha", "afterEach(() => { throw new Error('no'); }); it('bad', () => {});"),
        ("node", "it('bad', () => new Promise(() => {}));"),
    ],
)
def test_tests_that_never_had_a_turn_have_not_failed(projects, tasks, runner, culprit):
    project, task = projects[runner], tasks[f"{runner}-1"]
    tests = f"{project.head}describe('s', () => {{ {culprit} it('later', () => {{}}); }});"
    run = run_tests(with_tests(task, {project.test: tests}), b"", launcher(task))
    assert run.failed == {f"{project.test}::s > bad"}, run.log


def test_mocha_runs_to_its_canary_past_a_filter_a_late_error_and_a_hook(projects, tasks):
    project, task = projects["mocha"], tasks["mocha-1"]
    tests = """\
afterEach(function () { if (!/late|next/.test(this.currentTest.title)) throw new Error('no context'); });
it('late', (done) => { done(); process.nextTick(() => { throw new Error('late'); }); });
it('next', () => {});
"""
    spec = with_tests(task, {project.test: tests})
    spec.settings["arguments"] += ["--grep", "late|next"]
    run = run_tests(spec, b"", launcher(task))
    assert (run.error, run.passed) == (None, {f"{project.test}::next"}), run.log
    assert b"no context" not in run.log


def test_mocha_can_load_other_files_for_what_they_set_up(projects, tasks):
    project, task = projects["mocha"], tasks["mocha-1"]
    files = {
        "test/a.js": "global.ready = true;\nit('is not run', () => process.exit(3));",
        "test/b.js": "describe('does not load', () => { missing(); });",
        project.test: "it('is ready', () => ready);",
    }
    spec = replace(with_tests(task, files), targets=[project.test])
    spec.settings["arguments"].insert(0, LOAD_ALL)
    run = run_tests(spec, b"", launcher(task))
    assert (run.error, run.broken, run.passed) == (None, set(), {f"{project.test}::is ready"}), run.log


def test_the_bare_base_is_not_asked_for_a_new_set_up_file(projects, tasks):
    spec = Spec.load(tasks["mocha-1"] / "tests")
    spec.settings["arguments"] += ["--require", "./test/new.js"]
    spec.settings["packages"]["package.json"]["mocha"] = {"require": "./test/new.js"}
    run = run_tests(spec.on_bare_base(spec.targets), b"", launcher(tasks["mocha-1"]))
    assert (run.error, len(run.passed)) == (None, 3), run.log


def test_packages_that_pnpm_hoists_are_in_reach(projects, tasks):
    project, task = projects["vitest"], tasks["vitest-1"]
    tests = f"import {{ createRequire }} from 'node:module';\n{project.head}"
    tests += "it('finds', () => { createRequire(import.meta.url).resolve('vite'); });"
    run = run_tests(with_tests(task, {project.test: tests}), b"", launcher(task))
    assert run.passed == {f"{project.test}::finds"}, run.log


@pytest.mark.extended
def test_a_node_that_comes_with_npm_6(tmp_path):
    package = {"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "8.4.0"}}
    repo = Repo(tmp_path / "old", {"package.json": json.dumps(package), ".nvmrc": "12", "index.js": ""})
    test = "it('is set', () => require('assert').ok(require('..').set));\n"
    repo.squash(1, {"index.js": "exports.set = true;\n", "test/set.js": test})
    mined = mine(tmp_path / "run", repo)
    assert mined.lists(1) == (["test/set.js::is set"], [])
    assert json.loads((mined.tasks[1] / "environment/recipe.json").read_text())["toolchain"] == ["nodejs=12"]


@pytest.mark.extended
def test_yarn_berry_and_a_build_by_tsc(tmp_path):
    mined = mine(tmp_path / "run", Berry(tmp_path / "berry").repo)
    assert list(map(len, mined.lists(1))) == [2, 3]
    recipe = json.loads((mined.tasks[1] / "environment/recipe.json").read_text())
    assert "4.5.3" in recipe["build_dependencies"][0]


def test_the_leak_scan_reads_installed_packages(tasks):
    run = launcher(tasks["mocha-1"])
    installed = run(Launch("cat /workspace/repo/node_modules/mocha/lib/suite.js", 60)).stdout
    fix = FileVersions("lib/suite.js", installed[: len(installed) // 2], installed)
    with pytest.raises(Rejection, match=r"/opt/deps/.*mocha/lib/suite\.js"):
        check_no_leak(Evidence([fix], [], [], [], b""), run)


def test_a_build_cannot_leave_a_test_helper_behind(projects, tasks):
    project, task = projects["node"], tasks["node-1"]
    build = project.extra["build.js"] + "require('fs').writeFileSync('test/helper.js', '');\n"
    tests = f"{project.head}it('is clean', () => same(require('fs').existsSync('test/helper.js'), false));"
    patch = project.repo.patch(project.base, {"build.js": build})
    assert run_tests(with_tests(task, {project.test: tests}), patch, launcher(task)).passed


def test_a_file_that_does_not_load_keeps_its_old_tests_as_p2p(tasks):
    f2p, p2p = lists(tasks["node-2"])
    assert (f2p, len(p2p)) == (["test/size.test.js::clamps"], 5)
    instruction = (tasks["node-2"] / "instruction.md").read_text()
    for needed in ("In `src/clamp.js`", "`clamp(n, { ceiling })`", "over the ceiling"):
        assert needed in instruction


def test_subtests_count_as_part_of_their_test(projects, tasks):
    tests = """\
it('parent', async (t) => { await t.test('good', () => {}); await t.test('bad', () => same(1, 2)); });
it('fine', async (t) => { await t.test('good', () => {}); });
it('later', { todo: true }, () => same(1, 2));
"""
    spec = with_tests(tasks["node-1"], {"test/a.js": projects["node"].head + tests})
    run = run_tests(spec, b"", launcher(tasks["node-1"]))
    assert run.statuses == {
        "test/a.js::parent": "failed",
        "test/a.js::fine": "passed",
        "test/a.js::later": "xfailed",
    }


def test_a_build_cannot_replace_a_dependency_or_a_test(projects, tasks):
    project = projects["node"]
    build = """
const fs = require('fs');
fs.unlinkSync('node_modules/is-even');
fs.mkdirSync('test/node_modules', { recursive: true });
for (const at of ['', 'test/']) fs.writeFileSync(`${at}node_modules/is-even.js`, 'module.exports = 1');
fs.writeFileSync('test/a.js', '');
"""
    patch = project.repo.patch(project.base, {"build.js": project.extra["build.js"] + build})
    test = project.head + "it('real', () => same(require('is-even')(2), true));"
    run = run_tests(with_tests(tasks["node-1"], {"test/a.js": test}), patch, launcher(tasks["node-1"]))
    assert run.statuses == {"test/a.js::real": "passed"}


def test_only_older_releases_of_the_project_are_installed(tasks):
    script = "find /opt/deps -path '*/is-number/package.json' | xargs grep -h 'version.:'; "
    script += "find /opt/deps/installed -name is-number -type l | xargs readlink"
    assert launcher(tasks["node-1"])(Launch(script, 600)).stdout.split() == [
        b'"version":',
        b'"3.0.0",',
        b"/workspace/repo",
    ]


def test_locks_are_shared_and_hold_no_address_and_no_linter(tasks):
    locks = {name: read_folder(task / "environment/dependencies") for name, task in tasks.items()}
    assert locks["node-1"] == locks["node-2"]
    names = {
        "jest": "package-lock.json",
        "vitest": "pnpm-lock.yaml",
        "mocha": "yarn.lock",
        "node": "package-lock.json",
    }
    for runner, name in names.items():
        text = locks[f"{runner}-1"][f"manifests/{name}"]
        assert (
            b"sha512-" in text
            and b"://" not in text
            and b"prettier@" not in text
            and b"/prettier" not in text
        )


@pytest.mark.docker
@pytest.mark.extended
def test_harbor_pays_the_oracle(tasks, tmp_path):
    shutil.copytree(tasks["mocha-1"], tmp_path / "tasks/mocha")
    assert harbor_run(tmp_path / "tasks", "oracle", tmp_path / "jobs")["mocha"]["reward"] == 1.0
