import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from languages.python.surveying import mutants, mutated, source_of, survey

from hollow.errors import HollowError
from hollow.languages import limits
from hollow.languages.python import mutator
from hollow.model import Edit, Mutant, spliced

CLEAN = "def f(a):\n    try:\n        return 'é' * (a + 1)\n    except E:\n        g(a,\n  2)\n"


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (CLEAN.encode("utf-8-sig"), "utf-8"),
        (CLEAN.replace("\n", "\r\n").encode(), "utf-8"),
        (CLEAN.replace("\n", "\r").encode(), "utf-8"),
        (CLEAN.replace("    ", "\t").rstrip().encode(), "utf-8"),
        (("\f" + CLEAN.replace("E:", "E :")).encode(), "utf-8"),
        (f"# coding: latin-1\n{CLEAN}".encode("latin-1"), "latin-1"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_edits(content, encoding):
    def edits(content, encoding):
        source = source_of(content)
        assert all(mutator.fingerprint(source, mutant) for mutant in mutants(content))
        pairs = [(content[m.edit.start : m.edit.end], m.edit.replacement) for m in mutants(content)]
        return [[part.decode(encoding).split() for part in pair] for pair in pairs]

    assert edits(content, encoding) == edits(CLEAN.encode(), "utf-8")


def test_syntax_newer_than_the_running_python_is_mutated():
    code = 'def f[T](a: T):\n  return f"{a["#"] + 1:{"(">2}}"\ntype A = int\n'
    assert code.replace("+", "-") in mutated(code)
    assert all(mutator.fingerprint(source_of(code), mutant) for mutant in mutants(code))


def test_soft_keywords_can_be_names():
    assert len(survey("match = 1\ncase = match[a:b]\nmatch(a)").statements) == 3


@pytest.mark.parametrize(
    "content", [b"x = 1\ny = (", b"x = 1\n  y = 2", b"x = 1\ny = '\xe9'", b"x = 1\ny = 'a"]
)
def test_a_file_that_does_not_parse_is_refused_wherever_it_changed(content):
    with pytest.raises(HollowError) as refusal:
        survey(content, lines=[1])
    assert refusal.value.code == "syntax"
    assert refusal.value.message.startswith("shop/calc.py:2 ")


SHAPES = {
    "sum": (limits.CHAIN, lambda n: "x = a" + " + a" * n),
    "calls": (limits.CHAIN, lambda n: "x = a" + ".b()" * (n // 2)),
    "strings": (limits.CHAIN, lambda n: "x = (" + "'a'\n" * n + ")"),
    "nots": (limits.CHAIN, lambda n: "x = " + "not " * n + "a"),
    "brackets": (limits.NESTING, lambda n: "x = " + "f(" * n + ")" * n),
    "blocks": (
        limits.NESTING,
        lambda n: "".join(f"{' ' * i}if a:\n" for i in range(n)) + " " * n + "b()",
    ),
    "size": (limits.FILE_SIZE, lambda n: "x = 1 #" + "-" * (n - 7)),
}


@pytest.mark.parametrize(("limit", "make"), SHAPES.values(), ids=SHAPES)
def test_code_is_mutated_up_to_a_limit_and_refused_past_it(limit, make):
    assert mutants(make(limit.most - 1).encode())
    for size in (limit.most + 2, limit.most * 4):
        with pytest.raises(HollowError, match="limit"):
            survey(make(size).encode())


def test_a_long_ladder_and_a_long_table_are_within_the_limits():
    assert len(survey("if a: b()\n" + "elif a: b()\n" * 500).statements) == 1002
    assert mutants("x = [" + "-a," * 2000 + "]")


def test_a_ladder_that_would_crash_the_parser_is_refused():
    with pytest.raises(HollowError, match="2,000 branches"):
        survey("if a: b()\n" + "elif a: b()\n" * 20_000)


def fingerprints(code, original, *replacements):
    start = code.index(original)
    statement = next(m.statement for m in reversed(mutants(code)) if m.statement <= start)
    edits = [Edit("", start, start + len(original), text.encode()) for text in replacements]
    return [
        mutator.fingerprint(source_of(code), Mutant("", "", edit, 1, "", statement))
        for edit in edits
    ]


@pytest.mark.parametrize(
    "code",
    [
        "x = 1 + 1",
        "class A:\n  def f(self):\n    def g():\n      return 1 + 1",
        "@d(1 + 1)\ndef f(): pass",
    ],
)
def test_fingerprints_are_equal_only_for_the_same_bytecode(code):
    same, folded, floating, other, broken = fingerprints(
        code, "1 + 1", "1 + 1", "2", "2.0", "3", "1 +"
    )
    assert same == folded
    assert len({same, floating, other}) == 3
    assert broken is None


ATOMS = st.sampled_from(["a", "1", "0.5", "'é'", "True", "None", "'''a\nb'''", "f'{a + 1}'", "[]"])
FORMS = [
    *("{} + {}", "{} ** {}", "{} | {}", "({} and\n {})", "({} or not {})", "({} is not {})"),
    *("({} <  # why\n {})", "({} if {} else b)", "min({},\n {})", "f({}, key={},\n)"),
    *("[{}, {}]", "({},\n {})", "({}).strip()[{}:]", "abs(-{}) * {}", "{{{}: {}}}"),
    *("[x for x in ({}) if {}]", "(lambda x={}: {})", "(await g({}, {}))", "(({}) in ({},))"),
]
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)
STATEMENTS = [
    *("return {}", "a = {}; g()", "a += {}", "g({}); g()", "raise E({})", "assert {}"),
    *("if {}: g()", "while {}: break", "for x in {}: continue", "with g({}): g()"),
]


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(st.sampled_from(STATEMENTS), EXPRESSIONS, st.sampled_from(["\n", "\r\n"]))
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_a_mutant_stays_in_its_statement_keeps_the_lines_and_compiles(form, expression, line_end):
    opening, closing = b"async def f(a):\n  ", b"\nlast = 1\n"
    content = opening + form.format(expression).replace("\n", line_end).encode() + closing
    for mutant in mutants(content, lines=range(2, content.count(b"\n"))):
        changed = spliced(content, [mutant.edit])
        assert changed != content
        assert changed.startswith(opening)
        assert changed.endswith(closing)
        assert changed.count(b"\n") == content.count(b"\n")
        compile(changed, "mutant", "exec")
