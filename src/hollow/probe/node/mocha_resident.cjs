// Run Mocha again in the same process. Only Mocha itself and the compilers stay loaded.
"use strict";

const { readFileSync } = require("fs");
const Module = require("module");
const { fileURLToPath } = require("url");
const { isModuleNamespaceObject } = require("util").types;
const { around, before, afterLoading } = require("./hooks.cjs");
const leavings = require("./leavings.cjs");
const resident = require("./resident.cjs");
const { state, emit, isInSession } = require("./state.cjs");

const COMPILER =
  /^(ts-node|tsx|sucrase|coffeescript|esbuild-register|@(babel|swc|swc-node)\/register)(\/|$)/;
const OF_MOCHA = /\/node_modules\/mocha\//;
// In a comment, `import(` names a type.
const IMPORTS = /^(?![ \t]*(\*|\/\*\*|\/\/)).*(?<![\w$.]|@\w+ \{)import\s*\(/m;
const { cache } = require;

const isPackage = (file) => file?.includes("/node_modules/");

let kept; // the modules that stay
let isReloadable = true;
let isFirstRound = true;

function install() {
  if (isInSession() || !(state.plan.stays || state.plan.record)) return;
  let isHooked = false;
  afterLoading(/\/node_modules\/mocha\/lib\/nodejs\/esm-utils\.c?js$/, (module) => {
    isHooked = Boolean(module.exports.doImport);
    around(module.exports, "doImport", (proceed, [name]) => importAnew(module, name, proceed));
  });
  afterLoading(/\/node_modules\/mocha\/lib\/cli\/run-helpers\.c?js$/, (module) => {
    if (isHooked && module.exports.handleRequires) takeOver(module);
  });
}

/** What was imported as CommonJS can be required the next time. */
async function importAnew(module, name, proceed) {
  const request = name.href ? fileURLToPath(name) : name;
  if (!isFirstRound) return { default: module.require(request) };
  const imported = await proceed(name);
  try {
    if (kept) isReloadable &&= cache[Module._resolveFilename(request, module)].loaded;
  } catch {
    isReloadable = false;
  }
  return imported;
}

function takeOver(module) {
  const { handleRequires, runMocha } = module.exports;
  const Mocha = module.require("../..");
  let required; // by `--require`, after the compilers
  around(module.exports, "handleRequires", async (_, [names = [], ...rest]) => {
    const first = [...names, ""].findIndex((name) => !COMPILER.test(name));
    await handleRequires(names.slice(0, first), ...rest);
    keepWhatIsLoaded(Mocha);
    return handleRequires((required = names.slice(first)), ...rest);
  });
  const runAgain = async (options, done) => {
    forgetModules();
    const fresh = { ...options, ...(await handleRequires(required)), reporter: class {} };
    const mocha = new Mocha(fresh);
    around(mocha, "run", (proceed) => proceed(done));
    await runMocha(mocha, fresh);
  };
  around(module.exports, "runMocha", (proceed, [mocha, options]) => {
    if (options.parallel || options.watch || !kept) return proceed(mocha, options);
    const again = () =>
      new Promise((done, fail) => runAgain(options, done).catch(fail)).then(codeOf, giveUp);
    const serve = (code) => resident.serve(code, { again, tidy });
    around(mocha, "run", (run, [finish]) =>
      run((failures) => {
        if (canReload()) emit("reloadable");
        return state.plan.stays ? serve(codeOf(failures)) : finish(failures);
      }),
    );
    const running = proceed(mocha, options);
    return state.plan.stays ? running.catch(() => serve(1)) : running;
  });
}

const codeOf = (failures) => Number(failures > 0);

/** A type error is the mutant's. Any other failure to load is left for a new process to judge. */
function giveUp(error) {
  emit(error?.name === "TSError" ? "rejected" : "refused");
  return 1;
}

function keepWhatIsLoaded(Mocha) {
  isReloadable &&= !resident.isStartUnrepeatable();
  kept = new WeakSet(Object.values(cache));
  before(Module.prototype, "_compile", ([code], module) => {
    if (code.includes("import") && !stays(module) && IMPORTS.test(code)) outlasts(module.filename);
  });
  if (state.plan.stays) leavings.remember(Mocha);
}

/** A compiler loads its plugins when it first needs them. */
function stays(module) {
  const { filename, parent } = module;
  if (kept.has(module) || OF_MOCHA.test(filename)) return true;
  return Boolean(isPackage(filename) && parent && !OF_MOCHA.test(parent.filename) && stays(parent));
}

const passing = () => Object.entries(cache).filter(([, module]) => !stays(module));

/** For a module that is not loaded anew. A package's may hold state, and the project's a mutant. */
function outlasts(file) {
  if (isPackage(file)) emit("spoilable");
  else isReloadable = false;
}

function canReload() {
  for (const [file, { exports, children = [] }] of passing()) {
    if (isModuleNamespaceObject(exports)) outlasts(file); // Node never forgets an ES module
    const borrowed = children.filter((child) => stays(child) && !OF_MOCHA.test(child.filename));
    for (const { filename } of borrowed) outlasts(filename);
    isReloadable &&= !file.endsWith(".node");
  }
  return isReloadable;
}

async function tidy() {
  leavings.stopTimers();
  return canReload() && (await leavings.comesToRest()) && leavings.undo();
}

function forgetModules() {
  isFirstRound = false;
  for (const [file, module] of passing()) {
    delete cache[file];
    if (module.parent?.children) module.parent.children = [];
  }
  const compiler = process[Symbol.for("ts-node.register.instance")];
  if (compiler) refresh(compiler);
}

/** ts-node would check a file against the types that its imports had in an earlier trial. */
function refresh(compiler) {
  for (const file of resident.changedFiles().filter((name) => /\.[cm]?tsx?$/.test(name))) {
    try {
      compiler.compile(readFileSync(file, "utf8"), file);
    } catch {
      // It will object again if a test loads the file.
    }
  }
}

module.exports = { install };
