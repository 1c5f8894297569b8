// Reports vitest's results, and adds our set-up file to those of the project.
import { createRequire } from 'module';

const { open, plan, unitOf } = createRequire(import.meta.url)('./channel.js');
const channel = open();

const errorsOf = ({ result = {} }) => result.errors || (result.error ? [result.error] : []);
const describe = (errors) => errors.map((error) => error.stack || error.message).join('\n');

function report(unit, task, titles, hookErrors) {
  const state = task.result && task.result.state;
  if (task.tasks) {
    if (errorsOf(task).length) channel.fail([unit, ...titles].join(' > '), describe(errorsOf(task)));
    for (const child of task.tasks) {
      report(unit, child, [...titles, child.name], [...hookErrors, ...errorsOf(task)]);
    }
  } else if (state === 'pass') {
    channel.result(unit, titles, task.fails ? 'xfailed' : 'passed');
  } else if (state === 'fail') {
    channel.result(unit, titles, 'failed', describe(errorsOf(task)));
  } else if (hookErrors.length) {
    channel.result(unit, titles, 'error', describe(hookErrors));
  } else if (state === 'skip' || task.mode === 'skip' || task.mode === 'todo') {
    channel.result(unit, titles, 'skipped');
  }
}

export default class Reporter {
  // No option adds a set-up file, and the others differ from one version to the next.
  onInit(vitest) {
    this.vitest = vitest;
    for (const config of new Set([vitest, ...(vitest.projects || [])].map((project) => project.config))) {
      config.setupFiles = [plan.vitest_setup, ...config.setupFiles];
      config.bail = 0;
      config.allowOnly = true;
      if (config.coverage) config.coverage.enabled = false;
      if (config.typecheck) config.typecheck.enabled = false;
      if (config.snapshotOptions) config.snapshotOptions.updateSnapshot = 'none';
    }
  }

  // From vitest 3.
  onTestRunEnd(modules, errors) {
    this.onFinished(this.vitest.state.getFiles(), errors);
  }

  onFinished(files = [], errors = []) {
    for (const file of files.filter((file) => unitOf(file.filepath))) {
      const unit = unitOf(file.filepath);
      const own = file.tasks.filter((task) => task.name !== plan.canary);
      if (own.some((task) => task.result || !errorsOf(file).length)) report(unit, file, [], []);
      else channel.broken(unit, describe(errorsOf(file)) || 'It holds no test.');
    }
    if (errors.length) channel.fail('outside any test', describe(errors));
    channel.finish();
  }
}
