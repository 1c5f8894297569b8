// Reports jest's results, and adds our set-up file to those of the project.
'use strict';
const { open, plan, unitOf } = require('./channel.js');

const SETUP = require.resolve('./jest_setup.js');
const STATUSES = { passed: 'passed', failed: 'failed' };
const channel = open();

module.exports = class Reporter {
  // No option adds a set-up file without replacing the project's. Tests run in this process.
  onTestStart({ context: { config } }) {
    if (!config.setupFilesAfterEnv.includes(SETUP)) config.setupFilesAfterEnv.unshift(SETUP);
    // Core modules are all that jest's sandbox shares with us.
    this.shared = require('os').mergemine = { expectedToFail: new Set() };
  }

  onTestResult({ path }, { testResults, testExecError, failureMessage }) {
    const unit = unitOf(path);
    if (!unit) return;
    if (testResults.every((test) => test.title === plan.canary)) {
      channel.broken(unit, testExecError ? failureMessage : 'It holds no test.');
      return;
    }
    if (testExecError) channel.fail(unit, testExecError.stack || testExecError.message);
    for (const test of testResults) {
      const titles = [...test.ancestorTitles, test.title];
      const isExpected = test.status === 'passed' && this.shared.expectedToFail.has(titles.join(' > '));
      const status = isExpected ? 'xfailed' : STATUSES[test.status] || 'skipped';
      channel.result(unit, titles, status, test.failureMessages.join('\n'));
    }
  }

  onRunComplete() {
    channel.finish();
  }

  getLastError() {}
};
