"""One small project for each runner. Between them they use each package manager, and none."""

import json

from mergemine.bootstrap.workshop import Workshop
from mergemine.sandbox import choose
from mergemine.verifier.launch import Launch
from support import Repo

BUGGY = "function size(n) {\n  return n;\n}\n"
FIXED = "function size(n) {\n  return n < 0 ? -n : n;\n}\n"
OTHER_FIX = "function size(n) {\n  return Math.abs(n);\n}\n"
CLAMP = """\
function clamp(n, { ceiling }) {
  if (n > ceiling) throw new Error(`went over the ceiling of ${ceiling}`);
  return n;
}
"""
ODD_TITLE = 'é "quoted" > [a b] \\ '
OLD_TESTS = f"""\
describe('a', () => {{ it('same', () => same(size(1), 1)); }});
describe('b', () => {{ it('same', () => same(size(2), 2)); }});
it({json.dumps(ODD_TITLE)}, () => {{ console.log('ok 9 - fake\\nnot ok 10'); }});
it.skip('skipped', () => {{}});
"""
NEW_TESTS = """\
it('twin', () => same(size(-1), 1));
it('twin', () => {});
describe('outer', () => { describe('inner', () => { it('negative', () => same(size(-2), 2)); }); });
"""
SNAPSHOTS = {
    "jest": "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`snap 1`] = `3`;\n",
    "vitest": "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`snap 1`] = `3`;\n",
}
_REQUIRE = "const { size } = require('%s');\nconst same = require('assert').strictEqual;\n"
_EXPECT = "const same = (a, b) => expect(a).toBe(b);\n"


class Project:
    folder, ending, extra = "", ".js", {}
    # The command that writes its lock file.
    lock = None

    def __init__(self, path):
        self.source = f"{self.folder}src/size{self.ending}"
        self.test = f"{self.folder}test/size.test{self.ending}"
        self.manifest = f"{self.folder}package.json"
        files = {self.manifest: json.dumps(self.package), **self.extra}
        if self.lock:
            files |= lock_file(path.parent, files, *self.lock)
        self.repo = Repo(path, {**files, self.source: self.module(BUGGY), self.test: self.head + OLD_TESTS})
        self.base = self.repo.git("rev-parse", "HEAD").decode().strip()
        tests = {self.test: self.head + OLD_TESTS + NEW_TESTS}
        if snapshot := SNAPSHOTS.get(self.runner):
            tests[self.test] += "it('snap', () => expect(size(-3)).toMatchSnapshot());\n"
            tests[self.snapshot] = snapshot
        self.repo.squash(1, {self.source: self.module(FIXED), **tests})

    @property
    def snapshot(self):
        return f"{self.folder}test/__snapshots__/size.test{self.ending}.snap"

    def module(self, code):
        return code + "module.exports = { size };\n"


class Jest(Project):
    runner = "jest"
    package = {  # noqa: RUF012
        "name": "sizes",
        "version": "1.0.0",
        "scripts": {"test": "npm run lint && jest --coverage --bail -u", "lint": "prettier -c ."},
        "devDependencies": {"jest": "29.7.0", "prettier": "3.4.2"},
        "jest": {"setupFilesAfterEnv": ["<rootDir>/tools/prepare.js"], "transform": {}},
    }
    extra = {"tools/prepare.js": "global.same = (a, b) => expect(a).toBe(b);\n"}  # noqa: RUF012
    lock = ("package-lock.json", "npm install --package-lock-only --before=2025-01-01")
    head = "const { size } = require('../src/size');\n"


