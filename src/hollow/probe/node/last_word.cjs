// Notice what may turn a runner's failure into exit code 0. The lab then finds out whether it does.
"use strict";

const { before } = require("./hooks.cjs");
const { state, emit, isInSession } = require("./state.cjs");

const report = () => emit("may-have-last-word");

function isProjects(place) {
  if (typeof place !== "string") return false;
  const isViteConfiguration = place.includes("/node_modules/.vite-temp/");
  const isInCopy = place.includes(`${state.plan.copy}/`) && !place.includes("/node_modules/");
  return isInCopy || isViteConfiguration;
}

/** Of the reporters and the like that a runner is to load. */
const noteModules = (paths) => paths.some(isProjects) && report();

function isCalledByProject() {
  const frames = String(new Error().stack).split("\n").slice(1);
  return isProjects(frames.find((frame) => !/\bnode:/.test(frame) && !frame.includes(__dirname)));
}

function install() {
  // A runner that stays alive does not get as far as its listeners.
  const note = () => (state.leads || !isInSession()) && isCalledByProject() && report();
  process.on("newListener", (event) => ["exit", "beforeExit"].includes(event) && note());
  before(process, "exit", note);
}

module.exports = { install, report, noteModules };
