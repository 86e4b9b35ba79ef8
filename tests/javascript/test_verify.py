"""`hollow verify` runs only the tests that it is asked about."""

import pytest
from javascript.projects import ADD, CHECKS, COMMANDS, project, suite
from till import kinds

pytestmark = pytest.mark.tools
each_runner = pytest.mark.parametrize("runner", COMMANDS)


@each_runner
def test_verify_runs_only_the_named_test(repo, runner):
    tests = f'it("is broken", () => assert(false));\n{CHECKS}'
    project(repo, runner, ADD, {"a": tests, "b": 'it("adds", () => assert(false));'})

    report = repo.report("verify", "test/a.test.js::adds", "--test-cmd", "npm test")

    assert (report["verdict"], report["error"]) == ("pass", None)


@each_runner
def test_verify_finds_changed_tests_in_groups_and_loops(repo, runner):
    old = 'it("is broken", () => assert(false));'
    new = """describe("calc (new)", () => {
        for (const n of [1, 2]) it(`adds ${n}`, () => assert.equal(calc.add(n, 3), n + 3));
        it("idles?", () => { calc.add(2, 3); });
    });"""
    project(repo, runner, ADD, old)
    repo.commit({"test/calc.test.js": suite(runner, f"{old}\n{new}")})

    report = repo.report("verify", "--base", "main", "--test-cmd", "npm test")

    assert (report["verdict"], report["unjudged"]) == ("fail", [])
    assert [kind.split(":")[0] for kind in kinds(report, "fail")] == ["calc (new) > idles?"]
    assert "calc (new) > adds ${n}: detects" in kinds(report)
