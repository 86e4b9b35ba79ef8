"""A failed test is a kill only if it fails the command."""

import pytest
from javascript.projects import ADD, CALLS, CHECKS, COMMANDS, mutate, project, verdicts

pytestmark = pytest.mark.tools

REPORTS = 'it("reports", () => require("fs").writeFileSync("report.txt", ""));'
TWO = ADD + "exports.sum = (a, b) => a + b;\n"
CHECKS_TWO = CHECKS + CHECKS.replace("add", "sum")


@pytest.mark.parametrize(
    ("runner", "tests"),
    [
        *((runner, CHECKS) for runner in COMMANDS),
        ("node:test", "assert.equal(calc.add(2, 3), 5);"),
    ],
    ids=[*COMMANDS, "script"],
)
def test_short_cuts_are_kept_where_a_script_passes_the_failure_on(repo, runner, tests, tmp_path):
    script = f"RUN; code=$?; grep -q 'a - b' calc.js && echo >> {tmp_path}/runs; exit $code"
    project(repo, runner, ADD, tests, script=script)

    assert verdicts(mutate(repo, "--jobs", "1")) == {(2, "killed assertion")}
    assert (tmp_path / "runs").read_text() == "\n"


@pytest.mark.parametrize(("then", "fate"), [(";", "survived"), ("&&", "killed assertion")])
def test_a_later_step_that_fails_too_proves_nothing_of_other_kills(repo, then, fate):
    smoke = """node -e 'process.exitCode = +(require("./calc").add(2, 3) !== 5)'"""
    project(repo, "mocha", TWO, CHECKS_TWO, script=f"RUN {then} {smoke}")

    assert verdicts(mutate(repo, "--jobs", "1")) == {(2, "killed assertion"), (4, fate)}


@pytest.mark.parametrize(
    ("runner", "way"), [("mocha", "auto"), ("mocha", "command"), ("node:test", "auto")]
)
@pytest.mark.parametrize(("then", "fate"), [(";", "survived"), ("&&", "killed assertion")])
def test_a_later_step_that_needs_the_tests_after_a_failure_gets_them(repo, runner, way, then, fate):
    project(repo, runner, ADD, CHECKS + REPORTS, script=f"RUN {then} test -f report.txt")

    assert verdicts(mutate(repo, "--runner", way)) == {(2, fate)}


@pytest.mark.parametrize(
    ("runner", "option"),
    [("mocha", "--pass-on-failing-test-suite"), ("jest", "--testFailureExitCode=0")],
)
def test_a_runner_that_is_told_to_pass_anyway_kills_nothing(repo, runner, option):
    project(repo, runner, ADD, CHECKS, script=f"RUN {option}")

    assert verdicts(mutate(repo)) == {(2, "survived")}


@pytest.mark.parametrize(
    ("hook", "fate"), [("process.exit()", "survived"), ("0", "killed assertion")]
)
def test_a_hook_that_leaves_before_mocha_has_counted_kills_nothing(repo, hook, fate):
    slow = 'it("waits", (done) => setTimeout(done, 260));'
    project(repo, "mocha", ADD, {"a": CHECKS, "b": f"{slow} after(() => {hook});"})

    assert verdicts(mutate(repo)) == {(2, fate)}


@pytest.mark.parametrize("runner", ["jest", "mocha", "node:test"])
@pytest.mark.parametrize(("then", "fate"), [(";", "survived"), ("&&", "killed assertion")])
def test_a_later_step_gets_the_work_of_a_test_that_is_made_to_fail(repo, runner, then, fate):
    project(repo, runner, ADD, REPORTS + CHECKS, script=f"RUN {then} test -f report.txt")

    assert verdicts(mutate(repo)) == {(2, fate)}


LAST_WORDS = {
    "listener": ("mocha", "--require ./end.cjs", 'process.on("exit", () => { ACT });'),
    "reporter": (
        "mocha",
        "--reporter ./end.cjs",
        'module.exports = function (run) { run.on("end", () => { if (run.failures) ACT }); };',
    ),
    "processor": (
        "jest",
        "--testResultsProcessor ./end.cjs",
        "module.exports = (results) => { if (!results.success) ACT; return results; };",
    ),
    "teardown": ("jest", "--globalTeardown ./end.cjs", "module.exports = () => { ACT };"),
    "plugin": ("vitest", "--config plugin.config.mjs", "{ closeBundle() { ACT } }"),
    "configuration": (
        "vitest",
        "--config plugin.config.mjs",
        "(process.on('exit', () => ACT), {})",
    ),
    "set-up": ("vitest", "--config end.config.mjs", "module.exports = () => () => { ACT };"),
}


@pytest.mark.parametrize("case", LAST_WORDS)
@pytest.mark.parametrize(
    ("act", "fate"), [("process.exit(0)", "survived"), ("0", "killed assertion")]
)
def test_code_that_ends_a_failed_run_with_0_kills_nothing(repo, case, act, fate):
    runner, options, code = LAST_WORDS[case]
    base = {
        "end.cjs": code.replace("ACT", act),
        "plugin.config.mjs": f"export default {{ plugins: [{code.replace('ACT', act)}] }};",
        "end.config.mjs": 'export default { test: { globalSetup: "./end.cjs" } };',
    }
    project(repo, runner, ADD, CHECKS, script=f"RUN {options}", base=base)

    assert verdicts(mutate(repo)) == {(2, fate)}


@pytest.mark.parametrize(("tests", "fate"), [(CHECKS, "killed assertion"), (CALLS, "survived")])
@pytest.mark.parametrize(
    ("script", "command"),
    [("RUN", "node --run test"), ("RUN --test-isolation none", "npm test")],
)
def test_newer_ways_to_start_node_test(repo, script, command, tests, fate):
    project(repo, "node:test", ADD, tests, script=script)

    assert verdicts(mutate(repo, command=command)) == {(2, fate)}


@pytest.mark.parametrize(("check", "fate"), [("assert.ok", "killed assertion"), ("", "survived")])
def test_a_floor_in_nodes_configuration_file_kills_nothing(repo, check, fate):
    floor = '{"test": {"experimental-test-coverage": true, "test-coverage-lines": 100}}'
    source = "exports.f = function (a) {\n  if (a + 2 > 3) {\n    return 1;\n  }\n};\n"
    script = "node --experimental-default-config-file --test"
    tests = f'it("runs", () => {check}(calc.f(2)));'
    project(repo, "node:test", source, tests, script=script, base={"node.config.json": floor})

    assert verdicts(mutate(repo)) == {(2, fate)}
