import pytest
from languages.javascript.surveying import lines_judged, mutants, mutated, survey

from hollow.errors import HollowError


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f('a', b => b+1.50)", 'f(\n  "a", // why\n  (b) => (b + 1.5),\n);'),
        ("if (a) f({'b': 1})", "if (a) {\n  f({ b: 1 });\n}"),
        (
            "function f(a = 1) { return a.b }",
            "export function f<T>(a: T = 1): B { return (a as A)!.b }",
        ),
        ("class A { b = 1 }", "class A implements I { private readonly b: number = 1; }"),
        ("", "import a from 'a'\ntype B = 1\ninterface C { d: true }\ndeclare const e = 2"),
        ("", "'use strict'\nconst { a } = require('a')\nmodule.exports = { a }\nexport { a }"),
    ],
)
def test_formatting_types_and_imports_are_out_of_scope(before, after):
    found = survey(after, before=before, path="a.ts")
    assert (found.statements, found.unjudged) == ([], [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = (a + b) * c", "x = a + b * c"),
        ("x = (a?.b).c", "x = a?.b.c"),
        ("x = !a", "x = a"),
        ("exports.f = function (a = 1) {}", "exports.f = function (a = 2) {}"),
        ("export default (a = 1) => {}", "export default (a = 2) => {}"),
        ("x = [a, , b]", "x = [a, b]"),
        ("x = 10", "x = 100"),
        ("x = 1.5e10", "x = 1.5e1"),
        ("f(a)", "f('a')"),
        ("x = 'a b'", "x = 'a  b'"),
        ("f(\n  a,\n  b,\n)", "f(\n  a,\n)"),
        ("if (a) {\n  f()\n}\ng()", "if (a) {\n  f()\n  g()\n}"),
        ("function f() {\n  return g()\n}", "function f() {\n  return\n  g()\n}"),
    ],
)
def test_a_small_real_change_is_in_scope(before, after):
    assert mutants(after, before=before)


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("logging", "console.log('a', b + 1)"),
        ("logging", "if (a > 1) {\n  this.logger.warn(`b ${a}`)\n}"),
        ("logging", "const note = require('debug')('a')\nnote('b')"),
        ("no-cover", "/* istanbul ignore next */\nfunction f() {\n  return 1\n}"),
        ("no-cover", "/* c8 ignore start */\nf(1)\ng(2)\n/* c8 ignore stop */"),
        ("main-guard", "if (require.main === module) main(1)"),
        ("module-metadata", "Badge.displayName = 'Badge'"),
        ("abstract", "class A { f() { throw new Error('not implemented') } }"),
        ("unreachable", "assertNever(a)"),
        ("stack-level", "Error.captureStackTrace(this, A)"),
    ],
)
def test_noise_is_counted_and_can_be_switched_back_on(rule, code):
    found = survey(code)
    assert not found.statements
    assert {each.rule for each in found.suppressed} == {rule}
    assert mutants(code, rules_off=[rule])


@pytest.mark.parametrize(
    ("operator", "noise", "twin"),
    [
        ("string-change", "throw new Error('too big: ' + a)", "f('too big: ' + a)"),
        ("string-change", "x = { message: 'too big' }", "x = { code: 'too big' }"),
        ("off-by-one", "setTimeout(f, 5 * 100)", "setTimeout(f, 0)"),
        ("off-by-one", "const timeoutMs = a ?? 500", "const retries = a ?? 500"),
        ("string-change", "<a className='big' />", "<a href='big' />"),
        ("remove-guard", "if (a) console.log(a)", "if (save(a)) console.log(a)"),
        (
            "off-by-one",
            "if (process.platform === 'aix') f(1)",
            "if (process.platform !== 'aix') f(1)",
        ),
    ],
)
def test_noise_rules_leave_their_twins_alone(operator, noise, twin):
    assert not mutated(noise, operator)
    assert mutated(twin, operator)


