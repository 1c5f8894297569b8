// The line from a reporter to the verifier. Everything in this folder runs on Node 12 or later.
'use strict';
const { closeSync, openSync, readFileSync, unlinkSync, writeSync } = require('fs');
const path = require('path');

// fs's own goes through functions that tests stub.
function appendFileSync(target, text) {
  const descriptor = target === 2 ? 2 : openSync(target, 'a');
  for (let rest = Buffer.from(text); rest.length; ) rest = rest.subarray(writeSync(descriptor, rest));
  if (descriptor !== 2) closeSync(descriptor);
}

const PIPE = path.join(__dirname, 'pipe');
const { stringify } = JSON;
const exit = process.reallyExit.bind(process);

// Tells which test is running, for when it hangs or crashes. It earns nothing, so it needs no token.
function progress(kind, unit, titles) {
  try {
    appendFileSync(PIPE, `\nprogress ${stringify([kind, unit, idOf(unit, titles)])}\n`);
  } catch (error) {
    // A test has mocked the file system.
  }
}

function idOf(unit, titles) {
  return `${unit}::${titles.join(' > ')}`;
}

const plan = JSON.parse(readFileSync(path.join(__dirname, 'plan.json'), 'utf8'));
const unitOf = (file) => plan.units[file];
const isDeselected = (unit, titles) => plan.deselect.includes(idOf(unit, titles));

const LACK = /is not a (?:function|constructor)|Cannot find module|non-existent|does not exist/;
const FRAME = /(?:^|\()(?:file:\/\/)?([^()\n]+):\d+:\d+/;

// Whether it is the PR's own test code that asks for a name which is not there.
function lacksName(why) {
  const [message, ...frames] = String((why && why.stack) || why).split(/\n\s+at /);
  const files = frames.map((frame) => FRAME.exec(frame)).filter(Boolean).map((found) => found[1]);
  const own = files.find((file) => !/^node:|^internal\/|node_modules\//.test(file));
  // mocha cuts the working folder from a trace.
  return Boolean(own) && LACK.test(message) && plan.hidden.includes(path.resolve(plan.folder, own));
}

// Only the first caller gets the token, and that is before the repository's tests load.
function open() {
  const file = path.join(__dirname, 'token');
  const token = readFileSync(file, 'utf8');
  unlinkSync(file);
  let report = '';
  let exitCode = 0;
  const send = (...event) => (report += `\n${token} ${stringify(event)}\n`);
  const fail = (what, why) => {
    exitCode = 1;
    try {
      appendFileSync(2, `FAILED ${what}\n${String((why && why.stack) || why || '').slice(0, 5000)}\n\n`);
    } catch (error) {
      // The log is full or closed, which changes no result.
    }
  };
  return {
    fail,
    result(unit, titles, status, why) {
      if (isDeselected(unit, titles)) return;
      send('result', unit, idOf(unit, titles), status);
      const failed = status === 'failed' || status === 'error';
      if (!failed || titles[titles.length - 1] === plan.canary) return;
      fail(idOf(unit, titles), why);
      if (lacksName(why)) send('lacks a name', idOf(unit, titles));
    },
    broken(unit, why) {
      send('broken', unit);
      fail(unit, why);
    },
    // Exits as the runner would have without the canary, whatever the tests left running.
    finish() {
      send('end');
      appendFileSync(PIPE, report);
      exit(exitCode);
    },
  };
}

module.exports = { isDeselected, open, plan, progress, unitOf };
