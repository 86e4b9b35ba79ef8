"""Type checks, linters, builds and coverage floors around the tests, and the shared packages."""

import json
import subprocess

import pytest
from javascript.projects import ADD, CALLS, CHECKS, install, manifest, mutate, project, verdicts

pytestmark = pytest.mark.tools

TYPED = """\
export function label(): { ok: true } {
  return { ok: true };
}
export const double = (count: number) => count + count;
"""
TSCONFIG = {
    "strict": True,
    "skipLibCheck": True,
    "types": [],
    "lib": ["es5"],
    "outDir": "dist",
    "module": "commonjs",
}
TYPED_TEST = """\
declare const it: any, require: any;
import { double, label } from "./calc";
it("labels", () => { label(); require("assert").equal(double(2), 4); });
"""
ONLY_PLUS = """\
module.exports = [{
  files: ["calc.js"],
  rules: {
    "no-restricted-syntax": ["error", "BinaryExpression[operator='-']"],
    quotes: ["error", "single"],
  },
}];
"""
GUARDED = """\
exports.clamp = function (n) {
  if (n > 9) {
    return 9;
  }
  return n;
};
"""


@pytest.mark.parametrize(
    "package",
    [
        manifest("tsc && mocha dist/calc.test.js"),
        manifest("jest calc.test.ts", jest={"preset": "ts-jest"}),
        manifest("nyc --require ts-node/register mocha calc.test.ts"),
    ],
    ids=["tsc", "ts-jest", "ts-node"],
)
def test_a_type_error_is_invalid(repo, package):
    base = {"package.json": package, "tsconfig.json": json.dumps({"compilerOptions": TSCONFIG})}
    install(repo.start(base, {"calc.ts": TYPED, "calc.test.ts": TYPED_TEST}))

    report = mutate(repo, operators="arithmetic-swap,bool-flip")

    assert verdicts(report) == {(2, "invalid checker"), (4, "killed assertion")}


@pytest.mark.parametrize("script", ["eslint calc.js && RUN", "RUN && eslint calc.js"])
def test_a_lint_error_is_invalid_and_the_linter_sees_no_counter(repo, script):
    source = ADD + "exports.half = (n) => n * 0.5;\n"
    project(repo, "mocha", source, CALLS, script=script, base={"eslint.config.js": ONLY_PLUS})

    assert verdicts(mutate(repo)) == {(2, "invalid checker"), (4, "survived not-covered")}


@pytest.mark.parametrize(
    ("runner", "script"),
    [
        ("mocha", "c8 --100 RUN"),
        ("mocha", "nyc --check-coverage --branches 100 RUN"),
        ("jest", """RUN --coverage --coverageThreshold='{"global": {"branches": 100}}'"""),
        ("vitest", "RUN --coverage --coverage.include=calc.js --coverage.thresholds.100"),
    ],
)
def test_lost_coverage_is_no_kill(repo, runner, script):
    test = 'it("clamps", () => { calc.clamp(10); calc.clamp(1); });'

    report = mutate(project(repo, runner, GUARDED, test, script=script), operators="remove-guard")

    assert verdicts(report) == {(2, "survived")}


@pytest.mark.parametrize(("check", "fate"), [("assert", "killed assertion"), ("void", "survived")])
def test_nodes_own_coverage_floor_decides_nothing(repo, check, fate):
    if "--test-coverage-lines" not in subprocess.check_output(["node", "--help"], text=True):
        pytest.skip("This Node has no coverage floor.")
    script = "RUN --experimental-test-coverage --test-coverage-lines=90 --test-coverage-branches 90"
    test = f'it("clamps", () => {{ {check}(calc.clamp(10) + calc.clamp(1) === 10); }});'
    project(repo, "node:test", GUARDED, test, script=script)

    assert verdicts(mutate(repo, operators="remove-guard")) == {(2, fate)}


def test_a_later_step_that_runs_the_code_can_kill(repo):
    later = """node -e 'process.exitCode = +(require("./calc").add(2, 3) !== 5)'"""
    project(repo, "mocha", ADD, CALLS, script=f"RUN && {later}")

    assert verdicts(mutate(repo)) == {(2, "killed exit-code")}


def test_a_later_step_that_only_reads_the_code_cannot(repo):
    project(repo, "mocha", ADD, CALLS, script="RUN && grep -q 'a + b' calc.js")

    assert verdicts(mutate(repo)) == {(2, "survived")}