def test_ignore_comments():
    code = (
        "// hollow: ignore checked by hand\nf(1)\n"
        "if (a < b) { // hollow: ignore[boundary] same\n  g(c < d)\n}"
    )
    assert lines_judged(code) == [3, 4]
    assert [m.line for m in mutants(code) if m.operator == "boundary"] == [4]
    assert [(each.line, each.added) for each in survey(code).suppressed] == [(1, True), (3, True)]
    assert mutants("f('// hollow: ignore a string')")
    with pytest.raises(HollowError, match="gives no reason"):
        survey("f(1) // hollow: ignore")


DELETES = """\
import { rmSync as wipe } from "node:fs"
const ROOT = home + "/cache"
const LIMIT = 5
function purge(folder, names) {
  if (names.length < 1) return
  const stale = names.filter((name) => {
    return name.endsWith(".tmp")
  })
  for (const name of stale) {
    if (name !== "keep") wipe(join(folder, name), { recursive: true })
  }
  count += 1
}
purge(ROOT + "/a", all)
other(LIMIT + 1)
"""


def test_nothing_that_decides_a_deletion_is_mutated():
    touched = {(m.line, m.operator) for m in mutants(DELETES) if m.line not in (3, 12, 15)}
    assert touched == {(10, "remove-statement"), (14, "remove-statement")}
    assert {3, 12, 15} <= set(lines_judged(DELETES))
    assert {2, 5, 7, 9} <= set(lines_judged(DELETES.replace("rmSync", "statSync")))


@pytest.mark.parametrize(
    "call",
    [
        "await fs.promises.unlink(a + 'b')",
        "require('fs-extra').remove(a + 'b')",
        "require('child_process').execSync(`rm -rf ${a + 'b'}`)",
        "[a + 'b'].forEach(fs.unlinkSync)",
    ],
)
def test_other_spellings_of_a_deletion(call):
    assert {mutant.operator for mutant in mutants(call)} == {"remove-statement"}


def test_a_syntax_error_counts_only_on_a_changed_line():
    code = "f(a + 1)\nlet = = 2\ng(b + 1)\n"
    assert lines_judged(code, lines=[1]) == [1]
    with pytest.raises(HollowError, match=r"calc\.js:2 does not parse"):
        survey(code, lines=[2])


def test_types_that_the_grammar_lacks_do_not_stop_a_file():
    code = "export interface A {\n  <T>(a: T): T\n  <T, U>(a: T): U\n}\nf(a + 1)\n"
    assert lines_judged(code, path="a.ts") == [5]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbff('e')\nx = a + 1\n",
        b"f('e')\r\nx = a + 1",
        "f('é')\nx = a + 1\n".encode(),
        "f('é') // é\nx = a + 1\n".encode("latin-1"),
    ],
)
def test_a_file_as_people_save_it(saved):
    def edits(content):
        return [
            (m.line, m.operator, content[m.edit.start : m.edit.end] if m.line == 2 else b"")
            for m in mutants(content)
        ]

    assert edits(saved) == edits(b"f('e')\nx = a + 1\n")


def test_limits():
    assert mutants("x = " + " + ".join(["a"] * 300))
    for code in ("x = " + "a + " * 5000 + "a", "x = " + "[" * 5000 + "]" * 5000, " " * 2_000_001):
        with pytest.raises(HollowError, match="limit"):
            survey(code.encode())


@pytest.mark.parametrize("path", ["src/calc.js", "src/calc.ts"])
@pytest.mark.parametrize(
    "opening",
    [
        'export { default as e } from "./d.json" with { type: "json" };',
        'import source m from "./m.wasm";',
        'import defer * as m from "./m.js";',
    ],
)
def test_an_imports_phase_and_attributes_are_read(opening, path):
    assert lines_judged(f"{opening}\nexport const n = (a) => a + 1;\n", path=path) == [2]
