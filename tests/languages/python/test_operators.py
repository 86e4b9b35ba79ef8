from pathlib import Path

import pytest
from languages.python.surveying import judged, mutants, mutated, survey

from hollow.languages.python import mutator
from hollow.languages.python.operators import TABLE

DOC = Path(__file__).parents[3] / "docs" / "operators.md"
EXAMPLES = [(op.name, code, made) for op in TABLE for code, made in op.examples.items()]


@pytest.mark.parametrize(("operator", "code", "made"), EXAMPLES)
def test_examples(operator, code, made):
    assert sorted(mutated(code, operator)) == sorted(made)


def cell(code):
    return "<br>".join(f"`{line.strip()}`" for line in code.replace("|", "\\|").split("\n"))


def test_the_doc_has_every_operator_and_rule():
    rows = []
    for operator in TABLE:
        code, made = next(iter(operator.examples.items()))
        rows.append(f"| `{operator.name}` | {operator.summary} | {cell(code)} | {cell(made[0])} |")
    rules = [f"| `{name}` | {summary} |" for name, summary in mutator.NOISE_RULES.items()]
    for table in map("\n".join, (rows, rules)):
        assert f"---|\n{table}\n\n" in DOC.read_text(), f"{DOC.name} should have:\n{table}"


@pytest.mark.parametrize(
    ("code", "first"),
    [
        ("def f(a, b): return a + b", "def f(a, b): return a - b"),
        ("if a < b and c: f()", "if a <= b and c: f()"),
        ("def f(a: str, b): return a + b", "def f(a: str, b): return b + a"),
        ("def f(s: str): s += g()", "def f(s: str): s = g()"),
        ("if a > top: a = top", "if False: a = top"),
        ("x = a if a > b else b", "x = a if True else b"),
        ("if a is None: f()", "if False: f()"),
        ("if a is not None: f()", "if True: f()"),
        ("if a is None: a = f()", "if True: a = f()"),
        ("if a == b: raise c", "if False: raise c"),
        ("if a and b: raise c", "if False: raise c"),
        ("if a or b: raise c", "if a and b: raise c"),
        ("if a and a.b: f()", "if False: f()"),
        ("if a and not (b or c): f()", "if a and not (b and c): f()"),
        ("if not isinstance(a, B): a = B(a)", "if False: a = B(a)"),
        ("def f(a):\n if not a: return []", "def f(a):\n if True: return []"),
        ("def f(a):\n if a in memo: return b", "def f(a):\n if True: return b"),
        ("x = options.get(a) is None", "x = not options.get(a)"),
        ("f(True, a + b)", "f(True, a - b)"),
        ("def f(s: str): s += a.lower()", "def f(s: str): s += a.upper()"),
        ("def f(a: int | None): return a is None", "def f(a: int | None): return not a"),
        ("x = zip(a, b, strict=True)", "x = None"),
        ("x = base / 'logs'", "x = base"),
        ("sorted(a, key=lambda x: (x[0], x.b))", "sorted(a, key=lambda x: (x.b,))"),
        ("x = sorted(a, key=lambda x: x[0])", "x = sorted(a, key=lambda x: x[1])"),
        ("x = sorted(a[0])", "x = a[0]"),
        ("f(a, lambda x: (x[0], x.b))", "f(a, lambda x: (x[1], x.b))"),
        ("def reset(a): a.seen = False", "def reset(a): pass"),
        ("def start(a): a.seen = False", "def start(a): a.seen = True"),
        ("LETTERS = 'a-z0-9'", "LETTERS = ''"),
        ("MOST = 900\nif MOST is None: f()", "MOST = 90\nif MOST is None: f()"),
    ],
)
def test_the_subtlest_edit_that_is_not_often_equivalent_comes_first(code, first):
    assert mutated(code)[0] == first


@pytest.mark.parametrize(
    ("code", "equivalent"),
    [
        ("def f():\n if a:\n  return", "def f():\n if a:\n  pass"),
        ("def f():\n return None", "def f():\n pass"),
        ("for x in xs:\n if x:\n  continue", "for x in xs:\n if x:\n  pass"),
        ("x = s.split(':', 1)[0]", "x = s.split(':', 2)[0]"),
        ("x = s.split(':', maxsplit=1)[0]", "x = s.split(':')[0]"),
        ("x = a + 0", "x = a - 0"),
        ("x = ' ' * max(0, n)", "x = ' ' * n"),
        ("if a is not None and b and k in a: f()", "if a and b and k in a: f()"),
        ("x = r'[A-Z' + more + r']'", "x = r'[A-Z' + more + r'XX]'"),
        (
            "p.add_argument(action='store_true', default=False)",
            "p.add_argument(action='store_true')",
        ),
        ("x = a[0:n]", "x = a[:n]"),
        ("x = sorted(a, reverse=False)", "x = sorted(a)"),
        ("def f():\n del a\n g()", "def f():\n pass\n g()"),
        ("def f(a: User | None): return a is None", "def f(a: User | None): return not a"),
    ],
)
def test_equivalent_edits_are_not_made(code, equivalent):
    assert equivalent not in mutated(code)
    assert not survey(code).unjudged