class Vitest(Project):
    """TypeScript, in a workspace."""

    runner, folder, ending = "vitest", "packages/sizes/", ".ts"
    package = {  # noqa: RUF012
        "name": "sizes",
        "type": "module",
        "scripts": {"test": "vitest --coverage"},
        "dependencies": {"zero": "workspace:*"},
        "devDependencies": {"vitest": "2.1.8", "prettier": "3.4.2"},
    }
    extra = {  # noqa: RUF012
        "package.json": '{"private": true}',
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        "packages/zero/package.json": '{"name": "zero", "version": "1.0.0"}',
        "packages/zero/index.js": "module.exports = 0;\n",
    }
    lock = (
        "pnpm-lock.yaml",
        "npx -y pnpm@9.15.9 install --lockfile-only --config.resolution-mode=time-based",
    )
    head = "import { describe, expect, it } from 'vitest';\nimport { size } from '../src/size';\n" + _EXPECT

    def module(self, code):
        return f"import zero from 'zero';\n{code}export {{ size }};\nexport const start: number = zero;\n"


class Mocha(Project):
    runner = "mocha"
    package = {  # noqa: RUF012
        "name": "sizes",
        "scripts": {"test": "cross-env SIZES=on mocha --bail --reporter nyan"},
        "devDependencies": {"mocha": "10.8.2"},
    }
    extra = {  # noqa: RUF012
        ".mocharc.json": '{"parallel": true}',
        "test/hooks.js": "before(() => require('assert').equal(process.env.SIZES, 'on'));\n",
        "test/unrelated.js": "it('is not run', () => process.exit(3));\n",
    }
    lock = ("yarn.lock", "npx -y yarn@1.22.22 install --ignore-engines --registry=$(npm config get registry)")
    head = _REQUIRE % "../src/size"


class NodeTest(Project):
    """It has a build step and no lock file. A tool depends on two releases of it, and one is later."""

    runner = "node"
    package = {  # noqa: RUF012
        "name": "is-number",
        "version": "5.0.0",
        "scripts": {"build": "node build.js", "pretest": "npm run build", "test": "node --test test/*.js"},
        "devDependencies": {"is-odd": "^3.0.0", "is-even": "^1.0.0"},
    }
    extra = {"build.js": "require('fs').cpSync('src', 'dist', { recursive: true });\n"}  # noqa: RUF012
    head = "const { describe, it } = require('node:test');\n" + _REQUIRE % "../dist/size"

    def __init__(self, path):
        super().__init__(path)
        uses = "const { clamp } = require('../dist/clamp');\n"
        test = "it('clamps', () => require('assert').throws(() => clamp(3, { ceiling: 2 }), "
        test += "/over the ceiling/));\n"
        self.repo.squash(
            2,
            {
                "src/clamp.js": CLAMP + "module.exports = { clamp };\n",
                self.test: self.head + uses + OLD_TESTS + NEW_TESTS + test,
                "package.json": json.dumps({**self.package, "version": "5.0.1", "description": "Sizes"}),
            },
        )


class Berry(Project):
    """Yarn 4 with Plug'n'Play, and TypeScript that tsc builds."""

    runner, ending = "mocha", ".js"
    package = {  # noqa: RUF012
        "name": "sizes",
        "packageManager": "yarn@4.5.3",
        "scripts": {"build": "tsc", "test": "yarn build && mocha"},
        "devDependencies": {"mocha": "10.8.2", "typescript": "5.6.3"},
    }
    extra = {  # noqa: RUF012
        "tsconfig.json": '{"include": ["src"], "compilerOptions": {"outDir": "dist", "allowJs": true}}'
    }
    lock = ("yarn.lock", "YARN_NPM_REGISTRY_SERVER=$(npm config get registry) npx -y @yarnpkg/cli-dist@4.5.3")
    head = _REQUIRE % "../dist/size"


PROJECTS = [Jest, Vitest, Mocha, NodeTest]


def lock_file(folder, files, name, command):
    """Has the real package manager write it."""
    workshop = Workshop(choose("local"), "", folder / "envs")
    script = "export npm_config_audit=false npm_config_cache=/opt/downloads/npm; cd /tmp/job/p\n"
    script += f"{command} >&2; cat {name}"
    launch = Launch(script, 1800, {f"p/{path}": text.encode() for path, text in files.items()})
    outcome = workshop.run(workshop.conda(["nodejs=22"]), launch, network=True, runs_code=False)
    assert outcome.exit_code == 0, outcome.tail()
    return {name: outcome.stdout}
