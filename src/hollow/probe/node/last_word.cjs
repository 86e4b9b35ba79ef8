// Notice what may turn a runner's failure into exit code 0. The lab then finds out whether it does.
"use strict";

const { before } = require("./hooks.cjs");
const { state, emit } = require("./state.cjs");

const report = () => emit("may-have-last-word");

const isProjects = (place) =>
  typeof place === "string" && place.includes(`${state.plan.copy}/`) && !place.includes("/node_modules/");

/** Of the reporters and the like that a runner is to load. */
const noteModules = (paths) => paths.some(isProjects) && report();

function isCalledByProject() {
  const frames = String(new Error().stack).split("\n").slice(1);
  return isProjects(frames.find((frame) => !/\bnode:/.test(frame) && !frame.includes(__dirname)));
}

function install() {
  let isListening = false;
  process.on("newListener", (event) => {
    isListening ||= ["exit", "beforeExit"].includes(event) && isCalledByProject();
  });
  before(process, "exit", () => state.leads && isCalledByProject() && report());
  before(process, "emit", ([event]) => event === "exit" && state.leads && isListening && report());
}

module.exports = { install, report, noteModules };
