// One run of a test framework, told to the lab in the same words whatever the framework.
"use strict";

const { describe, isCompilerError } = require("./failures.cjs");
const { state, now, emit, mark, exists, inCopy, isInSession } = require("./state.cjs");

const COST_OF_FAILURE = 4; // a failing test takes about as long as this many passing ones
const MOST_BROKEN_OFF = 40;
const { env, pid, ppid } = process;
const launch = {
  words: [process.execPath, ...process.execArgv, ...process.argv.slice(1)],
  cwd: process.cwd(),
  env: state.plan.record ? { ...env } : null,
};

let leader = env[state.plan.owner];
let spent = 0; // of the plan's patience
let failures = 0;
let ownFramework;

/** False for a session that a test started, whose failures are that test's business. */
function begin(framework, leadingProcess = pid, file = "") {
  if (state.leads) return true;
  if (isInSession()) {
    leader = env[state.plan.owner] = "nested";
    return false;
  }
  state.leads = true;
  env[state.plan.owner] = pid;
  [leader, ownFramework] = [leadingProcess, framework];
  emit("session", framework, leadingProcess);
  if (launch.env) emit("launch", file, launch);
  return true;
}

function beginAgain() {
  [spent, failures] = [0, 0];
  env[state.plan.owner] = pid;
  enter(null);
  emit("session", ownFramework, leader);
}

/** Whether this process is the session's own, or one of its workers. */
const isMember = () => state.leads || [pid, ppid].includes(Number(leader));

/** The same id in every copy, even where a title holds a path. */
function idOf(file, titles, twins = 0) {
  const title = titles.join(" > ").replaceAll(state.plan.copy, state.plan.root);
  return `${inCopy(file)}::${title}${twins ? ` [${twins + 1}]` : ""}`;
}

/** Names each test once, numbering those that share their titles. */
function namer() {
  const ids = new WeakMap();
  const uses = new Map();
  return (test, file, titles) => {
    if (!ids.has(test)) {
      const plain = idOf(file, titles);
      ids.set(test, idOf(file, titles, uses.get(plain)));
      uses.set(plain, (uses.get(plain) ?? 0) + 1);
    }
    return ids.get(test);
  };
}

function enter(file, test = null) {
  state.place = { file: file ? inCopy(file) : null, test };
}

function start(file, test, time = now()) {
  enter(file, test);
  spent += Boolean(spent);
  emit("start", test, inCopy(file), time);
}

function end(test, outcome, time = now()) {
  enter(state.place.file);
  if (!state.brokenOff.has(test)) emit("end", test, outcome, time);
}

/** `subject` is a test, or else the file or suite that failed outside any test. */
function fail(subject, error, { inTest = true } = {}) {
  if (state.brokenOff.has(subject)) return;
  failures += 1;
  const [kind, message] = describe(error);
  if (isCompilerError(error)) emit("rejected");
  if (kind === "checker") return;
  emit("failure", subject, kind, message);
  if (!inTest) emit("stack", String(error?.stack));
  spent += kind === "exception" && inTest ? COST_OF_FAILURE : state.plan.patience;
}

/** The session's other processes hear of it through a file. */
function hasSeenEnough() {
  const { patience, enough } = state.plan;
  if (!patience) return false;
  if (spent >= patience || state.brokenOff.size >= MOST_BROKEN_OFF) mark(`${enough}${leader}`);
  return exists(`${enough}${leader}`);
}

const isLeftOut = (name) => state.leftOut.has(inCopy(name));

/** Such a test does its work first, since a later step of the command may need that. */
const isDoomed = (test) => test === state.plan.doomed;
const doomsError = () => new Error("hollow is finding out whether a failed test fails the command");

/** For a doomed test whose result is out of reach. The runner would set the same exit code. */
function doomAfterwards(test) {
  fail(test, doomsError());
  process.exitCode = 1;
}

/** Without a `test`, whether any test of the file may be. */
function isInFocus(file, test) {
  const { focus } = state.plan;
  const pattern = focus[inCopy(file)];
  if (pattern === undefined) return !Object.keys(focus).length;
  return test === undefined || new RegExp(pattern).test(test);
}

const isWanted = (file, test) => !isLeftOut(test) && isInFocus(file, test);

/** The test files of a narrow trial, for a runner that keeps its files apart. */
function likeliestFirst(items, pathOf) {
  const rank = (item) => state.plan.likeliest.indexOf(inCopy(pathOf(item)));
  // A runner finds files that the command does not run, such as those of another shard.
  const isChosen = (item) => !state.plan.likeliest.length || rank(item) >= 0;
  const chosen = items.filter((item) => isChosen(item) && !isLeftOut(pathOf(item)));
  return chosen.sort((a, b) => rank(a) - rank(b));
}

const hasFailed = () => failures > 0;

module.exports = {
  begin,
  beginAgain,
  isMember,
  namer,
  enter,
  start,
  end,
  fail,
  hasSeenEnough,
  hasFailed,
  isDoomed,
  doomsError,
  doomAfterwards,
  isLeftOut,
  isInFocus,
  isWanted,
  likeliestFirst,
};
