import json

import pytest
from projects import mutate, project, with_status

DISCOUNT = """
    def apply_discount(price, percent):
        if price < 0:
            raise ValueError("negative price")
        percent = min(percent, 100)
        return price - price * percent / 100
    """


def survivors(repo, source, test, *words, **options):
    change = {"bank/fees.py": source, "tests/test_fees.py": f"from bank.fees import *\n{test}\n"}
    return with_status(mutate(project(repo, change), *words, **options), "survived")


@pytest.mark.parametrize("runner", ["auto", "command"])
def test_all_three_reasons_with_their_values(repo, runner):
    test = "def test_returns_a_number(): assert isinstance(apply_discount(200, 10), float)"
    found = survivors(repo, DISCOUNT, test, "--runner", runner, "--max", "4")
    told = {mutant["line"]: (mutant["reason"], mutant["witness"]["summary"]) for mutant in found}
    assert told[2] == (
        "never-differed",
        "`price < 0` only saw price = 200; no test has price == 0.",
    )
    assert told[3] == (
        "not-covered",
        "No test ran it. test_returns_a_number reached `if price < 0:` on line 2, "
        "but the condition was never true.",
    )
    assert told[5] == (
        "not-asserted",
        "In test_returns_a_number, apply_discount(200, 10) returned 220.0 instead of 180.0.",
    )
    assert found[-1]["witness"]["assertion"] == "assert apply_discount(200, 10) == 180.0"


def test_changed_state_is_shown_without_calling_a_broken_repr(repo):
    source = """
        class Account:
            total = 5
            __repr__ = None  # hollow: ignore deliberately broken

            def pay(self, amount):
                self.total += amount
        """
    [mutant] = survivors(repo, source, "def test_pay(): Account().pay(2)", "--max", "2")[-1:]
    assert "Account.pay(2) left self.total = " in mutant["witness"]["summary"]
    assert mutant["witness"]["original"] == "7"


def test_a_changed_exception_is_shown(repo):
    source = "def fee(n):\n    raise KeyError(n)\n"
    test = "import contextlib\ndef test_a():\n    with contextlib.suppress(KeyError): fee(1)"
    [mutant] = survivors(repo, source, test, "--operators", "remove-raise")
    assert (
        mutant["witness"]["summary"]
        == "In test_a, fee(1) returned None, where it had raised KeyError(1)."
    )


def test_secrets_are_never_shown(repo):
    source = """
        import os

        def header(user, password):
            return user + password

        def endpoint(prefix):
            return prefix + os.environ["SERVICE"]
        """
    test = "def test_a(): header('ann', 'hunter' + '2'), endpoint('a')"
    env = {"SERVICE": "s3cr3t-value"}
    found = survivors(repo, source, test, "--operators", "null-return", env=env)
    assert [mutant["witness"]["original"] for mutant in found] == ["<hidden>", "<hidden>"]
    assert "hunter2" not in json.dumps(found)
    assert "s3cr3t" not in json.dumps(found)


def test_a_clock_is_not_blamed_on_the_mutant(repo):
    source = "import time\ndef stamp(n):\n    if n < 0:\n        n = 0\n    return time.time_ns()\n"
    [mutant] = survivors(repo, source, "def test_a(): stamp(5)", "--operators", "boundary")
    assert mutant["reason"] == "never-differed"


def test_show_prints_the_witness_and_a_patch_that_applies(repo):
    [mutant] = survivors(repo, DISCOUNT, "def test_a(): apply_discount(1, 1)", "--max", "1")
    assert mutant["witness"]["summary"] in repo.hollow("show", mutant["id"][:6]).stdout
    repo.git("apply", input=repo.hollow("show", mutant["id"], "--patch").stdout.encode())
    assert "price <= 0" in (repo.root / "bank/fees.py").read_text()
    assert repo.hollow("show", "nothing").returncode == 1


def test_an_inverted_part_is_explained_by_the_part_that_hid_it(repo):
    source = "def fee(a, b):\n    return a or b == 1\n"
    test = "def test_a(): fee(5, 0), fee(6, 0)"
    [mutant] = survivors(repo, source, test, "--operators", "invert-comparison")
    assert mutant["witness"]["summary"].startswith("`a or b == 1` only saw a = 5, 6; ")


def test_long_values_are_cut_between_items_and_sets_are_in_order(repo):
    source = "def fee(names):\n    return set(names)\n"
    test = "def test_a(): fee(['mary', 'john', 'zoe', 'ann', 'edward'])"
    [mutant] = survivors(repo, source, test, "--operators", "null-return")
    assert mutant["witness"]["call"] == "fee(['mary', 'john', 'zoe', ...])"
    assert mutant["witness"]["original"] == "{'ann', 'edward', 'john', 'mary', 'zoe'}"


def test_each_sentence_names_what_a_test_could_choose(repo):
    source = """
        RATES = {"gold": 1.5, "silver": 2.5, "bronze": 3.5}
        TOP = 9

        def fee(n, extra=None):
            if not isinstance(n, int):
                return
            if 60 <= n:
                pass
            elif n > TOP:
                print()
            if extra is None:
                return
        """
    test = "def test_a(): fee(1), fee(2)"
    operators = "array-literal-shrink,non-null,remove-guard,boundary,none-check,remove-statement"
    found = survivors(repo, source, test, "--max", "0", "--operators", operators)
    assert {mutant["witness"]["summary"] for mutant in found} >= {
        "Before any test, `RATES` lacked 'silver': 2.5, and no test looked.",
        "Before any test, `extra` was object() instead of None, "
        "and no test checks a call of fee that relies on this default.",
        "`not isinstance(n, int)` only saw n = 1, 2; no test makes it true.",
        "`60 <= n` only saw n = 1, 2; no test has n == 60.",
        "`n > TOP` only saw n = 1, 2, with TOP = 9; no test has n == TOP.",
        "No test ran it. test_a reached `elif n > TOP:` on line 9, "
        "but the condition was never true.",
        "`extra is None` only saw extra = None; no test has extra false but not None.",
    }


def test_a_path_keeps_the_part_that_no_environment_variable_holds(repo):
    source = "def fee(a):\n    return a + '/rates'\n"
    test = "import os\ndef test_a(): fee(os.environ['STORE'])"
    env = {"STORE": "/srv/s3cr3t"}
    [mutant] = survivors(repo, source, test, "--operators", "null-return", env=env)
    assert mutant["witness"]["original"] == "'<hidden>/rates'"
    assert "s3cr3t" not in json.dumps(mutant)


@pytest.mark.parametrize(("before", "assertion"), [(0, "assert last([3]) == 6"), (300, None)])
def test_a_late_call_has_its_witness_but_no_assertion_on_a_list(repo, before, assertion):
    source = "def last(items):\n    if items:\n        return items[-1] * 2\n"
    test = f"def test_last(): [last([]) for _ in range({before})], last([3])"
    [mutant] = survivors(repo, source, test, "--operators", "arithmetic-swap")
    assert mutant["witness"]["summary"] == "In test_last, last([3]) returned 1.5 instead of 6."
    assert mutant["witness"]["assertion"] == assertion
