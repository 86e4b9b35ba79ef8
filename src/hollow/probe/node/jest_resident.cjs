// Run Jest again in the same process, where each test file gets fresh modules as it always does.
"use strict";

const { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, utimesSync } = require("fs");
const { hasRunHere } = require("./counters.cjs");
const { around, before, afterLoading } = require("./hooks.cjs");
const leavings = require("./leavings.cjs");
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
  if (state.plan.stays && canStay(global, project)) {
    suite = tests;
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
  prepareCache();
  const ended = await proceed({ ...options, ...alone }, projects);
  if (!runFile) return ended;
  const codeOf = ({ results }) => Number(!results.success);
  const again = async () => {
    prepareCache();
    if (state.plan.whole) return codeOf(await proceed(options, projects));
    await inTurn(suite);
    return Number(session.hasFailed());
  };
  const tidy = async () => {
    // A timer that is left running may hang the whole command, or fail it.
    if (!state.plan.whole || ended.globalConfig.forceExit) leavings.stopTimers();
    // Its configuration has imported a watched file, and would keep this trial's version of it.
    if (hasRunHere() || !(await leavings.comesToRest())) return false;
    return !(state.plan.whole && process.exitCode) && leavings.undo();
  };
  const code = await require("./resident.cjs").serve(codeOf(ended), { again, tidy });
  return { ...ended, results: { ...ended.results, success: !code } };
}

async function inTurn(tests) {
  for (const test of session.likeliestFirst(tests, ({ path }) => path)) {
    await runFile(test);
    if (state.plan.warmsUp || session.hasSeenEnough()) return;
  }
}

function install() {
  afterLoading(/\/node_modules\/jest-runner\/build\/index\.js$/, ({ exports }) => {
    around(exports.default.prototype, "runTests", (proceed, given) => {
      if (!suite) return proceed(...given);
      const [tests, watcher] = given;
      // Without Jest's own watcher, whose `bail` would end every later trial.
      runFile = (test) => proceed([test], new watcher.constructor({}), { serial: true });
      return state.plan.whole ? proceed(...given) : inTurn(tests);
    });
  });
  afterLoading(/\/node_modules\/ts-jest\/dist\/.*compiler\/ts-compiler\.js$/, ({ exports }) => {
    for (const name of ["getResolvedModules", "getCompiledOutput"]) {
      before(exports.TsCompiler.prototype, name, (_, compiler) => suite && refresh(compiler));
    }
  });
}

let recheckedFor;

/** Jest would not compile a file again, and so not check its types, for a change in another. */
function recheck(runtime) {
  if (!suite || !state.plan.whole || state.plan.record || recheckedFor === state.plan) return;
  recheckedFor = state.plan;
  runtime._scriptTransformer._cache.transformedFiles.clear();
}

const refreshedFor = new WeakMap();

/** ts-jest remembers each file as it last read it, which may have been in an earlier trial. */
function refresh(compiler) {
  if (refreshedFor.get(compiler) === state.plan) return;
  refreshedFor.set(compiler, state.plan);
  for (const file of state.plan.changeable) {
    compiler._cachedReadFile?.cache?.delete(file);
    const known = compiler._fileContentCache?.get(file);
    const now = known !== undefined && existsSync(file) ? readFileSync(file, "utf8") : known;
    if (now !== known) compiler._updateMemoryCache(now, file);
  }
}

const firstWritten = new Map(); // by file and content

/** The cache lies in the temp folder, which each trial gets afresh. */
function prepareCache() {
  const usual = `${require("os").tmpdir()}/jest_${process.getuid().toString(36)}`;
  if (usual.startsWith(state.plan.lab) && !existsSync(usual)) {
    mkdirSync(state.plan.cache, { recursive: true });
    try {
      symlinkSync(state.plan.cache, usual);
    } catch {
      // Another Jest got there first.
    }
  }
  // A file with a new date is compiled again, and ts-jest checks all that import it.
  for (const file of state.plan.stays ? state.plan.changeable.filter(existsSync) : []) {
    const key = `${file}\0${readFileSync(file, "latin1")}`;
    if (!firstWritten.has(key)) firstWritten.set(key, statSync(file).mtimeMs / 1000);
    utimesSync(file, firstWritten.get(key), firstWritten.get(key));
  }
}

module.exports = { install, consider, run, recheck };
