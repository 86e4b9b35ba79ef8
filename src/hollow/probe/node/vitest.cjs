// Observe Vitest: a reporter in its main process, and the current task in each worker.
"use strict";

const { isMainThread } = require("worker_threads");
const { hasRunHere } = require("./counters.cjs");
const { around } = require("./hooks.cjs");
const lastWord = require("./last_word.cjs");
const resident = require("./resident.cjs");
const session = require("./session.cjs");
const { state, now, inCopy } = require("./state.cjs");

const PROGRAM = /\/node_modules\/vitest\/(vitest\.mjs|dist\/cli\.js)$/;
const OUTCOMES = { pass: "passed", fail: "failed" };
const ONE_AT_A_TIME = { minWorkers: 0, maxWorkers: 1 };
const { now: wallClock } = Date;
const { TMPDIR } = process.env;

function install(script) {
  const words = process.argv;
  const isVitest = isMainThread && PROGRAM.test(script);
  if (isVitest && !["bench", "list", "init"].includes(words[2]) && session.begin("vitest")) {
    const usual = words.some((word) => word.startsWith("--reporter")) ? [] : ["--reporter=dot"];
    const end = words.includes("--") ? words.indexOf("--") : words.length;
    words.splice(end, 0, ...usual, `--reporter=${__dirname}/vitest_reporter.mjs`);
    if (state.plan.stays) {
      // It picks a folder for compiled files as it starts, and each trial's temp folder is new.
      require("fs").mkdirSync(state.plan.cache, { recursive: true });
      process.env.TMPDIR = state.plan.cache;
    }
  }
  if (process.env.VITEST && session.isMember()) state.locate = locator();
}

const fileOf = (task) => (task.file ?? task).filepath;
const parentOf = (task) => task.suite ?? task.file;
const titlesOf = (task) => (task.filepath ? [] : [...titlesOf(parentOf(task)), task.name]);
const testsIn = (task) => (task.tasks ? task.tasks.flatMap(testsIn) : [task]);

const namers = new WeakMap();

/** In file order, so that the main process and a worker number namesakes alike. */
function nameOf(task) {
  if (task.filepath) return inCopy(task.filepath);
  const name = (each) => namers.get(task.file)(each, fileOf(each), titlesOf(each));
  if (!namers.has(task.file)) {
    namers.set(task.file, session.namer());
    testsIn(task.file).forEach(name);
  }
  return name(task);
}

function locator() {
  let task, file;
  return (context) => {
    const worker = context.__vitest_worker__;
    if (worker && (worker.current !== task || worker.filepath !== file)) {
      [task, file] = [worker.current, worker.filepath];
      session.enter(file, task && !task.tasks ? nameOf(task) : null);
    }
    return state.place;
  };
}

const pathOf = (spec) => spec.moduleId ?? spec[1];

/** Vitest takes one pattern for all files, and matches it with a test's titles alone. */
function narrowToFocus(vitest) {
  const patterns = Object.values(state.plan.focus);
  if (patterns.length) vitest.config.passWithNoTests = true;
  if (!patterns.length || patterns.includes("") || vitest.config.testNamePattern) return;
  const pattern = patterns.join("|").replace(/(^|\|)::/g, "$1").replaceAll("\\ >\\ ", " (> )?");
  vitest.setGlobalTestNamePattern?.(new RegExp(pattern));
}

const exitsAtClose = ({ buildEnd, closeBundle }) =>
  [buildEnd, closeBundle].some((hook) => /process\.exit/.test(hook?.handler ?? hook));

class Reporter {
  #told = new WeakSet();

