"""The names and messages that an instruction states for a JavaScript or TypeScript fix."""

from instruction.builders import evidence
from mergemine.ecosystems import load


def stated(source, tests):
    return {(need.kind, need.name, need.signature) for need in load("node").needs(evidence(source, tests))}


def test_a_new_export_is_stated_with_its_types_and_a_helper_is_not():
    old = "export const a = 1;\n"
    new = old + "function helper() {}\nexport const pad = <T>(text: T, width = 2): string => helper();\n"
    new += "export function unused() {}\n"
    test = "import { pad } from '../src';\nconst helper = 1;\nit('pads', () => pad('a'));"
    assert stated({"src/text.ts": (old, new)}, {"test/a.test.ts": test}) == {
        ("function", "pad", "pad<T>(text: T, width = 2): string")
    }


def test_new_methods_parameters_and_options():
    old = "class Tool {\n  run(a) {}\n  stop(a) {}\n}\nexports.Tool = Tool;\n"
    new = """\
class Tool {
  run(a, twice) {}
  stop(a, hard) { return this.options.gently; }
  static of(name) {}
}
Tool.prototype.reset = function (to) {};
exports.Tool = Tool;
"""
    test = "it('works', () => { Tool.of('x').run(1, true).stop(1).reset(); new Tool({ gently: true }); });"
    assert stated({"lib/tool.js": (old, new)}, {"test/a.js": test}) == {
        ("method", "Tool.run", "run(a, twice)"),
        ("method", "Tool.of", "static of(name)"),
        ("method", "Tool.reset", "reset(to)"),
        ("property", "gently", ""),
    }


def test_a_new_module_and_the_messages_in_tests_and_snapshots():
    new = """\
module.exports = { check };
function check(name) {
  if (!name) throw new Error('a name must be given');
  return `nobody is called ${name} here`;
}
"""
    tests = {
        "test/a.js": "const { check } = require('../lib/check');\nexpect(check).toThrow(/must be given/);",
        "test/__snapshots__/a.js.snap": 'exports[`a 1`] = `"nobody is called Bo here"`;',
    }
    assert stated({"lib/check.js": new}, tests) == {
        ("module", "lib/check.js", ""),
        ("function", "check", "check(name)"),
        ("message", "must be given", ""),
        ("message", "nobody is called {name} here", ""),
    }


def test_a_plain_fix_needs_nothing():
    source = {
        "a.js": ("export const f = (n) => n;", "export const f = (n) => Math.abs(n).toFixed(0).length;")
    }
    assert not stated(source, {"a.test.js": "it('is short', () => expect(f(-1).length).toBe(1));"})
