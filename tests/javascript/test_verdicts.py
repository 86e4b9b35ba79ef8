"""What each runner's failures mean."""

import socket

import pytest
from javascript.projects import ADD, CALLS, CHECKS, COMMANDS, mutate, project, verdicts

pytestmark = pytest.mark.tools
each_runner = pytest.mark.parametrize("runner", COMMANDS)

EVERY_FATE = """\
exports.checked = (a, b) => a + b;
exports.called = (a, b) => a + b;
exports.unused = (a, b) => a + b;
exports.crashing = (a, b) => new Array(a + b);
exports.table = new Array(2 + 3);
exports.LIMIT = 2 + 3;
exports.inHook = (a, b) => new Array(a + b);
"""
ITS_TESTS = {
    "a": """
        it("checks", () => assert.equal(calc.checked(2, 3), 5));
        it("calls", () => { calc.called(2, 3); calc.crashing(2, 3); });
    """,
    "b": """
        it("reads", () => assert.equal(calc.LIMIT, 5));
        describe("later", () => { before(() => { calc.inHook(2, 3); }); it("idles", () => {}); });
    """,
}


@each_runner
@pytest.mark.parametrize("way", ["auto", "command"])
def test_each_fate_is_told_apart(repo, runner, way):
    report = mutate(project(repo, runner, EVERY_FATE, ITS_TESTS), "--runner", way)

    assert verdicts(report) == {
        (1, "killed assertion"),
        (2, "survived"),
        (3, "survived not-covered"),
        (4, "killed exception"),
        (5, "invalid import"),
        (6, "killed assertion"),
        (7, "killed exception"),
    }


@each_runner
def test_a_run_with_no_test_is_refused(repo, runner):
    project(repo, runner, ADD, 'it.skip("adds", () => {});')

    assert mutate(repo)["error"]["code"] == "no-test-ran"


def test_a_runner_that_finds_no_file_is_refused(repo):
    assert mutate(project(repo, "node:test", ADD, {}))["error"]["code"] == "no-test-ran"


@each_runner
def test_a_red_suite_is_refused_with_its_failing_test(repo, runner):
    error = mutate(project(repo, runner, ADD, CHECKS.replace("5", "6")))["error"]

    assert error["code"] == "red-baseline"
    assert "test/calc.test.js::adds" in error["message"]


def test_an_endless_loop_is_a_timeout(repo):
    source = "exports.upTo = (n) => {\n  let i = 0;\n  while (i < n) i = i + 1;\n  return i;\n};\n"
    report = mutate(project(repo, "mocha", source, 'it("counts", () => { calc.upTo(3); });'))

    assert verdicts(report) == {(3, "killed timeout")}
    assert report["mutants"][0]["killedBy"] == "test/calc.test.js::counts"


def test_a_command_that_ignores_failures_kills_nothing(repo):
    project(repo, "mocha", ADD, CHECKS, script="RUN || true")

    assert verdicts(mutate(repo)) == {(2, "survived")}


def test_a_script_that_sets_node_options_is_still_observed(repo):
    project(repo, "mocha", ADD, CHECKS, script="NODE_OPTIONS=--no-warnings RUN")

    assert verdicts(mutate(repo)) == {(2, "killed assertion")}


def test_a_surrounding_node_test_does_not_silence_this_one(repo):
    project(repo, "node:test", ADD, CHECKS)

    report = mutate(repo, env={"NODE_TEST_CONTEXT": "child-v8"})

    assert verdicts(report) == {(2, "killed assertion")}


@pytest.mark.parametrize(("check", "fate"), [("assert", "killed assertion"), ("void", "survived")])
def test_a_plain_script_is_judged_too(repo, check, fate):
    project(repo, "mocha", ADD, f"{check}(calc.add(2, 3) === 5);", script="node test/calc.test.js")

    assert verdicts(mutate(repo)) == {(2, fate)}


def test_a_program_that_a_test_starts_is_reached(repo):
    test = """it("prints", () => {
        const printed = require("child_process").execSync("node calc.js go");
        assert.equal(String(printed), "5\\n");
    });"""
    project(repo, "node:test", 'if (process.argv[2] === "go") console.log(sum);\n', test)
    repo.commit({"calc.js": "const sum = 2 + 3;\n" + (repo.root / "calc.js").read_text()})

    assert verdicts(mutate(repo)) == {(1, "killed assertion")}


