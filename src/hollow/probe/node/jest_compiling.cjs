// Let Jest compile as little as it can for each trial, and never reuse what a mutant has changed.
"use strict";

const { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, utimesSync } = require("fs");
const vm = require("vm");
const { around, before, afterLoading } = require("./hooks.cjs");
const { changedFiles } = require("./resident.cjs");
const { state } = require("./state.cjs");

function install() {
  afterLoading(/\/node_modules\/ts-jest\/dist\/.*compiler\/ts-compiler\.js$/, ({ exports }) => {
    for (const name of ["getResolvedModules", "getCompiledOutput"]) {
      before(exports.TsCompiler.prototype, name, (_, compiler) => refresh(compiler));
    }
  });
}

const scripts = new Map(); // by file
const keepScripts = () => around(vm, "compileFunction", compileOnce);

/** Jest 30 compiles every package, its own too, for each test file. A script is compiled once. */
function compileOnce(proceed, given) {
  const [code, parameters, { filename, parsingContext } = {}] = given;
  if (!parsingContext || !filename?.includes("/node_modules/")) return proceed(...given);
  const text = `(function (${parameters}) {\n${code}\n})`;
  if (scripts.get(filename)?.text !== text) {
    // An `import()` belongs to the test file that first ran it.
    const isBound = /^#!|\bimport\s*\(/.test(code);
    scripts.set(filename, { text, script: !isBound && scriptOf(text, filename) });
  }
  const { script } = scripts.get(filename);
  return script ? script.runInContext(parsingContext) : proceed(...given);
}

function scriptOf(text, filename) {
  try {
    return new vm.Script(text, { filename, lineOffset: -1 });
  } catch {
    return null; // Jest words the error in its own way
  }
}

const refreshedFor = new Map(); // by each of ts-jest's compilers
let recheckedFor;

/** Jest would not compile a file again, and so not check its types, for a change in another. */
function recheck(runtime) {
  const { stays, whole, record } = state.plan;
  if (!stays || record || recheckedFor === state.plan) return;
  recheckedFor = state.plan;
  const files = changedFiles().filter((file) => /\.[cm]?tsx?$/.test(file));
  const checkers = [...refreshedFor.keys()].filter((compiler) => compiler._languageService);
  if (whole || checkers.some((compiler) => changesTypes(compiler, files))) {
    runtime._scriptTransformer._cache.transformedFiles.clear();
  }
}

/** Whether these files now show their importers other types than in the last trial. */
function changesTypes(compiler, files) {
  const old = files.map((file) => declarationsOf(compiler, file));
  refresh(compiler);
  return files.some((file, index) => !old[index] || old[index] !== declarationsOf(compiler, file));
}

const declarations = new Map(); // by file and content

/** Of the file as the compiler last read it. Null if it has not. */
function declarationsOf(compiler, file) {
  const content = compiler._fileContentCache?.get(file);
  const key = `${file}\0${content}`;
  try {
    if (content !== undefined && !declarations.has(key)) {
      const { outputFiles } = compiler._languageService.getEmitOutput(file, true, true);
      declarations.set(key, outputFiles.at(-1).text);
    }
  } catch {
    // The file is not in its program.
  }
  return declarations.get(key) ?? null;
}

/** ts-jest remembers each file as it last read it, which may have been in an earlier trial. */
function refresh(compiler) {
  if (refreshedFor.get(compiler) === state.plan) return;
  refreshedFor.set(compiler, state.plan);
  for (const file of state.plan.changeable) {
    compiler._cachedReadFile?.cache?.delete(file);
    const known = compiler._fileContentCache?.get(file);
    const now = known !== undefined && existsSync(file) ? readFileSync(file, "utf8") : known;
    if (now !== known) compiler._updateMemoryCache(now, file);
  }
}

const firstWritten = new Map(); // by file and content

/** The cache lies in the temp folder, which each trial gets afresh. */
function prepareCache() {
  const usual = `${require("os").tmpdir()}/jest_${process.getuid().toString(36)}`;
  if (usual.startsWith(state.plan.lab) && !existsSync(usual)) {
    mkdirSync(state.plan.cache, { recursive: true });
    try {
      symlinkSync(state.plan.cache, usual);
    } catch {
      // Another Jest got there first.
    }
  }
  // A file with a new date is compiled again, and ts-jest checks all that import it.
  for (const file of state.plan.stays ? state.plan.changeable.filter(existsSync) : []) {
    const key = `${file}\0${readFileSync(file, "latin1")}`;
    if (!firstWritten.has(key)) firstWritten.set(key, statSync(file).mtimeMs / 1000);
    utimesSync(file, firstWritten.get(key), firstWritten.get(key));
  }
}

module.exports = { install, keepScripts, prepareCache, recheck };