def test_a_shared_package_cannot_be_written(repo):
    write = 'require("fs").writeFileSync("node_modules/notes/index.js", "changed")'
    project(repo, "mocha", ADD, f'it("writes", () => assert.throws(() => {write}));{CHECKS}')
    repo.write({"node_modules/notes/index.js": "kept"})

    assert mutate(repo)["verdict"] == "pass"
    assert (repo.root / "node_modules/notes/index.js").read_text() == "kept"


@pytest.mark.parametrize(("folder", "code"), [('require("root")', "red-baseline"), ('"."', None)])
def test_a_package_cannot_lead_a_write_into_the_working_tree(repo, folder, code):
    write = f'require("fs").writeFileSync({folder} + "/notes.txt", "changed")'
    project(repo, "mocha", ADD, f'it("writes", () => {write});{CHECKS}', base={"notes.txt": "kept"})
    repo.write({"node_modules/root/index.js": 'module.exports = __dirname + "/../..";'})

    error = mutate(repo)["error"]

    assert (repo.root / "notes.txt").read_text() == "kept"
    assert (error and error["code"]) == code


@pytest.mark.parametrize(
    ("use", "verdict"),
    [
        ('readFileSync("data/kept")', "pass"),
        ('writeFileSync("data/kept", "")', "error"),
        ('unlinkSync("data/kept")', "error"),
    ],
)
def test_a_link_that_is_not_copied_can_be_read_but_not_written(repo, tmp_path, use, verdict):
    large = tmp_path / "large"
    large.mkdir()
    (large / "kept").write_text("kept")
    with (large / "sparse").open("w") as stream:
        stream.truncate(2**30)
    project(repo, "mocha", ADD, f'it("uses", () => {{ require("fs").{use}; }});{CHECKS}')
    (repo.root / "data").symlink_to(large)
    repo.commit({})

    report = mutate(repo)

    assert (large / "kept").read_text() == "kept"
    assert report["verdict"] == verdict
    assert verdict == "pass" or "behind this link" in report["error"]["message"]


def test_what_a_tool_keeps_beside_the_packages_is_never_stale(repo):
    build = "mkdir -p node_modules/.cache && (cp -n calc.js node_modules/.cache/built.js || true)"
    test = CHECKS.replace("calc.add", 'require("../node_modules/.cache/built.js").add')
    project(repo, "mocha", ADD, test, script=f"{build} && RUN")
    repo.write({"node_modules/.cache/built.js": ADD})

    assert verdicts(mutate(repo)) == {(2, "killed assertion")}


def test_a_pnpm_package_that_requires_a_workspace_gets_the_copy(repo):
    test = 'it("adds", () => require("assert").equal(require("plugin").add(2, 3), 5));'
    base = {"package.json": manifest("mocha"), "test/a.js": test}
    repo.start(base, {"packages/calc/index.js": ADD})
    store = ".pnpm/plugin@1/node_modules"
    install(repo, workspaces={"plugin": f"{store}/plugin"})
    repo.write({f"node_modules/{store}/plugin/index.js": 'module.exports = require("calc");'})
    (repo.root / "node_modules" / store / "calc").symlink_to("../../../../packages/calc")

    assert verdicts(mutate(repo)) == {(2, "killed assertion")}


def test_a_workspaces_program_runs_from_the_copy(repo):
    program = "#!/usr/bin/env node\nprocess.stdout.write(String(2 + 3));\n"
    repo.start({"package.json": manifest('test "$(sum)" = 5')}, {"packages/sum/cli.js": program})
    (repo.root / "packages/sum/cli.js").chmod(0o755)
    repo.commit({})
    (repo.root / "node_modules/.bin").mkdir(parents=True)
    (repo.root / "node_modules/sum").symlink_to("../packages/sum")
    (repo.root / "node_modules/.bin/sum").symlink_to("../sum/cli.js")

    assert verdicts(mutate(repo)) == {(2, "killed exit-code")}


def test_a_compiler_that_serves_an_earlier_trials_code_decides_nothing(repo):
    forgetful = """
        const first = {};
        exports.process = (code, file) => ({ code: (first[file] ??= code) });
    """
    source = "".join(f"exports.f{n} = (a, b) => a + b;\n" for n in range(3))
    test = 'it("adds", () => { calc.f0(2, 3); calc.f2(2, 3); assert.equal(calc.f1(2, 3), 5); });'
    transform = {"transform": {"calc.js$": "./forgetful.js"}}
    project(repo, "jest", source, test, base={"forgetful.js": forgetful}, jest=transform)

    report = mutate(repo, "--jobs", "1")

    assert verdicts(report) == {(1, "survived"), (2, "killed assertion"), (3, "survived")}
