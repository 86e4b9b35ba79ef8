// Observe Mocha, whichever program starts it.
"use strict";

const { resolve } = require("path");
const { around, before, afterLoading } = require("./hooks.cjs");
const lastWord = require("./last_word.cjs");
const session = require("./session.cjs");
const { state, emit, inCopy } = require("./state.cjs");

const PATH = /^[./]|\.[cm]?[jt]s$/;

function install() {
  require("./mocha_resident.cjs").install();
  afterLoading(/\/node_modules\/mocha\/lib\/mocha\.c?js$/, ({ exports: Mocha }) => {
    const isWorker = /\/mocha\/lib\/nodejs\/worker\.c?js$/.test(process.argv[1]);
    const isOurs = () => (isWorker ? session.isMember() : session.begin("mocha"));
    const narrow = (_, mocha) => {
      if (isOurs()) mocha.files = mocha.files.filter((file) => !session.isLeftOut(resolve(file)));
    };
    around(Mocha.prototype, "loadFilesAsync", (proceed, given) =>
      proceed(...given).catch((error) => {
        if (isOurs()) session.fail(null, error, { inTest: false });
        throw error;
      }),
    );
    before(Mocha.prototype, "loadFilesAsync", narrow);
    before(Mocha.prototype, "loadFilesAsync", (_, { suite }) => {
      if (state.plan.record && isOurs()) watchLoading(suite);
    });
    before(Mocha.prototype, "run", narrow);
    let busy = false; // a test may run a Mocha of its own
    const mayForgive = () => !busy && isOurs() && lastWord.report();
    before(Mocha.prototype, "passOnFailingTestSuite", mayForgive);
    before(Mocha.prototype, "reporter", ([name]) => PATH.test(name) && mayForgive());
    // A hook that calls `process.exit()` leaves before Mocha has set its exit code.
    if (state.plan.record) process.on("exit", () => busy && lastWord.report());
    before(Mocha.Runner.prototype, "run", (_, runner) => {
      if (busy || !isOurs()) return;
      busy = true;
      observe(runner.once("end", () => (busy = false)));
    });
  });
}

/** Tells of each test file that sets the scene for the others, which no trial may leave out. */
function watchLoading(root) {
  const hooks = () => [root._beforeAll, root._beforeEach, root._afterEach].flat().length;
  const scene = () => JSON.stringify([hooks(), process.env, Object.keys(globalThis)]);
  let was;
  // Mocha's own listener comes first, and sets its globals.
  root.on("pre-require", () => (was = scene()));
  root.on("post-require", (_, file) => scene() !== was && emit(`sets-scene:${inCopy(file)}`));
}

const fileOf = (item) => item.file ?? (item.parent ? fileOf(item.parent) : "");

const failAfterwards = (run, [done]) => run((error) => done(error ?? session.doomsError()));

function observe(runner) {
  const idOf = session.namer();
  const nameOf = (test) => idOf(test, fileOf(test), test.titlePath());
  // Named before any is dropped. A retry is a clone, which keeps the name of its first try.
  runner.suite.eachTest(nameOf);
  const firstTry = (test) => test.retriedTest?.() ?? test;
  const prune = (suite) => {
    suite.tests = suite.tests.filter((test) => session.isWanted(fileOf(test), nameOf(test)));
    suite.suites.forEach(prune);
  };
  if (!runner.suite.hasOnly()) prune(runner.suite);
  let current = null;
  const end = (outcome) => {
    if (current) session.end(current, outcome);
    current = null;
  };
  const start = (test) => session.start(fileOf(test), (current = nameOf(firstTry(test))));
  runner.on("suite", (suite) => session.enter(fileOf(suite)));
  runner.on("test", (test) => {
    start(test);
    if (session.isDoomed(current)) around(test, "run", failAfterwards);
  });
  runner.on("pass", () => end("passed"));
  runner.on("pending", (test) => {
    if (!current) start(test);
    end("skipped");
  });
  runner.on("fail", (item, error) => {
    const test = item.type === "test" && item.parent ? nameOf(firstTry(item)) : current;
    session.fail(test ?? (inCopy(fileOf(item)) || null), error);
    end("failed");
  });
  runner.on("test end", () => session.hasSeenEnough() && runner.abort());
}

module.exports = { install };
