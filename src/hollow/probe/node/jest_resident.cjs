// Run Jest again in the same process, where each test file gets fresh modules as it always does.
"use strict";

const { hasRunHere } = require("./counters.cjs");
const { around, afterLoading } = require("./hooks.cjs");
const compiling = require("./jest_compiling.cjs");
const leavings = require("./leavings.cjs");
const { serve, isStartUnrepeatable } = require("./resident.cjs");
const session = require("./session.cjs");
const { state, isInSession } = require("./state.cjs");

let suite; // every test file, if this process is to stay
let runFile; // in this process

/** A global set-up must be torn down after each trial, and each project has its own runner. */
function canStay(global, project) {
  const hooks = [global, project].some((each) => !each || each.globalSetup || each.globalTeardown);
  return !hooks && global.projects.length < 2 && /jest-circus/.test(project.testRunner);
}

/** Hears which test files Jest has found. */
function consider(tests, global, project) {
  if (suite) return;
  if (state.plan.stays && canStay(global, project) && !isStartUnrepeatable()) {
    suite = tests;
    compiling.keepScripts();
    leavings.remember();
  } else if (state.plan.warmsUp) {
    process.exit(0);
  }
}

/** Stands in for `runCLI`. */
async function run(proceed, [asked, projects]) {
  if (isInSession()) return proceed(asked, projects);
  const { stays, whole, focus } = state.plan;
  const options = Object.keys(focus).length ? { ...asked, passWithNoTests: true } : asked;
  const alone = stays && !whole && { bail: 0, runInBand: true };
  const unsplit = !whole && { shard: undefined }; // the chosen files are all of this shard
  compiling.prepareCache();
  const ended = await proceed({ ...options, ...alone, ...unsplit }, projects);
  if (!runFile) return ended;
  const codeOf = ({ results }) => Number(!results.success);
  const again = async () => {
    compiling.prepareCache();
    if (state.plan.whole) return codeOf(await proceed(options, projects));
    await inTurn(suite);
    return Number(session.hasFailed());
  };
  const tidy = async () => {
    // A timer that is left running may hang the whole command, or fail it.
    if (!state.plan.whole || ended.globalConfig.forceExit) leavings.stopTimers();
    // A transformer or an environment has imported a watched file, and would keep this version.
    if (hasRunHere() || !(await leavings.comesToRest())) return false;
    return !(state.plan.whole && process.exitCode) && leavings.undo();
  };
  const code = await serve(codeOf(ended), { again, tidy });
  return { ...ended, results: { ...ended.results, success: !code } };
}

async function inTurn(tests) {
  for (const test of session.likeliestFirst(tests, ({ path }) => path)) {
    await runFile(test);
    if (state.plan.warmsUp || session.hasSeenEnough()) return;
  }
}

function install() {
  if (!state.plan.stays) return;
  compiling.install();
  afterLoading(/\/node_modules\/jest-runner\/build\/index\.js$/, ({ exports }) => {
    around(exports.default.prototype, "runTests", (proceed, given) => {
      if (!suite) return proceed(...given);
      const [tests, watcher] = given;
      // Without Jest's own watcher, whose `bail` would end every later trial.
      runFile = (test) => proceed([test], new watcher.constructor({}), { serial: true });
      return state.plan.whole ? proceed(...given) : inTurn(tests);
    });
  });
}

module.exports = { install, consider, run };
