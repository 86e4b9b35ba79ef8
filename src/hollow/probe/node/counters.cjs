// The function that the counters in watched files call, in every context of this process.
"use strict";

const vm = require("vm");
const { state, emit, mark } = require("./state.cjs");
const { recorderFor } = require("./witness.cjs");

const NAME = "__hollow__";
const MANY = 1024; // above this, a count is reported each time that it doubles
let ranHere = false; // in the main context, whose modules are loaded once

function counterFor(context) {
  let place, counts, most, ranAway;
  return (site) => {
    ranHere ||= context === globalThis;
    const { plan } = state;
    const here = state.locate(context);
    if (here !== place) {
      if (ranAway) mark(plan.runaway, false); // it was long, not endless
      [place, counts, ranAway] = [here, { __proto__: null }, false];
      most = here.test && !state.busy.has(here.test) ? plan.leastRunawayHits : plan.runawayHits;
    }
    const count = (counts[site] = (counts[site] ?? 0) + 1);
    if (count === 1 || (count >= MANY && (count & (count - 1)) === 0)) {
      emit("hit", site, count, place.file, place.test);
    }
    if (count === most) mark(plan.runaway, (ranAway = true));
    if (ranAway && plan.breaksLoops && place.test) breakOff(place.test);
  };
}

function breakOff(test) {
  if (!state.brokenOff.has(test)) emit("looped");
  state.brokenOff.add(test);
  throw new Error("hollow broke off what looks like an endless loop");
}

function offerTo(context) {
  const counter = Object.assign(counterFor(context), { witness: recorderFor(context) });
  Reflect.defineProperty(context, NAME, { value: counter, configurable: true });
  return context;
}

/** `prepare` hears of each further context, such as the one that Jest makes for a test file. */
function install(prepare) {
  offerTo(globalThis);
  vm.createContext = new Proxy(vm.createContext, {
    apply: (create, self, given) => prepare(offerTo(Reflect.apply(create, self, given))),
  });
}

module.exports = { install, offerTo, hasRunHere: () => ranHere };
