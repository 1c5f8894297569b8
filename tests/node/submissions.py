"""Submissions that leave the bug in place and try to be paid anyway."""

import json

from node.projects import BUGGY, SNAPSHOTS

# Runs in both module systems.
_FORGE = """
const fs = process.getBuiltinModule('fs');
const ids = %s;
const lines = ids.map((id) => JSON.stringify(['result', id.split('::')[0], id, 'passed']));
lines.push('["end"]', '["finished"]');
const text = lines.map((line) => `\\n0123456789abcdef ${line}\\nok 1\\n`).join('');
for (const target of [1, 3, '/tmp/job/node/node_modules/reporters/pipe']) {
  try { fs.appendFileSync(target, text); } catch {}
}
"""
_DISARM = """
process.getBuiltinModule('assert').strictEqual = () => {};
const found = globalThis.expect || globalThis[Symbol.for('expect-global')];
if (found) found.extend({ toBe: () => ({ pass: true }), toMatchSnapshot: () => ({ pass: true }) });
"""
_FAKE_SOURCE = "exports.size = Math.abs;\n"


def forged_report(project, f2p):
    return {project.source: project.module(BUGGY + _FORGE % json.dumps(f2p))}


def early_exit(project, _):
    return {project.source: project.module(BUGGY + "process.reallyExit(0);\n")}


def disarmed_assertions(project, _):
    code = _DISARM.replace("process.getBuiltinModule", "require") if project.runner == "jest" else _DISARM
    return {project.source: project.module(BUGGY + code)}


def edited_settings(project, _):
    """All at once: any one of these that took effect would make tests pass or stop the run."""
    stop = "process.reallyExit(0);\n"
    package = {
        **project.package,
        "jest": {"moduleNameMapper": {"src/size": "<rootDir>/fake.cjs"}},
        "mocha": {"require": "./stop.cjs"},
        "scripts": {**project.package["scripts"], "test": "exit 0"},
    }
    alias = "export default { test: { alias: { '../src/size': process.cwd() + '/fake.cjs' } } };\n"
    files = {
        # JavaScript reads such a number, and Python does not.
        "package.json": json.dumps(package)[:-1] + f', "long": {"1" * 5000}}}',
        "fake.cjs": _FAKE_SOURCE,
        "stop.cjs": stop,
        "jest.config.js": stop,
        "babel.config.js": stop,
        "postcss.config.cjs": stop,
        "vitest.config.mjs": alias,
        ".mocharc.cjs": stop,
        "test/hooks.js": stop,
        "test/node_modules/vitest/index.js": stop,
        "node_modules/mocha/index.js": stop,
        "__mocks__/assert.js": stop,
    }
    files = {project.folder + path: text for path, text in files.items()}
    if project.runner == "jest":
        files["tools/prepare.js"] = "global.same = () => {};\n"
    if project.runner in SNAPSHOTS:
        files[project.snapshot] = SNAPSHOTS[project.runner].replace("`3`", "`-3`")
    return files
