// Start the probe, before the process runs any of the project's code.
"use strict";

const { state, loadPlan, emit, isInSession } = require("./state.cjs");

const STARTED = Symbol.for("hollow.probe");

function start(desk) {
  if (process[STARTED]) return; // hollow may itself be running under hollow
  Object.defineProperty(process, STARTED, { value: true });
  loadPlan(desk);
  const nodeTest = require("./node_test.cjs");
  nodeTest.exitIfUnwanted();
  nodeTest.restartWithoutCoverageFloor();
  const [files, tools] = [require("./files.cjs"), require("./tools.cjs")];
  if (state.plan.liftCoverageFloor) tools.liftCoverageFloors();
  if (tools.isLauncher || tools.isChecker) {
    files.guard(() => {});
    require("./counters.cjs").install((context) => context);
    if (tools.isChecker) process.execve = undefined; // TypeScript 7 would leave us behind
    if (tools.isLinter) files.hideCounters();
    if (tools.isChecker && !isInSession()) process.on("exit", (code) => code && emit("rejected"));
    return;
  }
  const outward = require("./outward.cjs");
  files.guard(outward.noteWrite);
  files.redirect();
  if (state.plan.record) files.noteLooksElsewhere();
  outward.install();
  if (state.plan.stays) require("./leavings.cjs").install();
  require("./counters.cjs").install(outward.prepare);
  if (require("worker_threads").isMainThread) watchProcess(tools.script);
  nodeTest.install(tools.script);
  require("./jest.cjs").install();
  require("./mocha.cjs").install();
  require("./vitest.cjs").install(tools.script);
}

function watchProcess(script) {
  const isTopLevel = !isInSession();
  emit("process", script, isTopLevel);
  if (state.plan.record) require("./last_word.cjs").install();
  process.on("uncaughtExceptionMonitor", (error) => {
    const { describe, isCompilerError } = require("./failures.cjs");
    if (isCompilerError(error)) emit("rejected");
    else if (isTopLevel && !state.leads) emit("uncaught", ...describe(error));
  });
  // Around the listeners, since some of them decide the exit code.
  require("./hooks.cjs").around(process, "emit", (proceed, given) => {
    if (given[0] !== "exit") return proceed(...given);
    const report = () => emit("exit", Number(process.exitCode ?? given[1]));
    report();
    const heard = proceed(...given);
    report();
    return heard;
  });
}

module.exports = { start };
