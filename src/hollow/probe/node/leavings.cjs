// Undo what a trial did to the things that it shares with later trials in the same process:
// globals, Node's own modules, listeners and timers.
"use strict";

const { ChildProcess } = require("child_process");
const Module = require("module");
const net = require("net");
const timers = require("timers");
const { around, before } = require("./hooks.cjs");
const { state, emit } = require("./state.cjs");

const DEPTH = 2; // as far as `fs.promises.readFile` or `http.Server.prototype.listen`
const PATIENCE_MS = 100;
// These keep state where it can be neither seen nor put back.
const OPAQUE =
  /^(node:)?(cluster|dgram|diagnostics_channel|dns|domain|http[s2]?|inspector|net|sqlite|tls)\b/;
const { setImmediate, setTimeout, clearTimeout } = timers;
const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty, isExtensible } = Reflect;
const { is } = Object;

const saved = new Map(); // each object's own properties
const assignments = []; // each takes back one that went through a setter
const settings = []; // each puts back a value whose setter cannot be watched
const started = new Set(); // timers
const open = new Set(); // servers and children, even those that would let the process end
let listeners, folder, mask;

const isObject = (value) => Object(value) === value;
const isPrivate = (key) => typeof key !== "string" || key.startsWith("_");
const isNamespace = (value) => [Object.prototype, null].includes(Object.getPrototypeOf(value));

function save(object, depth = DEPTH) {
  if (!isObject(object) || saved.has(object) || !isExtensible(object)) return;
  const own = new Map();
  saved.set(object, own);
  for (const key of ownKeys(object)) {
    if (depth) watchAccessor(object, key);
    own.set(key, getOwnPropertyDescriptor(object, key));
    const { value } = own.get(key);
    if (!isObject(value) || isPrivate(key)) continue;
    const isShallow = typeof value === "function" || Array.isArray(value) || isNamespace(value);
    if (key === "prototype") save(value, 0);
    else if (depth > 1 && isShallow) save(value, depth - 1);
  }
}

/** Such as `performance` or `fs.promises`, which reading sooner would load. */
function watchAccessor(object, key) {
  const { get, set, configurable } = getOwnPropertyDescriptor(object, key);
  if (!get || isPrivate(key)) return;
  if (set && !configurable) {
    const was = get.call(object);
    settings.push(() => is(get.call(object), was) || set.call(object, was));
  }
  const watched = {
    get() {
      const value = get.call(this);
      save(value, 0);
      return value;
    },
    set(value) {
      if (this === object) assignments.push(set.bind(object, get.call(object)));
      set.call(this, value);
    },
  };
  defineProperty(object, key, { get: watched.get, set: set && watched.set });
}

/** False if something cannot be put back. */
function restore(object, own) {
  let done = isExtensible(object);
  for (const key of ownKeys(object)) {
    if (own.has(key) || deleteProperty(object, key)) continue;
    // Under a symbol, a library such as `fetch` keeps what it sets up once.
    if (typeof key === "symbol") own.set(key, getOwnPropertyDescriptor(object, key));
    else done = false;
  }
  for (const [key, was] of own) {
    const now = getOwnPropertyDescriptor(object, key);
    if (!now || !areSame(now, was)) done = defineProperty(object, key, was) && done;
  }
  return done;
}

const areSame = (a, b) =>
  is(a.value, b.value) &&
  a.get === b.get &&
  a.set === b.set &&
  a.writable === b.writable &&
  a.configurable === b.configurable;

const listenersOf = (emitter) =>
  new Map(emitter.eventNames().map((event) => [event, emitter.rawListeners(event)]));

function restoreListeners(emitter, byEvent) {
  for (const event of new Set([...emitter.eventNames(), ...byEvent.keys()])) {
    const [was, now] = [byEvent.get(event) ?? [], emitter.rawListeners(event)];
    for (const listener of now) if (!was.includes(listener)) emitter.off(event, listener);
    for (const listener of was) if (!now.includes(listener)) emitter.on(event, listener);
  }
}

/** Before a runner takes hold of the timer functions. */
function install() {
  for (const owner of [globalThis, timers]) {
    for (const name of ["setTimeout", "setInterval"]) {
      around(owner, name, (proceed, given) => {
        const timer = proceed(...given);
        if (listeners) started.add(timer);
        return timer;
      });
    }
  }
}

/** Whether anything but its output would keep the process from ending. */
function isBusy() {
  const active = process.getActiveResourcesInfo();
  return active.length > 2 || active.some((kind) => kind !== "PipeWrap");
}

/** Takes the present state for the clean one. `shared` are a runner's own objects. */
function remember(...shared) {
  const track = (_, thing) => open.add(thing.once("close", () => open.delete(thing)));
  before(net.Server.prototype, "listen", track);
  before(ChildProcess.prototype, "spawn", track);
  around(Module, "_load", (proceed, given) => {
    const loaded = proceed(...given);
    if (Module.isBuiltin(given[0])) save(loaded);
    if (OPAQUE.test(given[0]) && Module.isBuiltin(given[0])) emit("spoilable");
    return loaded;
  });
  before(process, "dlopen", () => state.place.file && emit("spoilable"));
  for (const object of [process, globalThis, Module, ...shared]) save(object);
  const { env, stdout, stderr } = process;
  for (const object of [env, stdout, stderr, console, Module._extensions]) save(object, 0);
  save(Buffer);
  listeners = [process, stdout, stderr].map((emitter) => [emitter, listenersOf(emitter)]);
  [folder, mask] = [process.cwd(), process.umask()];
}

function stopTimers() {
  for (const timer of started) clearTimeout(timer);
  started.clear();
}

/** Whether nothing that a test started is still going, or is so for long. */
async function comesToRest() {
  await new Promise(setImmediate);
  for (let waited = 0; open.size || isBusy(); waited += 5) {
    if (waited > PATIENCE_MS) return false;
    await new Promise((resolve) => setTimeout(resolve, 5));
    await new Promise(setImmediate);
  }
  return true;
}

/** Whether the process is now as it was. */
function undo() {
  stopTimers();
  for (const [emitter, byEvent] of listeners) restoreListeners(emitter, byEvent);
  while (assignments.length) assignments.pop()();
  for (const putBack of settings) putBack();
  const done = [...saved].map(([object, own]) => restore(object, own)).every(Boolean);
  process.chdir(folder);
  process.umask(mask);
  process.exitCode = undefined;
  return done;
}

module.exports = { install, remember, stopTimers, comesToRest, undo };