def test_a_test_that_needs_an_earlier_file_makes_no_false_kill(repo):
    tests = {
        "a": 'it("prepares", (done) => { globalThis.ready = true; setTimeout(done, 260); });',
        "b": 'it("adds", () => { calc.add(2, 3); assert(globalThis.ready); });',
    }

    assert verdicts(mutate(project(repo, "mocha", ADD, tests))) == {(2, "survived")}


def test_tests_that_share_a_port_make_no_false_kill(repo):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    source = "".join(f"exports.f{n} = (a, b) => a + b;\n" for n in range(4))
    test = f"""it("serves", (done) => {{
        Object.values(calc).forEach((add) => add(2, 3));
        const server = require("net").createServer().listen({port}, "127.0.0.1");
        setTimeout(() => server.close(done), 300);
    }});"""

    report = mutate(project(repo, "mocha", source, test), "--jobs", "2")

    assert verdicts(report) == {(line, "survived") for line in range(1, 5)}


@pytest.mark.parametrize("runner", ["mocha", "jest"])
@pytest.mark.parametrize(("check", "status"), [("assert", "killed"), ("Boolean", "survived")])
def test_a_file_that_another_worker_holds_is_no_kill(repo, tmp_path, runner, check, status):
    source = "".join(f"exports.f{n} = (a, b) => a + b;\n" for n in range(2))
    tests = f"""const fs = require("fs"), flag = "{tmp_path}/flag";
    const nap = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    it("holds", () => {{
        fs.writeFileSync(flag, "");
        nap((calc.f0(2, 3) !== 5) * 1800);
        fs.rmSync(flag, {{ force: true }});
    }});
    it("looks", () => {{
        nap((calc.f1(2, 3) !== 5) * 900);
        assert(!fs.existsSync(flag));
        {check}(calc.f0(2, 3) + calc.f1(2, 3) === 10);
    }});"""

    report = mutate(project(repo, runner, source, tests), "--jobs", "2", "--runner", "command")

    assert [mutant["status"] for mutant in report["mutants"]] == [status, status]


@pytest.mark.parametrize(("test", "fate"), [(CHECKS, "killed assertion"), (CALLS, "survived")])
def test_a_look_at_a_file_makes_no_call_of_a_tests_mock(repo, test, fate):
    mocking = """it("mocks", (t) => {
        const cwd = t.mock.method(process, "cwd");
        require("fs").existsSync("package.json");
        assert.equal(cwd.mock.callCount(), 0);
    });"""

    assert verdicts(mutate(project(repo, "node:test", ADD, mocking + test))) == {(2, fate)}


def test_a_test_that_fails_every_other_time_makes_no_kill(repo, tmp_path):
    test = f"""it("flickers", () => {{
        calc.add(2, 3);
        const fs = require("fs"), tally = "{tmp_path}/tally";
        fs.appendFileSync(tally, "x");
        assert(fs.statSync(tally).size % 2);
    }});"""

    report = mutate(project(repo, "mocha", ADD, test))

    assert (report["verdict"] != "pass", report["summary"]["killed"]) == (True, 0)


@pytest.mark.parametrize(("test", "fate"), [(CHECKS, "killed assertion"), (CALLS, "survived")])
def test_a_suite_that_reads_the_source_is_judged_without_counters(repo, test, fate):
    reads = 'it("is short", () => assert(String(calc.add).length < 40));'

    assert verdicts(mutate(project(repo, "mocha", ADD, test + reads))) == {(2, fate)}


def test_an_answer_is_not_reused_since_a_package_may_have_changed(repo):
    project(repo, "node:test", ADD, CHECKS)

    assert [mutate(repo)["cached"] for _ in range(2)] == [False, False]


STARTERS = {
    "node run.js": {
        "run.js": """require("node:test").run({ files: ["test/calc.test.js"] })
          .on("test:fail", () => (process.exitCode = 1)).resume();"""
    },
    "node --experimental-default-config-file --test": {
        "node.config.json": '{"test": {"test-isolation": "none"}}'
    },
    "node --experimental-default-config-file": {"node.config.json": '{"test": {"test": true}}'},
}


@pytest.mark.parametrize(("tests", "status"), [(CHECKS, "killed assertion"), (CALLS, "survived")])
@pytest.mark.parametrize("script", STARTERS)
def test_node_test_is_seen_however_it_is_started(repo, script, tests, status):
    report = mutate(project(repo, "node:test", ADD, tests, script=script, base=STARTERS[script]))

    assert verdicts(report) == {(2, status)}
