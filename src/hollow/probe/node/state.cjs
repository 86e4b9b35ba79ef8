// This process's part in a run: its plan, the test that is running, and its line to the lab.
"use strict";

// Held here, where tests that fake the clock or the file system do not reach.
const { closeSync, existsSync, openSync, readFileSync, unlinkSync, writeSync } = require("fs");
const { stringify } = JSON;
const { bigint: nanoseconds } = process.hrtime;
const { env, pid } = process;

const state = {
  plan: null,
  leftOut: new Set(), // test files and tests that this run skips
  busy: new Set(), // tests that run some statement very often without a mutant too
  brokenOff: new Set(), // tests of this run that seemed to loop
  place: { file: null, test: null }, // replaced whenever either changes
  locate: () => state.place,
  leads: false, // this process started a session
};
let events = null;

function loadPlan(desk) {
  state.plan = JSON.parse(readFileSync(`${desk}/node/plan.json`, "utf8"));
  state.leftOut = new Set(state.plan.leftOut);
  state.busy = new Set(state.plan.busy);
  state.brokenOff.clear();
  if (events !== null) closeSync(events);
  events = null;
}

const now = () => Number(nanoseconds()) / 1e9;

function emit(kind, ...details) {
  try {
    events ??= openSync(state.plan.events, "a");
    writeSync(events, `${stringify([kind, pid, now(), details])}\n`);
  } catch {
    // The run is over, and this process outlived it.
  }
}

function mark(name, present = true) {
  try {
    if (present) closeSync(openSync(name, "w"));
    else unlinkSync(name);
  } catch {
    // As above.
  }
}

/** A path's name relative to the copy, or the path itself if it lies elsewhere. */
function inCopy(path) {
  const prefix = `${state.plan.copy}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : path;
}

/** Whether some test runner, of either language, is above this process. */
const isInSession = () => Boolean(env[state.plan.owner]) || existsSync(state.plan.claim);

module.exports = { state, loadPlan, now, emit, mark, exists: existsSync, inCopy, isInSession };
