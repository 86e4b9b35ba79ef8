// Notice what a test relies on beyond its copy: a port, a child, the clock, chance.
// The lab does not take such a test's failure at face value.
"use strict";

const childProcess = require("child_process");
const net = require("net");
const vm = require("vm");
const { before } = require("./hooks.cjs");
const { state, emit } = require("./state.cjs");

const MOST_LOOKS = 50; // at the stack, for one test
const servers = new Set();
let place, noted, looks;

function isNoted() {
  const here = state.locate(globalThis);
  if (here !== place) [place, noted, looks] = [here, false, 0];
  return noted;
}

function note() {
  if (isNoted()) return;
  noted = true;
  emit("outward", place.file, place.test);
}

function noteWrite(path) {
  note();
  emit("written", path);
}

/** Runners start children and timers too, so only the project's own calls count. */
function noteIfOwn(depth) {
  if (isNoted() || looks++ >= MOST_LOOKS) return;
  const { prepareStackTrace, stackTraceLimit } = Error;
  const files = (_, frames) => frames.map((frame) => String(frame.getFileName()));
  Object.assign(Error, { prepareStackTrace: files, stackTraceLimit: 6 + depth });
  const { stack } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const callers = [...stack].filter((file) => !file.startsWith(__dirname)).slice(0, depth);
  const isOwn = (file) => file.includes(state.plan.copy) && !file.includes("/node_modules/");
  if (callers.some(isOwn)) note();
}

function addressOf([first]) {
  const given = Array.isArray(first) ? first[0] : first;
  const address = typeof given === "object" ? (given?.path ?? given?.port) : given;
  return typeof address === "function" ? 0 : Number(address ?? 0) || address;
}

function noteAddress(address) {
  const isPrivate = !Number(address) && (!address || address === "0");
  if (!isPrivate && !String(address).startsWith(state.plan.lab)) note();
}

function watchChance(math) {
  before(math, "random", () => noteIfOwn(1));
}

function install() {
  before(net.Server.prototype, "listen", (given, server) => {
    servers.add(server.once("close", () => servers.delete(server)));
    noteAddress(addressOf(given));
  });
  before(net.Socket.prototype, "connect", (given) => {
    const address = addressOf(given);
    if (![...servers].some((server) => server.address()?.port === address)) noteAddress(address);
  });
  const spawning = () => (state.locate(globalThis).test ? note() : noteIfOwn(8));
  before(childProcess.ChildProcess.prototype, "spawn", spawning);
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    before(childProcess, name, spawning);
  }
  for (const name of ["setTimeout", "setInterval"]) {
    before(globalThis, name, ([, delay]) => delay > 0 && noteIfOwn(1));
  }
  before(require("timers/promises"), "setTimeout", ([delay]) => delay > 0 && noteIfOwn(1));
  watchChance(Math);
}

function prepare(context) {
  watchChance(vm.runInContext("globalThis.Math", context));
  return context;
}

module.exports = { install, prepare, noteWrite };
