// Runs in vitest's worker before each test file: adds the canary, deselects, and tells what is running.
// A copy goes into the work tree, since only there does `vitest` mean the running one.
import { createRequire } from 'module';
import { afterEach, beforeAll, beforeEach, expect, test } from 'vitest';

const load = createRequire(`${process.env.MERGEMINE_REPORTERS}/`);
const { isDeselected, plan, progress, unitOf } = load('./channel.js');
const canary = load('./canary.js');
const titles = new Map();
let unit;

function visit(task, path) {
  titles.set(task.id, path);
  if (task.tasks) task.tasks.forEach((child) => visit(child, [...path, child.name]));
  else if (!unit || isDeselected(unit, path)) task.mode = 'skip';
}

test(plan.canary, () => canary({ expect }));

// These hooks name no parameters: vitest reads those as fixtures, and their order has changed.
beforeAll(function () {
  const file = [...arguments].find((argument) => argument && argument.tasks);
  unit = unitOf(file.filepath);
  // Last, where the file's hooks can run once more and disturb nothing.
  const [added] = file.tasks.splice(file.tasks.findIndex((task) => task.name === plan.canary), 1);
  file.tasks.push(Object.assign(added, { mode: 'run' }));
  visit(file, []);
});

const tell = (kind) =>
  function () {
    const task = arguments[0] && (arguments[0].task || arguments[0].meta);
    if (task && titles.has(task.id)) progress(kind, unit, titles.get(task.id));
  };
beforeEach(tell('start'));
afterEach(tell('stop'));
