"""A trial of a few tests kills only what the whole command would."""

import pytest
from javascript.projects import ADD, mutate, project, verdicts

pytestmark = pytest.mark.tools

PADDING = "for (let n = 0; n < 61; n++) it(`idles ${n}`, () => {});"
SLOW = 'it("waits", () => { for (const end = Date.now() + 300; Date.now() < end; ); BODY });'
DEFAULT = "exports.retries = 2 + 3;\n"
READS = 'it("has calc retries", () => assert.equal(calc.retries, 5));'
PRICE = "exports.price = (n, tax = process.env.TAX ?? exports.tax ?? 2) =>\n  n + Number(tax);\n"
TAXES = 'it("taxes", () => assert.equal(calc.price(1), 1 + +(process.env.TAX ?? calc.tax ?? 2)));'
each_twin = pytest.mark.parametrize("hides", [True, False], ids=["hidden", "clean"])


def fate(repo, runner, source, tests, **more):
    ((_, status),) = verdicts(mutate(project(repo, runner, source, tests, **more), "--jobs", "1"))
    return status


def expected(hides):
    return "survived" if hides else "killed assertion"


@each_twin
@pytest.mark.parametrize("runner", ["mocha", "jest", "node:test"])
def test_a_slow_test_may_reset_a_default(repo, runner, hides):
    first = SLOW.replace("BODY", "calc.retries = 5;" * hides)
    tests = {"a": first + READS, "b": PADDING}

    assert fate(repo, runner, DEFAULT, tests) == expected(hides)


@each_twin
@pytest.mark.parametrize("runner", ["mocha", "jest", "node:test"])
def test_no_pass_rests_on_leaving_out_a_test_that_is_too_slow_to_repeat(repo, runner, hides):
    first = SLOW.replace("300", "1200").replace("BODY", "calc.tax = 0;" * hides)

    assert fate(repo, runner, PRICE, {"a": first + TAXES, "b": PADDING}) == expected(hides)


@each_twin
@pytest.mark.parametrize(
    ("file", "leaves"),
    [
        ("a", 'it("is free", () => { calc.tax = 0; });'),
        ("z", "beforeEach(() => { calc.tax = 0; });"),
        ("z", 'process.env.TAX = "0";'),
    ],
    ids=["earlier-test", "root-hook", "on-load"],
)
def test_mochas_files_share_a_process(repo, file, leaves, hides):
    tests = {"m": TAXES, file: leaves * hides + PADDING}
    if file == "z":  # too slow for the kill to be repeated in order
        tests["b"] = SLOW.replace("BODY", "")

    assert fate(repo, "mocha", PRICE, tests) == expected(hides)


@each_twin
@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_a_test_of_another_shard_kills_nothing(repo, runner, hides):
    calls = 'it("calls", () => { calc.price(1); });'
    tests = dict.fromkeys("abcdef", calls) | {"a": TAXES}
    shard = {"jest": 1, "vitest": 2}[runner]  # each deals the files by a hash of their names
    script = f"RUN --shard={3 - shard if hides else shard}/2"

    assert fate(repo, runner, PRICE, tests, script=script) == expected(hides)


@each_twin
@pytest.mark.parametrize("runner", ["node:test", "jest"])
def test_a_hooks_kill_is_repeated_after_a_slow_test(repo, runner, hides):
    first = SLOW.replace("BODY", "calc.tax = 0;" * hides)
    hook = {"node:test": 'require("node:test").after', "jest": "afterAll"}[runner]
    checks = f"""describe("prices", () => {{
      let price;
      it("asks", () => {{ price = calc.price(1); }});
      {hook}(() => assert.equal(price, 1 + (calc.tax ?? 2)));
    }});"""

    assert fate(repo, runner, PRICE, {"a": first + checks, "b": PADDING}) == expected(hides)


@each_twin
def test_a_repeat_keeps_the_killers_subtests(repo, hides):
    first = 'it("asks", () => { calc.price(1); });' + SLOW.replace("BODY", "calc.tax = 0;" * hides)
    checks = """it("has a calc price", async (t) => {
      let net;
      await t.test("loads", () => { net = 1; });
      assert.equal(calc.price(net), 1 + (calc.tax ?? 2));
    });"""

    assert fate(repo, "node:test", PRICE, {"a": first + checks, "b": PADDING}) == expected(hides)


@each_twin
def test_a_repeat_keeps_the_later_tests_that_a_hook_needs(repo, hides):
    first = SLOW.replace("BODY", "calc.retries = 5;" * hides)
    checks = f"""describe("calc", () => {{
      let done;
      {READS}
      it("ends", () => {{ done = true; }});
      after(() => assert.ok(done));
    }});"""

    assert fate(repo, "mocha", DEFAULT, {"a": first + checks, "b": PADDING}) == expected(hides)


@pytest.mark.parametrize(("total", "status"), [("calc.add(2, 3)", "survived"), ("5", "killed")])
@pytest.mark.parametrize("option", ["--test-global-setup=./set-up.js", "--require ./set-up.js"])
def test_what_node_tests_parent_prepares_is_made_with_the_mutant(repo, option, total, status):
    set_up = f'const calc = require("./calc.js");\nprocess.env.TOTAL ??= {total};\n'
    checks = 'it("adds", () => assert.equal(calc.add(2, 3), process.env.TOTAL));'
    more = {"script": f"node {option} --test", "base": {"set-up.js": set_up}}

    assert fate(repo, "node:test", ADD, {"a": checks, "b": PADDING}, **more).startswith(status)
