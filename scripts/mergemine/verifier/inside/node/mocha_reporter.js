// Loaded with `--require`. Makes mocha load only the targets, go on past one that fails to, and report.
'use strict';
const { readFileSync } = require('fs');
const path = require('path');
const { isDeselected, open, plan, progress, unitOf } = require('./channel.js');
const canary = require('./canary.js');

const channel = open();
const exported = require(require.resolve('mocha', { paths: [plan.runner_folder] }));
const Mocha = exported.prototype ? exported : exported.default;
const { loadFiles, loadFilesAsync, run } = Mocha.prototype;
const HAS_TESTS = /^\s*(?:describe|it|suite|test|context|specify)(?:\.\w+)?\s*\(|[tT]ester\.run\(/m;
const isSetUp = (file) => !HAS_TESTS.test(readFileSync(file, 'utf8'));
// The other test files then load too, for what they set up. Their tests never run.
const loadsAll = process.argv.some((word) => word.startsWith('--mergemine-load'));

// Of the files that the project's own patterns find, those with no tests are its set-up.
function chosen(found) {
  const files = found.map((file) => path.resolve(file));
  const kept = files.filter((file) => loadsAll || unitOf(file) || isSetUp(file));
  return [...new Set([...kept, ...Object.keys(plan.units)])];
}

// Its suites stay, since a throw inside `describe` leaves later files nested in them.
function discard(suite, file, error) {
  if (error) channel.broken(unitOf(file) || '*', error);
  suite.tests = suite.tests.filter((test) => test.file !== file);
  if (!suite.root && suite.file === file) {
    Object.assign(suite, { _beforeAll: [], _beforeEach: [], _afterEach: [], _afterAll: [], pending: false });
  }
  suite.suites.forEach((child) => discard(child, file));
}

function settle(suite, file, error) {
  if (loadsAll && !unitOf(file) && !isSetUp(file)) discard(suite, file);
  else if (error) discard(suite, file, error);
}

Mocha.prototype.loadFiles = function () {
  for (const file of chosen(this.files)) {
    this.files = [file];
    try {
      loadFiles.call(this);
      settle(this.suite, file);
    } catch (error) {
      settle(this.suite, file, error || 'It threw.');
    }
  }
};

Mocha.prototype.loadFilesAsync = async function (...options) {
  for (const file of chosen(this.files)) {
    this.files = [file];
    await loadFilesAsync.apply(this, options).then(
      () => settle(this.suite, file),
      (error) => settle(this.suite, file, error || 'It threw.'),
    );
  }
};

Mocha.Suite.prototype.bail = function (...value) {
  return value.length ? this : false;
};

Mocha.prototype.run = function () {
  this._reporter = Reporter;
  // The project's filter would drop the canary.
  this.options.grep = undefined;
  return run.call(this, channel.finish);
};

function titlesOf(test) {
  const titles = [];
  for (let node = test; !node.root && node.file === test.file; node = node.parent) titles.unshift(node.title);
  return titles;
}

// The instance that the tests loaded, if they did.
function loadedChai() {
  const file = Object.keys(require.cache).find((name) => name.endsWith('/node_modules/chai/index.js'));
  return file && require.cache[file].exports;
}

function Reporter(runner) {
  const reported = new Set();
  const record = (test, status, why) => {
    reported.add(titlesOf(test).concat(test.file).join());
    if (unitOf(test.file)) channel.result(unitOf(test.file), titlesOf(test), status, why);
  };
  // An error that surfaces after its test has passed would end the run. It still fails that test.
  runner.abort = () => runner;
  let current;
  const nowRunning = (test) => {
    if (current) progress('stop', unitOf(current.file), titlesOf(current));
    current = test && unitOf(test.file) ? test : undefined;
    if (current) progress('start', unitOf(current.file), titlesOf(current));
  };
  runner.on('start', () => {
    runner.suite.eachTest((test) => {
      if (isDeselected(unitOf(test.file), titlesOf(test))) test.pending = true;
    });
    // Last, where the root hooks can run once more and disturb nothing.
    const suite = Mocha.Suite.create(runner.suite, '');
    for (const file of Object.keys(plan.units)) {
      const test = new Mocha.Test(plan.canary, () => canary({ chai: loadedChai() }));
      suite.addTest(test);
      test.file = file;
    }
  });
  runner.on('test', nowRunning);
  runner.on('test end', () => nowRunning());
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (failed, error) => {
    if (failed.type === 'test') return record(failed, 'failed', error);
    nowRunning();
    const served = failed.ctx && failed.ctx.currentTest;
    if (!served || served.title !== plan.canary) channel.fail(failed.title, error);
    // Such a hook judges the test before it. The later ones were never seen.
    if (/^"after each"/.test(failed.title) && served) {
      record(served, 'failed', error);
      return failed.parent.eachTest((test) => test.title === plan.canary && record(test, 'failed'));
    }
    // mocha says nothing of the tests that a failed hook kept from running.
    (failed.parent || runner.suite).eachTest((test) => {
      const isNew = !reported.has(titlesOf(test).concat(test.file).join());
      if (isNew) record(test, test.title === plan.canary ? 'failed' : 'error', error);
    });
  });
}
