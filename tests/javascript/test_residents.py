"""A runner that stays alive between trials gives the answers of a new process."""

import json

import pytest
from javascript.projects import install, manifest, mutate, project, verdicts

pytestmark = pytest.mark.tools

# The first and third are noticed. What their failures leave must not kill the one that follows.
SOURCE = "".join(f"exports.f{n} = (a, b) => a + b;\n" for n in range(4))
FATES = {(1, "killed assertion"), (2, "survived"), (3, "killed assertion"), (4, "survived")}
CHECK_SOME = "calc.f1(2, 3); calc.f3(2, 3); assert.equal(calc.f0(2, 3) * calc.f2(2, 3), 25);"

# Each reads some shared state, and sets it to `value`.
STATES = {
    "global": ("globalThis.mark", "globalThis.mark = value"),
    "prototype": ("[].mark", "Array.prototype.mark = value"),
    "builtin": ('require("fs").promises.mark', 'require("fs").promises.mark = value'),
    "variable": ("process.env.MARK", 'process.env.MARK = value ? "1" : ""'),
    "package": ('require("ms").mark', 'require("ms").mark = value'),
    "argument": (
        'process.argv.includes("-x")',
        'value ? process.argv.push("-x") : process.argv.pop()',
    ),
    "clock": ("performance.mark === true", "performance.mark = value"),
    "crypto": ("crypto.mark", "crypto.mark = value"),
    "output": (
        'process.stdout.listenerCount("mark")',
        'process.stdout[value ? "on" : "off"]("mark", String)',
    ),
    "setter": (
        'require("events").defaultMaxListeners === 99',
        'require("events").defaultMaxListeners = value ? 99 : 10',
    ),
    "listener": (
        'process.listenerCount("mark")',
        'value ? process.on("mark", String) : process.off("mark", String)',
    ),
    "hidden": (
        'require("dns").getDefaultResultOrder() === "ipv4first"',
        'require("dns").setDefaultResultOrder(value ? "ipv4first" : "verbatim")',
    ),
}


def judged(repo):
    return verdicts(mutate(repo, "--jobs", "1"))


@pytest.mark.parametrize(
    ("runner", "state"),
    [*(("mocha", state) for state in STATES), ("jest", "builtin"), ("jest", "hidden")],
)
def test_what_a_failed_test_leaves_kills_no_later_mutant(repo, runner, state):
    read, write = STATES[state]
    test = f"""const set = (value) => {{ {write}; }};
        it("adds", () => {{
            assert(!({read}));
            assert.equal(calc.f0(2, 3), 5); // this kill leaves nothing, so its twin passes
            set(true); {CHECK_SOME} set(false);
        }});"""

    assert judged(project(repo, runner, SOURCE, test)) == FATES


@pytest.mark.parametrize("runner", ["mocha", "jest", "vitest"])
def test_a_runner_is_started_once_for_many_trials(repo, runner, tmp_path):
    process = "ppid" if runner == "vitest" else "pid"
    note = f'require("fs").appendFileSync("{tmp_path}/seen", process.{process} + " ");'
    project(repo, runner, SOURCE, f'it("adds", () => {{ {CHECK_SOME} }});\n{note}')

    assert judged(repo) == FATES
    processes = (tmp_path / "seen").read_text().split()
    assert max(map(processes.count, processes)) >= 2


@pytest.mark.parametrize(
    "files",
    [
        {"test/a.mjs": 'import calc from "../calc.js";\nimport assert from "assert";\nBODY'},
        {
            "test/a.js": 'const assert = require("assert");\nlet calc;\n'
            'before(async () => { calc = (await import("../calc.js")).default; });\nBODY'
        },
        {
            ".mocharc.js": 'globalThis.calc = require("./calc.js");',
            "test/a.js": 'const assert = require("assert");\nBODY',
        },
        {
            ".mocharc.json": '{"require": "./setup.js"}',
            "setup.js": 'const calc = require("./calc.js");\n'
            "exports.mochaHooks = { beforeAll() { globalThis.calc = calc; } };",
            "test/a.js": 'const assert = require("assert");\nBODY',
        },
    ],
    ids=["module", "import-call", "configuration", "root-hook"],
)
def test_mocha_never_runs_an_earlier_trials_code(repo, files):
    body = f'it("adds", () => {{ {CHECK_SOME} }});'
    base = {name: text.replace("BODY", body) for name, text in files.items()}

    assert judged(project(repo, "mocha", SOURCE, {}, base=base)) == FATES


@pytest.mark.parametrize("runner", ["mocha", "jest"])
def test_a_timer_that_is_left_running_still_hangs_the_command(repo, runner):
    source = "exports.stop = (timer) => {\n  clearInterval([timer][1 - 1]);\n};\n"
    test = 'it("stops", () => { calc.stop(setInterval(() => {}, 1e6)); });'

    report = mutate(project(repo, runner, source, test), "--timeout-ms", "3000")

    assert verdicts(report) == {(2, "killed timeout")}


