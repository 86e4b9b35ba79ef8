// Record the values of one expression and its operands, so that two runs can be compared.
"use strict";

const { inspect } = require("util");
const { state, emit } = require("./state.cjs");

const MOST_VALUES = 400; // in one test
const KEPT_LENGTH = 2000;
const LEAST_SECRET_LENGTH = 4;
// None of these runs the project's code.
const MANNER = {
  customInspect: false,
  showProxy: true,
  depth: 4,
  breakLength: Infinity,
  compact: true,
  maxStringLength: null,
};
const LEFT_OUT = /\[(\w*Function|class|Object|Array|Getter)\b|<pending>| more (item|byte)/;

/** Its name, its text, and whether that holds the value of an environment variable. */
function describe(name, value, variables) {
  let text;
  try {
    text = inspect(value, MANNER).replace(/\n\s+at .*/g, "");
  } catch {
    text = "[Object]";
  }
  const holds = (secret) =>
    secret?.length >= LEAST_SECRET_LENGTH && text.includes(inspect(secret, MANNER).slice(1, -1));
  const isPlain = value === null || ["boolean", "undefined"].includes(typeof value);
  return [name, text.slice(0, KEPT_LENGTH), !isPlain && variables.some(holds)];
}

function recorderFor(context) {
  let place, count, operands, variables;
  return (kind, name, value) => {
    const here = state.locate(context);
    if (here !== place) {
      [place, count, operands] = [here, 0, []];
      variables = Object.values({ ...process.env, ...context.process?.env });
    }
    if (count > MOST_VALUES) return value;
    const described = describe(name, value, variables);
    if (kind === "operand") {
      operands.push(described);
      return value;
    }
    const isPartial = LEFT_OUT.test(described[1]) || described[1].length === KEPT_LENGTH;
    if (++count > MOST_VALUES || isPartial) emit("too-many-values");
    emit("value", place.test, described, operands.splice(0));
    return value;
  };
}

module.exports = { recorderFor };