  onInit(vitest) {
    this.vitest = vitest;
    if (state.plan.liftCoverageFloor) {
      delete vitest.config.coverage.thresholds;
      delete vitest.coverageProvider?.options?.thresholds;
    }
    for (const project of vitest.projects) {
      // Shared packages lie outside the copy, where Vite would not serve them.
      const { server, plugins } = (project.vite ?? project.server).config;
      server.fs.allow.push(...state.plan.shared);
      if (plugins.some(exitsAtClose)) lastWord.report();
    }
    Object.assign(process.env, TMPDIR && { TMPDIR });
    narrowToFocus(vitest);
    const setUps = [vitest, ...vitest.projects].flatMap((one) => one.config.globalSetup ?? []);
    lastWord.noteModules([...setUps, ...vitest.config.reporters.flat()]);
    const { shard } = vitest.config;
    around(vitest, "runFiles", (proceed, [specs, ...rest]) => {
      const focused = specs.filter((spec) => session.isInFocus(pathOf(spec)));
      const chosen = () => (state.plan.warmsUp ? [] : session.likeliestFirst(focused, pathOf));
      const run = () => {
        vitest.config.shard = state.plan.whole ? shard : undefined; // it would split them again
        return proceed(chosen(), ...rest);
      };
      // A global set-up must be torn down after each trial.
      const canStay = !setUps.length && !resident.isStartUnrepeatable() && vitest.invalidateFile;
      if (state.plan.stays && canStay) return this.#serve(run);
      return state.plan.warmsUp ? process.exit(0) : run();
    });
  }

  async #serve(run) {
    const { config } = this.vitest;
    const { sequence, minWorkers, maxWorkers } = config;
    const Usual = sequence.sequencer;
    sequence.sequencer = class extends Usual {
      sort(specs) {
        return state.plan.whole ? super.sort(specs) : specs;
      }
    };
    let result;
    resident.changedFiles();
    const round = async () => {
      process.exitCode = undefined;
      // The lab fills the cores, and a worker that is started ahead of need is thrown away.
      Object.assign(config, state.plan.whole ? { minWorkers, maxWorkers } : ONE_AT_A_TIME);
      result = await run();
      return Number(session.hasFailed() || Boolean(state.plan.whole && process.exitCode));
    };
    // A plugin has imported a watched file, and would keep this trial's version of it.
    const tidy = async () => !hasRunHere() && (await this.#forget());
    const again = () => {
      this.#refresh();
      return round();
    };
    await resident.serve(await round(), { again, tidy });
    return result;
  }

  /** The next trial gets new workers. */
  async #forget() {
    const { vitest } = this;
    await vitest.pool?.close?.();
    vitest.pool = undefined;
    return true;
  }

  #refresh() {
    this.vitest.state.filesMap.clear();
    this.stopped = false;
    for (const file of resident.changedFiles()) this.vitest.invalidateFile(file);
  }

  onTaskUpdate(packs) {
    for (const [id] of packs) {
      const task = this.vitest.state.idMap.get(id);
      // Only a last try has a duration.
      if (task && !task.tasks && task.result?.duration !== undefined) this.#tell(task);
    }
    if (!this.stopped && session.hasSeenEnough()) {
      this.stopped = true;
      this.vitest.cancelCurrentRun("test-failure");
    }
  }

  onTestRunEnd() {
    this.onFinished(); // its name before Vitest 3
  }

  onFinished() {
    if (this.stopped) return;
    const walk = (task) => {
      task.tasks?.forEach(walk);
      this.#tell(task);
    };
    this.vitest.state.getFiles().forEach(walk);
    const [stray] = this.vitest.state.getUnhandledErrors();
    if (stray && !this.vitest.config.dangerouslyIgnoreUnhandledErrors) {
      session.fail(null, stray);
    }
  }

  #tell(task) {
    if (this.#told.has(task)) return;
    this.#told.add(task);
    const { state: status, errors, startTime, duration = 0 } = task.result ?? {};
    const [id, inTest] = [nameOf(task), !task.tasks];
    const started = startTime ? now() - (wallClock() - startTime) / 1000 : now();
    if (inTest) session.start(fileOf(task), id, started);
    if (status === "fail" && errors?.length) session.fail(id, errors[0], { inTest });
    if (session.isDoomed(id)) session.doomAfterwards(id);
    if (inTest) session.end(id, OUTCOMES[status] ?? "skipped", started + duration / 1000);
    session.enter(null);
  }
}

module.exports = { install, Reporter };
