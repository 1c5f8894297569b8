// Both preloaded into, and the reporter of, a process that runs one `node:test` file. Node 20 or later.
'use strict';

// Loaders run preloaded files again, in a thread of their own.
if (require('worker_threads').isMainThread) {
  const { AsyncResource } = require('async_hooks');
  const { afterEach, beforeEach, test } = require('node:test');
  const { isDeselected, open, plan, progress, unitOf } = require('./channel.js');
  const canary = require('./canary.js');

  const channel = open();
  const unit = unitOf(process.argv[1]);
  const running = new Set();
  let started = false;
  // Tests hand these on to the processes that they start.
  process.execArgv = process.execArgv.filter((option) => !option.includes(__dirname));

  // Bound here, or it would become a subtest of the test that is starting.
  const addCanary = AsyncResource.bind(() => test(plan.canary, () => canary({})));
  const watch = () => {
    beforeEach((t) => {
      if (!started) {
        started = true;
        addCanary();
      }
      if ([...running].some((name) => t.fullName.startsWith(`${name} > `))) return;
      if (isDeselected(unit, [t.fullName])) throw new Error('deselected');
      running.add(t.fullName);
      progress('start', unit, [t.fullName]);
    });
    afterEach((t) => {
      if (running.delete(t.fullName)) progress('stop', unit, [t.fullName]);
    });
  };

  process.on('uncaughtExceptionMonitor', (error) => {
    if (started) return channel.fail('outside any test', error);
    channel.broken(unit, error);
    channel.finish();
  });

  const statusOf = (passed, { skip, todo, expectFailure }) => {
    if (skip !== undefined) return passed ? 'skipped' : 'failed';
    if (todo !== undefined) return passed ? 'xpassed' : 'xfailed';
    return !passed ? 'failed' : expectFailure ? 'xfailed' : 'passed';
  };

  // A suite's tests are listed under its name. A test's subtests count as part of it.
  module.exports = async function* report(events) {
    const levels = [[]];
    let stalled = 0;
    for await (const { type, data } of events) {
      if (type !== 'test:pass' && type !== 'test:fail') continue;
      const { error, type: kind } = data.details;
      const why = error && (error.cause || error);
      // After a promise that never settles, the remaining tests are cancelled unseen.
      const isPending = kind !== 'suite' && /still pending/.test(error && error.message);
      if (isPending && data.name !== plan.canary && stalled++) continue;
      const inner = levels.splice(data.nesting + 1).flat();
      const level = (levels[data.nesting] = levels[data.nesting] || []);
      if (kind === 'suite') {
        const blame = error && error.failureType === 'hookFailed' ? { why } : {};
        level.push(...inner.map((found) => ({ ...found, ...blame, titles: [data.name, ...found.titles] })));
        if (error && error.failureType === 'testCodeFailure') channel.broken(unit, why);
        else if (error && error.failureType !== 'subtestsFailed') channel.fail(data.name, why);
      } else {
        const cause = inner.find((found) => found.why) || { why };
        level.push({ titles: [data.name], status: statusOf(type === 'test:pass', data), why: cause.why });
      }
    }
    for (const { titles, status, why } of levels[0]) channel.result(unit, titles, status, why);
    channel.finish();
  };
  watch();
}
