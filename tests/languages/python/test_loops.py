"""Mutants that are likely to hang come after a statement's others, and are still made."""

import pytest
from languages.python.surveying import mutated

NEXT = "class A:\n def __next__(self):\n  if self.i > 9:\n   raise StopIteration\n  self.i += 1\n"


def on_line(code, line):
    return [made.split("\n")[line - 1].strip() for made in mutated(code, lines=[line])]


@pytest.mark.parametrize(
    ("code", "line", "last"),
    [
        ("while i < n:\n i += 1", 2, {"i -= 1", "pass"}),
        ("while i < n:\n i += len(a)", 2, {"i -= len(a)", "pass"}),
        ("while i < n:\n for x in xs:\n  i = i + 1", 3, {"i = i - 1"}),
        ("def f(done):\n while not done:\n  done = a.b(1)", 3, {"pass"}),
        ("while True:\n if i > n:\n  break\n i += 1", 4, {"i -= 1", "pass"}),
        ("while True:\n if f():\n  break", 2, {"if False:"}),
        ("while True:\n if f():\n  g()\n else:\n  break", 2, {"if True:"}),
        ("while True:\n if f():\n  continue\n break", 2, {"if True:"}),
        ("while True:\n if f() == 'end':\n  break", 2, {"if False:", "if f() == 'XXend':"}),
        ("while i < n:\n if f():\n  break\n i += 1", 3, {"continue"}),
        ("while n > 0:\n n //= 10", 1, {"while n >= 0:", "while n <= 0:"}),
        ("while c != ';':\n c = f()", 1, {"while c != 'XX;':", "while c == ';':"}),
        ("while a and b:\n f()", 1, {"while a or b:", "while not a and b:", "while a and not b:",
                                     "while not (a and b):"}),
        (NEXT, 3, {"if False:"}),
        (NEXT, 5, {"self.i -= 1", "pass"}),
    ],
)  # fmt: skip
def test_an_edit_that_may_hang_comes_last(code, line, last):
    made = on_line(code, line)
    assert set(made[-len(last) :]) == last
    assert len(made) > len(last)


@pytest.mark.parametrize(
    ("code", "line", "first"),
    [
        ("while i < n:\n total += 1", 2, "total -= 1"),
        ("for x in xs:\n i += 1", 2, "i -= 1"),
        ("while i < n:\n def f(i):\n  i += 1", 3, "i -= 1"),
        ("while i < n:\n i += 1", 1, "while i <= n:"),
        ("while n > 0:\n n -= 1", 1, "while n >= 0:"),
        ("while i < n:\n i += 1\n if f():\n  break", 4, "continue"),
        ("while i < n:\n if f():\n  break\n i += 1", 2, "if False:"),
        ("while True:\n if f():\n  break\n if g():\n  break", 2, "if False:"),
        ("while True:\n for x in xs:\n  if x:\n   break", 3, "if False:"),
    ],
)
def test_its_twin_that_ends_keeps_its_place(code, line, first):
    assert on_line(code, line)[0] == first


def test_it_is_the_pick_where_the_statement_has_no_other():
    assert on_line(NEXT, 4) == ["pass"]


def test_an_iterator_that_wraps_another_first_gets_a_mutant_that_moves_on():
    code = "def {}(self):\n return next(self.it)"
    assert on_line(code.format("__next__"), 2) == ["return next(self.it) and None", "return None"]
    assert on_line(code.format("first"), 2) == ["return None"]