@pytest.mark.parametrize(
    ("code", "made"),
    [
        ("x = 2 * max(0, n)", "x = 2 * n"),
        ("if a is not None and k not in a: f()", "if a and k not in a: f()"),
        ("x = r'[A-Z]' + more + r'!'", "x = r'[A-Z]' + more + r'XX!'"),
        ("p.add_argument(default=False)", "p.add_argument()"),
    ],
)
def test_their_near_twins_are_made(code, made):
    assert made in mutated(code)


@pytest.mark.parametrize(
    ("above", "first"),
    [
        ("if n == 0: return\n if", "n > 1"),
        ("if 0 <= n < 9: f()\n elif", "n > 1"),
        ("if n == 1: return\n if", "n >= 0"),
        ("if n == 0: f()\n if", "n >= 0"),
        ("if n == 0 and a: return\n if", "n >= 0"),
    ],
)
def test_a_boundary_waits_if_an_earlier_condition_takes_its_edge(above, first):
    code = "def f(n):\n {} {}: g()"
    assert mutated(code.format(above, "n > 0"), lines=[3])[0] == code.format(above, first)


def test_only_short_texts_change_places():
    assert mutated("x = f(a + 'b')", "arithmetic-swap") == ["x = f('b' + a)"]
    assert mutated(f"x = f(a + '{'b' * 60}')", "arithmetic-swap") == []


@pytest.mark.parametrize(
    ("before", "dropped"),
    [("class A(B): pass", ["C"]), ("class A(Bee): pass", ["B", "C"]), ("", ["B", "C"])],
)
def test_only_a_new_base_is_dropped(before, dropped):
    code = "class A(B, C): pass"
    edits = [mutant.edit for mutant in mutants(code, before=before)]
    assert [code[edit.start : edit.end].strip(", ") for edit in edits] == dropped


def test_an_exit_that_skips_something_can_be_removed():
    code = "def f():\n if a:\n  {}\n g()"
    assert code.format("pass") in mutated(code.format("return"))


@pytest.mark.parametrize(
    ("code", "made"),
    [
        ("x = -abs(a + b)", "x = -(a + b)"),
        ("x = (a or b).strip().name", "x = (a or b).name"),
        ("x = a / b ** c", "x = a / (b * c)"),
        ("x = a or b and c", "x = a or (b or c)"),
        ("if a if b else c: f()", "if not (a if b else c): f()"),
        ("def f(): return[a]", "def f(): return None"),
        ("x = f'{set({a})}'", "x = f'{({a})}'"),
        ("x = g(a,\n      b)\ny = z", "x = (None\n)\ny = z"),
        ("g(a,\n  b); y = z", "(\n); y = z"),
        ("x = a is \\\n  not b", "x = a is \\\n b"),
    ],
)
def test_an_edit_keeps_its_operands_and_the_line_numbers(code, made):
    assert made in mutated(code)


def test_every_statement_that_does_something_gets_a_mutant():
    code = """\
        RATE = base
        @register
        class Cart(Base):
            kind = other
            async def pay(self, how=card):
                async with self.lock:
                    await self.send(how)
                with open(how) as file:
                    a, b = file
                def inner(x=y):
                    yield from x
                while True:
                    break
                for item in self:
                    del self.items[item]
                match how:
                    case Card():
                        raise
                assert how
                return inner
        """
    assert judged(code) == [line.strip() for line in code.strip().split("\n")]


def test_a_statement_that_does_nothing_is_not_reported():
    found = survey("import a\ndef f(a, b):\n global c\n try:\n  pass\n finally:\n  ...\n return")
    assert (found.statements, found.unjudged) == ([], [])


def test_a_statement_that_nothing_can_break_is_unjudged():
    (unjudged,) = survey("match a:\n case B: pass").unjudged
    assert (unjudged.kind, unjudged.line) == ("no-operator", 2)


def test_a_header_and_its_body_are_separate_statements():
    code = "class A:\n  @d\n  def f(self):\n    if a: b()\n    elif c: d(); e()"
    statements = survey(code).statements
    assert [code[group[0].statement :][:4] for group in statements] == [
        *("@d\n ", "if a", "b()\n", "elif", "d();", "e()")
    ]
    assert {mutant.scope for mutant in mutants(code)} == {"A.f"}
