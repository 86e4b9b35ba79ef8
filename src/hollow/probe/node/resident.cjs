// Keep a runner alive between trials, with its compilers, for as long as it is as good as new.
"use strict";

const { existsSync, openSync, readFileSync, readSync, writeSync } = require("fs");
const { hasRunHere } = require("./counters.cjs");
const { hasMadeFiles } = require("./files.cjs");
const session = require("./session.cjs");
const { state, loadPlan, emit } = require("./state.cjs");

const MOST_GROWTH = 2 ** 29; // bytes; what earlier trials leak must not count against a mutant
const { exit, env } = process;
const { rss } = process.memoryUsage;
const countsCoverage = Boolean(env.NODE_V8_COVERAGE || env.NYC_CONFIG);

/**
 * Takes over once the runner's own run has ended with `code`. `again` runs the tests that the
 * plan of the moment names, and gives their code. `tidy` says whether another trial may follow.
 * Returns only where the runner must end in its own way, for that may yet fail or hang.
 */
async function serve(code, { again, tidy }) {
  const { desk, requests, replies } = state.plan;
  const [input, output] = [openSync(requests, "r"), openSync(replies, "w")];
  const most = rss() + MOST_GROWTH;
  for (; ; code = await again()) {
    const { whole, record } = state.plan;
    if (record && (code || countsCoverage)) return code;
    if (rss() > most || !(await tidy())) return whole && !code ? code : exit(code);
    emit("exit", code);
    writeSync(output, Buffer.of(code));
    if (!readSync(input, Buffer.alloc(1))) exit(0);
    loadPlan(desk);
    session.beginAgain();
  }
}

/**
 * To be asked before the first test file loads. A configuration that has imported a watched file
 * would keep this trial's version of it, and the files that it has made would be gone in the next.
 */
const isStartUnrepeatable = () => hasRunHere() || hasMadeFiles();

const contents = new Map();

/** The files that trials edit, if they are not as they were at the last call. */
function changedFiles() {
  return state.plan.changeable.filter((file) => {
    const [was, now] = [contents.get(file), existsSync(file) && readFileSync(file, "latin1")];
    contents.set(file, now);
    return now !== was;
  });
}

module.exports = { serve, isStartUnrepeatable, changedFiles };
