"""Projects that use what Python 3.14 and 3.15 added."""

import pytest
from projects import TWINS, mutate, project, true_status, with_tests

from hollow.probe import values

CASES = {
    "a lazy import": ("lazy from operator import pos\ndef fee(a): return pos(a * 3)", "fee(7)"),
    "a list that unpacks": ("def fee(a): return [*(n * 3,) for n in [a]]", "fee(7)[0]"),
    "a dict that unpacks": ("def fee(a): return {**{1: n * 3} for n in [a]}", "fee(7)[1]"),
    "a template": ("def fee(a): return t'{a * 3}'", "fee(7).values[0]"),
    "joined templates": ("def fee(a): return t'a' t'{a * 3}'", "fee(7).values[0]"),
    "a frozendict": ("def fee(a): return frozendict(b=a * 3)", "fee(7)['b']"),
    "annotations": ("def fee(a: Later) -> Later:\n    b: Later = a * 3\n    return b", "fee(7)"),
    "several exceptions": (
        "def fee(a):\n    try: a.x\n    except KeyError, AttributeError: return a * 3",
        "fee(7)",
    ),
}


@TWINS
@pytest.mark.parametrize("case", CASES)
def test_it_is_counted_and_judged(repo, case, strong, status):
    source, call = CASES[case]
    tests = f"from bank.fees import fee\ndef test_fee(): CHECK({call} == 21)"
    project(repo, with_tests(tests, **{"bank/fees.py": source + "\n"}), strong=strong)
    report = mutate(repo, "--operators", "arithmetic-swap")
    [mutant] = report["mutants"]

    assert mutant["status"] == status == true_status(repo, mutant)
    assert (report["runner"], mutant["coveredBy"]) == ("fast", ["tests/test_fees.py::test_fee"])
    assert strong or "21" in mutant["witness"]["summary"]


@TWINS
@pytest.mark.parametrize(
    "opening", ["lazy import bank.heavy", "__lazy_modules__ = ['bank.heavy']\nimport bank.heavy"]
)
def test_a_lazy_import_stays_lazy(repo, opening, strong, status):
    change = with_tests(
        "from bank.fees import fee\ndef test_fee(): CHECK(fee(7) == 21)",
        **{"bank/fees.py": f"{opening}\ndef fee(a):\n    return a * 3\n"},
    )
    project(repo, change, {"bank/heavy.py": "raise SystemError\n"}, strong=strong)
    [mutant] = mutate(repo, "--operators", "arithmetic-swap")["mutants"]

    assert (mutant["status"], len(mutant["coveredBy"])) == (status, 1)


def test_imports_and_declarations_get_no_mutant(repo):
    source = "lazy import os\nlazy from os import sep\nlazy = 7 * 3\n"
    source += "__lazy_modules__ = ['re']\nNONE = sentinel('NONE')\n"
    project(repo, {"bank/fees.py": source})

    assert {mutant["line"] for mutant in mutate(repo, "--list", "--max", "0")["mutants"]} == {3}


def test_a_frozendict_is_shown_with_its_items():
    assert values.show(frozendict(a=1)).text == "{'a': 1}"
    assert values.show(sentinel("NONE")).text == "NONE"
