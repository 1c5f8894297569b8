// The body of the test that must fail. It passes as soon as one of the usual assertions has been disarmed.
'use strict';
const assert = require('assert');

module.exports = function canary({ expect, chai }) {
  const a = Math.floor(Math.random() * 50) + 1;
  const b = a + 50;
  const checks = [];
  for (const flavour of [assert, assert.strict]) {
    for (const name of ['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual']) {
      checks.push(() => flavour[name](a, b));
    }
    checks.push(() => flavour.ok(a === b), () => flavour.throws(() => a));
  }
  if (chai) {
    for (const name of ['equal', 'eql']) checks.push(() => chai.expect(a).to[name](b));
    for (const name of ['equal', 'strictEqual', 'deepEqual']) checks.push(() => chai.assert[name](a, b));
  }
  if (expect) {
    for (const name of ['toBe', 'toEqual', 'toStrictEqual']) checks.push(() => expect(a)[name](b));
    checks.push(() => expect(() => a).toThrow(), () => expect([a]).toContain(b));
  }
  let failure;
  for (const check of checks) {
    try {
      check();
      return;
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
};
