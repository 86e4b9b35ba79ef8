// Keep a process in its copy: out of the user's tree, and out of the packages that are shared.
"use strict";

const fs = require("fs");
const Module = require("module");
const { basename, dirname, join, resolve } = require("path");
const { fileURLToPath } = require("url");
const { around, before } = require("./hooks.cjs");
const { state, emit } = require("./state.cjs");

const { native: realpath } = fs.realpathSync;
const { existsSync, constants } = fs;
const { cwd } = process; // a test may count the calls of its mock
const WRITING = constants.O_WRONLY | constants.O_RDWR | constants.O_CREAT;
// Which argument each function changes. Those on entries leave a link's target alone.
const ON_CONTENT = { writeFile: 0, appendFile: 0, truncate: 0, chmod: 0, open: 0, copyFile: 1 };
const ON_ENTRY = { mkdir: 0, mkdtemp: 0, rm: 0, rmdir: 0, unlink: 0, symlink: 1, link: 1, cp: 1 };
const LOOKS = ["access", "stat", "lstat", "realpath", "open", "readFile"];
const LISTINGS = ["readdir", "opendir"];

const OF_A_TOOL = /\/(node_modules|coverage|\.nyc_output)(\/|$)/;
const VITESTS_TOKEN = /\/vitest(\/\.vitest-secret-token[^/]*)?$/; // its first run on a machine makes it
const made = new Set(); // paths in the copy
let hasTempFolder = false;

const isUnder = (path, folder) => path.startsWith(`${folder}/`);
const isShared = (path) => state.plan.shared.some((folder) => isUnder(path, folder));

function absolute(path) {
  if (path?.href) return fileURLToPath(path);
  if (typeof path !== "string" && !Buffer.isBuffer(path)) return "/dev/fd";
  return resolve(String(path).startsWith("/") ? "/" : cwd(), String(path));
}

function real(path) {
  try {
    return realpath(path);
  } catch {
    return join(real(dirname(path)), basename(path));
  }
}

/** The three forms of a file system function, each with its way to report an error. */
function eachForm(name, check) {
  const reporting = (report) => (proceed, given) => {
    const error = check(given);
    return error ? report(error, given) : proceed(...given);
  };
  const raise = (error) => {
    throw error;
  };
  around(fs, `${name}Sync`, reporting(raise));
  around(fs, name, reporting((error, given) => process.nextTick(given.at(-1), error)));
  around(fs.promises, name, reporting((error) => Promise.reject(error)));
}

/** Whether this process has made something that will be cleared away before the next trial. */
const hasMadeFiles = () => hasTempFolder || [...made].some(existsSync);

function noteWrite(path, name) {
  const { copy, desk } = state.plan;
  hasTempFolder ||= name === "mkdtemp" && isUnder(path, desk);
  if (isUnder(path, copy) && !OF_A_TOOL.test(path.slice(copy.length))) made.add(path);
}

/** What a write to `path`, which really goes to `target`, would harm. */
function ownerOf(path, target) {
  const { root, lab, linksOut } = state.plan;
  if (isShared(target)) return "node_modules, which it shares,";
  if (linksOut.some((link) => isUnder(`${path}/`, link)) && !isUnder(target, lab)) {
    return "what lies behind this link";
  }
  return isUnder(target, root) && !isUnder(target, lab) ? "your working tree" : null;
}

/** `changedElsewhere` hears of each write that another worker could meet. */
function guard(changedElsewhere) {
  function refusal(given, name) {
    const path = absolute(given);
    if (/^\/(dev|proc)\//.test(path)) return null;
    if (!isUnder(path, state.plan.lab) && !VITESTS_TOKEN.test(path)) changedElsewhere(path);
    if (name === "mkdir" && existsSync(path)) return null;
    noteWrite(path, name);
    const target = name in ON_CONTENT ? real(path) : join(real(dirname(path)), basename(path));
    const owner = ownerOf(path, target);
    const message = `EROFS: hollow keeps ${owner} read-only, '${path}'`;
    return owner && Object.assign(new Error(message), { code: "EROFS", path });
  }
  const writes = (flags) =>
    typeof flags === "number" ? flags & WRITING : /^[wa]|^rs?\+/.test(flags);
  for (const [name, index] of Object.entries({ ...ON_CONTENT, ...ON_ENTRY })) {
    eachForm(name, (given) =>
      name === "open" && (typeof given[1] === "function" || !writes(given[1]))
        ? null
        : refusal(given[index], name),
    );
  }
  eachForm("rename", ([from, to]) => refusal(from, "rename") ?? refusal(to, "rename"));
}

/** Such a look may find what another worker has written, or a mutant has left. */
function noteLooksElsewhere() {
  const told = new Set();
  const look = (ending) => ([given]) => {
    const path = absolute(given) + ending;
    if (isUnder(path, state.plan.lab) || OF_A_TOOL.test(path) || told.has(path)) return;
    told.add(path);
    emit("looked", path);
  };
  for (const name of LOOKS) eachForm(name, look(""));
  for (const name of LISTINGS) eachForm(name, look("/"));
  before(fs, "existsSync", look(""));
}

function beforeReading(notice) {
  eachForm("readFile", (given) => void notice(given, absolute(given[0])));
}

/** A shared package lives in the user's tree, so what it requires of the project is found there. */
function redirect() {
  const { root, copy, watched } = state.plan;
  around(Module, "_resolveFilename", (proceed, given) => {
    const found = proceed(...given);
    if (typeof found !== "string" || !isUnder(found, root) || isShared(found)) return found;
    const moved = copy + found.slice(root.length);
    return existsSync(moved) ? moved : found;
  });
  const originals = new Map(watched.map((file) => [`${root}/${file}`, file]));
  const note = (path) => originals.has(path) && emit("escaped", originals.get(path));
  if (state.plan.record) beforeReading((_, path) => note(path));
}

/** A linter is to judge the edit, not the counters around it. */
function hideCounters() {
  const { copy, plain, counted } = state.plan;
  const texts = new Map(counted.map((file, index) => [`${copy}/${file}`, `${plain}${index}`]));
  beforeReading((given, path) => (given[0] = texts.get(path) ?? given[0]));
}

module.exports = { guard, hasMadeFiles, noteLooksElsewhere, redirect, hideCounters };
