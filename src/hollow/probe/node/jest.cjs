// Observe Jest, whichever program starts it.
"use strict";

const { offerTo } = require("./counters.cjs");
const { around, afterLoading } = require("./hooks.cjs");
const compiling = require("./jest_compiling.cjs");
const resident = require("./jest_resident.cjs");
const lastWord = require("./last_word.cjs");
const session = require("./session.cjs");
const { state, inCopy } = require("./state.cjs");

const RETRIES = Symbol.for("RETRY_TIMES");

function install() {
  afterLoading(/\/node_modules\/@jest\/core\/build\/index\.js$/, (module) => {
    const { SearchSource } = module.exports;
    around(SearchSource.prototype, "getTestPaths", async (proceed, given, search) => {
      if (!session.begin("jest")) return proceed(...given);
      noteLastWord(given[0]);
      const found = await proceed(...given);
      const focused = found.tests.filter(({ path }) => session.isInFocus(path));
      resident.consider(focused, given[0], search._context?.config);
      return { ...found, tests: session.likeliestFirst(focused, ({ path }) => path) };
    });
    // Its exports cannot be assigned to.
    const runCLI = { value: module.exports.runCLI, writable: true, enumerable: true };
    const others = Object.getOwnPropertyDescriptors(module.exports);
    module.exports = Object.defineProperties({}, { ...others, runCLI });
    around(module.exports, "runCLI", resident.run);
  });
  resident.install();
  afterLoading(/\/node_modules\/jest-circus\/(build\/)?runner\.js$/, (module) => {
    if (typeof module.exports === "function") around(module, "exports", runFile);
    else around(module.exports, "default", runFile);
  });
}

function noteLastWord({ testFailureExitCode, testResultsProcessor, globalTeardown, reporters }) {
  if (Number(testFailureExitCode) === 0) lastWord.report();
  lastWord.noteModules([testResultsProcessor, globalTeardown, ...(reporters ?? []).flat()]);
}

async function runFile(proceed, given) {
  if (!session.isMember()) return proceed(...given);
  const [, , environment, runtime, file] = given;
  compiling.recheck(runtime);
  if (session.hasSeenEnough()) throw new Error("hollow has seen enough");
  offerTo(environment.global); // Jest has copied the main context's globals over ours
  const observe = observer(file, environment.global);
  const handle = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, circus) => {
    const handled = handle?.(event, circus);
    observe(event, circus);
    return handled;
  };
  session.enter(file);
  try {
    return await proceed(...given);
  } catch (error) {
    session.fail(inCopy(file), error, { inTest: false });
    throw error;
  } finally {
    session.enter(null);
    session.hasSeenEnough();
  }
}

const titlesOf = (test) => (test.parent ? [...titlesOf(test.parent), test.name] : []);
// Jest pairs what was thrown with an error that says where the test was defined.
const thrown = (error) => (Array.isArray(error) ? (error[0] ?? error[1]) : error);

function observer(file, sandbox) {
  const idOf = session.namer();
  const passedOver = new WeakSet();
  let raw; // by the time that a test is done, Jest has reworded what node:assert threw
  return ({ name, test, error }, circus) => {
    if (name === "run_start" && state.plan.warmsUp) {
      Object.assign(circus.rootDescribeBlock, { children: [], hooks: [] });
    }
    if (name === "test_start") raw = null;
    if (name === "test_fn_failure" || name === "hook_failure") raw ??= error;
    const id = test && idOf(test, file, titlesOf(test));
    if (name === "test_start" && (!session.isWanted(file, id) || session.hasSeenEnough())) {
      passedOver.add(Object.assign(test, { mode: "skip" }));
    } else if (name === "test_start") {
      session.start(file, id);
    } else if (name === "test_fn_success" && session.isDoomed(id)) {
      test.errors.push(session.doomsError());
    } else if ((name === "test_skip" || name === "test_todo") && !passedOver.has(test)) {
      session.end(id, "skipped");
    } else if (name === "test_done") {
      const isFinal = test.invocations > (parseInt(sandbox[RETRIES], 10) || 0);
      if (test.errors.length && isFinal) session.fail(id, raw ?? thrown(test.errors[0]));
      session.end(id, test.errors.length ? "failed" : "passed");
    } else if (name === "run_finish" && circus.unhandledErrors.length) {
      session.fail(inCopy(file), thrown(circus.unhandledErrors[0]), { inTest: false });
    }
  };
}

module.exports = { install };
