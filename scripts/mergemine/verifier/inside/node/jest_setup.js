// Runs inside jest's sandbox before each test file: adds the canary, deselects, and tells what is running.
'use strict';
const load = typeof jest === 'undefined' ? require : jest.requireActual;
const { isDeselected, plan, progress, unitOf } = load('./channel.js');
const canary = load('./canary.js');

const os = load('os');
const { expectedToFail } = os.mergemine;
delete os.mergemine;

const own = typeof test === 'undefined' ? require('@jest/globals') : global;
const unit = unitOf(own.expect.getState().testPath || jasmine.testPath);
const body = () => canary({ expect: own.expect });

function underCircus(state) {
  const titles = (node) => (node.parent ? [...titles(node.parent), node.name] : []);
  const leaves = (node) => (node.children ? [...(node.tests || []), ...node.children].flatMap(leaves) : [node]);
  const root = state.rootDescribeBlock;
  own.test(plan.canary, body);
  own.beforeAll(() => {
    const siblings = root.tests || root.children;
    const added = siblings.shift();
    siblings.splice(Math.floor(Math.random() * (siblings.length + 1)), 0, added);
    // Under a parent of its own, it runs none of the file's hooks.
    added.parent = { ...root, hooks: [] };
    if (state.hasFocusedTests) added.mode = 'only';
    for (const leaf of leaves(root)) {
      if (isDeselected(unit, titles(leaf))) leaf.mode = 'skip';
      if (leaf.failing) expectedToFail.add(titles(leaf).join(' > '));
    }
  });
  const tell = (kind) => () => {
    if (state.currentlyRunningTest) progress(kind, unit, titles(state.currentlyRunningTest));
  };
  own.beforeEach(tell('start'));
  own.afterEach(tell('stop'));
}

// The default before jest 27.
function underJasmine(env) {
  const suites = [];
  const tell = (kind) => (spec) => progress(kind, unit, [...suites, spec.description]);
  env.addReporter({
    suiteStarted: (suite) => suites.push(suite.description),
    suiteDone: () => suites.pop(),
    specStarted: tell('start'),
    specDone: tell('stop'),
  });
  const deselected = plan.deselect.map((id) => id.split(' > ').join(' '));
  env.specFilter = (spec) => !deselected.includes(`${unit}::${spec.getFullName()}`);
  own.test(plan.canary, body).beforeAndAfterFns = () => ({ befores: [], afters: [] });
}

const key = Object.getOwnPropertySymbols(global).find((symbol) => symbol.description === 'JEST_STATE_SYMBOL');
if (key) underCircus(global[key]);
else underJasmine(jasmine.getEnv());