each_checker = pytest.mark.parametrize("script", ["jest", "mocha -r ts-node/register calc.test.ts"])


def typed_project(repo, script, change):
    options = {"strict": True, "skipLibCheck": True, "types": [], "lib": ["es5"]}
    base = {
        "package.json": manifest(script, jest={"preset": "ts-jest"}),
        "tsconfig.json": json.dumps({"compilerOptions": options}),
    }
    install(repo.start(base, change))


@each_checker
def test_types_are_checked_as_in_a_new_process(repo, script):
    """A file is checked against this mutant of what it imports, and against no earlier one."""
    change = {
        "flags.ts": "export const isOn = true;\n",
        "calc.ts": """import { isOn } from "./flags";
            export const double = (count: number, _: true = isOn) => count + count;\n""",
        "calc.test.ts": """declare const it: any;
            import { double } from "./calc";
            it("doubles", () => { double(2); });""",
    }
    typed_project(repo, script, change)

    report = mutate(repo, "--jobs", "1", operators="arithmetic-swap,bool-flip")

    assert verdicts(report) == {(1, "invalid checker"), (2, "survived")}


@each_checker
def test_a_type_error_in_an_importer_comes_before_the_test_that_would_fail(repo, script):
    change = {
        "flags.ts": "export const isLoud: boolean = true;\nexport const isOn = true;\n",
        "calc.ts": """import { isLoud, isOn } from "./flags";
            export const both: [true, boolean] = [isOn, isLoud];\n""",
        "calc.test.ts": """declare const it: any, require: any;
            import { both } from "./calc";
            it("is on", () => require("assert")(both.every(Boolean)));""",
    }
    typed_project(repo, script, change)

    report = mutate(repo, "--jobs", "1", operators="bool-flip")

    assert verdicts(report) == {(1, "killed assertion"), (2, "invalid checker")}


COUNTS = """\
exports.upTo = (n, start) => {
  let i = start;
  while (i < n && typeof i === typeof start) i = i + 1;
  return i;
};
"""
LOOPS = 'let done;\nit("loops", () => { calc.upTo(3, 0); done = true; });'


@pytest.mark.parametrize("runner", ["mocha", "jest"])
@pytest.mark.parametrize(
    ("later", "fate"),
    [
        ('assert.equal(calc.upTo(3, "2"), "21")', "killed assertion"),
        ("assert(done)", "killed timeout"),
    ],
    ids=["notices", "needs-the-first"],
)
def test_past_an_endless_loop_a_later_test_may_kill(repo, runner, later, fate):
    project(repo, runner, COUNTS, f'{LOOPS}\nit("follows", () => {{ {later}; }});')

    assert verdicts(mutate(repo, "--timeout-ms", "3000")) == {(3, fate)}


@pytest.mark.parametrize("runner", ["mocha", "jest"])
def test_a_long_loop_that_ends_is_no_kill(repo, runner):
    source = "exports.spin = () => {\n  for (const _ of Array(6e4).slice(3e4 + 3e4)) {}\n};\n"
    project(repo, runner, source, 'it("spins", () => { calc.spin(); });')

    assert verdicts(mutate(repo)) == {(2, "survived")}


def test_a_package_that_imports_the_project_decides_nothing_by_old_code(repo):
    test = f"""it("adds", async () => {{
        const {{ default: calc }} = await require("loader")(require.resolve("../calc.js"));
        {CHECK_SOME}
    }});"""
    project(repo, "mocha", SOURCE, test)
    repo.write({"node_modules/loader/index.js": "module.exports = (path) => import(path);"})

    assert judged(repo) == FATES


@pytest.mark.parametrize(
    ("runner", "file"),
    [("mocha", ".mocharc.js"), ("jest", "jest.config.js"), ("vitest", "vitest.config.cjs")],
)
@pytest.mark.parametrize("is_made", [True, False])
def test_a_folder_that_the_configuration_makes_is_there_for_a_mutant(repo, runner, file, is_made):
    dump = 'require("fs").writeFileSync("dumps/last", "")'
    source = "".join(f"exports.f{n} = (a, b) => a + b > 0 || {dump};\n" for n in range(3))
    test = 'it("calls", () => { calc.f0(2, 3); calc.f1(2, 3); calc.f2(2, 3); });'
    settings = 'require("fs").mkdirSync("dumps", { recursive: true });' * is_made
    project(repo, runner, source, test, base={file: settings + "module.exports = {};"})

    fate = "survived" if is_made else "killed exception"
    assert judged(repo) == {(line, fate) for line in (1, 2, 3)}
