"""Why a JavaScript mutant survived."""

import json

import pytest
from javascript.projects import COMMANDS, install, manifest, mutate, project

pytestmark = pytest.mark.tools

SOURCE = """\
exports.total = function (a, b) {
  const sum = a + b;
  return sum;
};
exports.isAdult = (age) => age >= 18;
"""
CALLS = 'it("runs", () => { calc.total(2, 3); assert(calc.isAdult(30)); });\nit("idles", () => {});'


def witnesses(report):
    return {m["line"]: (m["reason"], m["witness"]["summary"]) for m in report["mutants"]}


@pytest.mark.parametrize("runner", COMMANDS)
def test_an_unchecked_value_is_told_from_a_missing_input(repo, runner):
    report = mutate(project(repo, runner, SOURCE, CALLS), operators="arithmetic-swap,boundary")

    assert witnesses(report) == {
        2: ("not-asserted", 'In "runs", `sum` was -1 instead of 5, and no test looked.'),
        5: ("never-differed", "`age >= 18` only saw age = 30; no test has age === 18."),
    }


@pytest.mark.parametrize(
    ("statement", "given", "is_shown"),
    [
        ("const text = a + b", '"hunter"', True),
        ("const password = a + b", '"hunter"', False),
        ("const options = { apiKey: a + b }", '"hunter"', False),
        ("const text = a + b", "process.env.WORD", False),
    ],
)
def test_no_secret_is_shown(repo, statement, given, is_shown):
    source = f"exports.join = (a, b) => {{\n  {statement};\n}};\n"
    project(repo, "mocha", source, f'it("joins", () => {{ calc.join({given}, "2"); }});')

    report = mutate(repo, env={"WORD": "hunter"} if "env" in given else {})

    assert (witnesses(report)[2][0], "hunter" in json.dumps(report)) == ("not-asserted", is_shown)


def test_values_that_cannot_be_compared_are_not_called_equal(repo):
    source = "exports.pick = (n) => [() => 1, () => 2][n - 1 > 0 ? 1 : 0];\n"

    report = mutate(project(repo, "mocha", source, 'it("picks", () => { calc.pick(1); });'))

    assert witnesses(report)[1][0] == "unknown"


def test_a_recorder_passes_the_type_check(repo):
    change = {
        "calc.ts": """export function size(text?: string): number {
            if (text !== undefined && text.length > 1) return text.length;
            return 0;
        }""",
        "calc.test.ts": """declare const it: any;
            import { size } from "./calc";
            it("measures", () => { size("abc"); });""",
    }
    options = {"strict": True, "skipLibCheck": True, "types": [], "lib": ["es5"]}
    base = {
        "package.json": manifest("jest", jest={"preset": "ts-jest"}),
        "tsconfig.json": json.dumps({"compilerOptions": options}),
    }

    report = mutate(install(repo.start(base, change)), operators="boundary")

    summary = (
        "`text.length > 1` only saw text.length = 3; "
        "no test has text.length === 1 where that decides the result."
    )
    assert witnesses(report) == {2: ("never-differed", summary)}
