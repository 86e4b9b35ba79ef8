// Observe node:test from inside the process that runs a test file.
"use strict";

const { isMainThread } = require("worker_threads");
const { before } = require("./hooks.cjs");
const session = require("./session.cjs");
const { state, now, emit, inCopy, isInSession } = require("./state.cjs");

const HARNESS = "NativeModule internal/test_runner/harness";
const FLOOR = /^--test-coverage-(lines|branches|functions)(=|$)/;
const CONFIGURED = /^--(experimental-)?(default-)?config-file/;
// The last of an option counts. These are spelled as no user would, so that one restart is all.
const NO_FLOORS = ["lines", "branches", "functions"].map((what) => `--test-coverage-${what}=00`);
const isFileProcess = isMainThread && Boolean(process.env.NODE_TEST_CONTEXT) && !isInSession();
const isParent = !process.env.NODE_TEST_CONTEXT && process.execArgv.includes("--test");
const idOf = session.namer();
let testsSeen = 0;

const isUnwanted = (file) => session.isLeftOut(file) || !session.isInFocus(file);

function exitIfUnwanted() {
  if (!isFileProcess) return;
  const file = process.argv[1];
  if (isUnwanted(file)) process.exit(0);
  session.begin("node:test", process.ppid, inCopy(file));
  if (session.hasSeenEnough()) process.exit(1);
}

/** A floor would count the probe's own files, and Node has read its options by now. */
function restartWithoutCoverageFloor() {
  if (!isParent || isInSession()) return;
  const { execPath, execArgv, argv } = process;
  if (execArgv.at(-1) === NO_FLOORS.at(-1)) return;
  if (!execArgv.some((word) => FLOOR.test(word) || CONFIGURED.test(word))) return;
  const options = [...execArgv, ...NO_FLOORS];
  const { spawnSync } = require("child_process");
  const { status } = spawnSync(execPath, [...options, ...argv.slice(1)], { stdio: "inherit" });
  process.exit(status ?? 1);
}

function install(script) {
  if (isFileProcess) watchFile(script);
  if (isParent && !/test-isolation[= ]none/.test(process.execArgv.join(" "))) {
    if (isInSession()) return;
    emit("session", "node:test", process.pid);
    leadFiles();
    // A configuration file may switch isolation off.
    const mayRunTests = process.execArgv.some((word) => CONFIGURED.test(word));
    if (mayRunTests) atNextTest((prototype) => observe(prototype, script));
    return;
  }
  const isLoaded = () => process.moduleLoadList.includes(HARNESS);
  const begin = () => {
    if (isFileProcess || (!state.leads && session.begin("node:test"))) {
      atNextTest((prototype) => observe(prototype, script));
      if (!isFileProcess) leadFiles(); // it may call `run`
    }
  };
  // Without isolation, Node 26 has started the harness before it preloads anything.
  if (isParent && isLoaded() && process.listenerCount("beforeExit")) return begin();
  // Nothing public says that node:test was imported, but its first act is to wait for the exit.
  process.on("newListener", function onListener(event) {
    if (event !== "beforeExit" || !isLoaded()) return;
    process.off("newListener", onListener);
    begin();
  });
}

function leadFiles() {
  before(require("child_process").ChildProcess.prototype, "spawn", ([options]) => {
    const sets = (name) => (pair) => pair.startsWith(`${name}=`);
    if (testsSeen || !options.envPairs?.some(sets("NODE_TEST_CONTEXT"))) return;
    if (state.leads) options.envPairs = options.envPairs.filter((p) => !sets(state.plan.owner)(p));
    const hasSetUp = process.execArgv.some((word) => word.startsWith("--test-global-setup"));
    if (hasSetUp || require("./counters.cjs").hasRunHere()) emit("needs-parent");
    // Starting Node only for it to leave at once would cost more than most test files do.
    const file = require("path").resolve(options.args.at(-1));
    if (isUnwanted(file)) Object.assign(options, { file: "true", args: ["true"] });
  });
}

/** A file passes or fails as a whole too, and need not use node:test at all. */
function watchFile(file) {
  const [id, started] = [inCopy(file), now()];
  let uncaught;
  session.enter(file);
  process.on("uncaughtExceptionMonitor", (error) => (uncaught ??= error));
  process.on("exit", (code) => {
    if (code && !session.hasFailed() && (uncaught || !state.place.test)) {
      session.fail(id, uncaught ?? new Error(`It exited with ${code}.`), { inTest: false });
    }
    if (!testsSeen) {
      session.start(file, id, started);
      if (session.isDoomed(id)) session.doomAfterwards(id);
      session.end(id, code ? "failed" : "passed");
    }
    session.hasSeenEnough();
  });
}

/** Tests are asynchronous resources, which is the one way to meet their class. */
function atNextTest(use) {
  const hook = require("async_hooks").createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      hook.disable();
      let prototype = resource;
      while (prototype.constructor.name !== "Test" || !Object.hasOwn(prototype, "postRun")) {
        prototype = Object.getPrototypeOf(prototype);
        if (prototype === Object.prototype) return;
      }
      use(prototype);
    },
  });
  hook.enable();
}

const titlesOf = (test) => (test.parent ? [...titlesOf(test.parent), test.name] : []);
const isTest = (test) => test.constructor.name === "Test" && Boolean(test.parent);
const isChildsFile = (test) => test.constructor.name === "FileTest";
const mayHoldTests = ({ fn }) => fn.length > 0 || /\b(test|it)\s*[.(]/.test(fn);

function observe(prototype, script) {
  const running = new Map(); // each test that has started, and whether it is passed over
  const fileOf = (test) => (isParent ? (test.loc?.file ?? script) : script);
  const nameOf = (test) => idOf(test, fileOf(test), titlesOf(test));
  before(prototype, "run", (_, test) => {
    if (!isTest(test)) return;
    testsSeen += 1;
    const isBlurred = !session.isInFocus(fileOf(test), nameOf(test)) && !mayHoldTests(test);
    const unwanted = isBlurred || session.isLeftOut(nameOf(test)) || session.hasSeenEnough();
    running.set(test, unwanted);
    if (unwanted) Object.assign(test, { fn() {}, skipped: true, expectedAssertions: null });
    else session.start(fileOf(test), nameOf(test));
  });
  before(prototype, "postRun", (_, test) => {
    if (!test.parent || test.hookType || running.get(test) || isChildsFile(test)) return;
    if (isTest(test) && session.isDoomed(nameOf(test))) test.fail(session.doomsError());
    const { error } = test;
    const isOwn = error && !["subtestsFailed", "cancelledByParent"].includes(error.failureType);
    const excused = test.isTodo || test.skipped;
    if (isOwn && !excused) {
      session.fail(nameOf(test), error.cause ?? error, { inTest: isTest(test) });
    }
    if (!running.delete(test)) return;
    session.end(nameOf(test), excused ? "skipped" : error ? "failed" : "passed");
    if (running.has(test.parent)) session.enter(fileOf(test), nameOf(test.parent));
  });
}

module.exports = { exitIfUnwanted, restartWithoutCoverageFloor, install };
