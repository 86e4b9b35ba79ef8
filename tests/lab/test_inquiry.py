"""A shared run that fails is explained by narrow trials, and not by more runs of everything."""

from textwrap import dedent

import pytest
from projects import TWINS, mutate, project, true_status, with_tests

COUNTER = """
    import os
    def test_counts(request):
        first, *_, last = request.session.items * 2
        if first is request.node and "[69]" in last.name: os.system("echo >> $OUTSIDE/runs")
    """
CACHED = """
    from functools import cache
    @cache
    def fees():
        a = 6 * 2
        b = 6 * 3
        c = 6 * 4
        d = 6 * 5
        return a, b, c, d
    """


def judged(repo, tmp_path, source, tests, **options):
    """The mutants, and how often the whole suite ran."""
    change = with_tests(tests, **{"bank/fees.py": source, "tests/test_a.py": COUNTER})
    project(repo, change, **options)
    report = mutate(
        repo, "--operators", "arithmetic-swap,bool-flip", "-j1", env={"OUTSIDE": str(tmp_path)}
    )
    return report["mutants"], (tmp_path / "runs").read_text().count("\n")


@TWINS
def test_a_kill_that_a_cache_carries_to_a_later_test(repo, tmp_path, strong, status):
    tests = """
        from bank.fees import fees
        def test_fills(): fees()
        def test_checks(): CHECK(fees()[:3] == (12, 18, 24))
        """
    mutants, runs = judged(repo, tmp_path, CACHED, tests, strong=strong)

    assert [mutant["status"] for mutant in mutants] == [status] * 3 + ["survived"]
    assert runs == 2 + 4 * strong  # the baseline, all four, and each alone


@pytest.mark.parametrize("reaches", ["", "; first(); second()"], ids=["carried", "reached"])
def test_a_failure_is_not_put_down_to_a_member_that_an_earlier_test_hides(repo, tmp_path, reaches):
    source = """
        def first():
            return 6 * 2
        def second():
            return True
        """
    tests = f"""
        import time
        from bank.fees import first, second
        KEPT = {{}}
        def test_fills(): KEPT.update(a=first(), b=second())
        def test_repairs(): KEPT["a"] = 12
        def test_checks():
            time.sleep(0.3){reaches}
            assert (KEPT["a"], KEPT["b"]) == (12, True) if KEPT else first() == 12 and second()
        """
    mutants, _ = judged(repo, tmp_path, source, tests)

    assert [mutant["status"] for mutant in mutants] == ["survived", "killed"]
    assert [true_status(repo, mutant) for mutant in mutants] == ["survived", "killed"]


def test_survivors_that_fail_only_together_are_parted_at_once(repo, tmp_path):
    unused = "".join(f"def unused_{n}(a):\n    return a + {n + 2}\n" for n in range(6))
    tests = "from bank.fees import A, B\ndef test_either(): assert A == 12 or B == 18"
    mutants, runs = judged(repo, tmp_path, f"A = 6 * 2\nB = 6 * 3\n{unused}", tests)

    assert [mutant["status"] for mutant in mutants] == ["survived"] * 8
    assert runs == 4  # the baseline, all of them, and two halves


def test_a_failure_of_two_together_is_not_put_down_to_the_fork(repo, tmp_path):
    source = "def first():\n    return 6 * 2\ndef second():\n    return True\n"
    tests = "from bank.fees import *\ndef test_either(): assert (first() == 12) | second()"
    mutants, runs = judged(repo, tmp_path, source, tests)

    assert [mutant["status"] for mutant in mutants] == ["survived"] * 2
    assert runs == 4  # the baseline, both, and each alone


def test_a_member_that_fails_a_test_only_apart_does_not_take_anothers_blame(repo, tmp_path):
    source = """
        from functools import cache
        def load(prices):
            prices["tea"] = 6 * 2
        @cache
        def is_open():
            return True
        """
    tests = """
        import time
        from bank.fees import is_open, load
        PRICES = {}
        def test_fills(): load(PRICES), is_open()
        def test_repairs(): PRICES["tea"] = 12
        def test_checks():
            time.sleep(0.3)
            load(own := {})
            assert (own | PRICES)["tea"] == 12 and is_open()
        """
    mutants, _ = judged(repo, tmp_path, source, tests)

    assert [mutant["status"] for mutant in mutants] == ["survived", "killed"]


@TWINS
def test_a_member_that_switches_a_test_off_does_not_hide_another(repo, tmp_path, strong, status):
    tests = """
        import time, pytest
        from bank.fees import HAS_FEES, RATE
        def test_quick(): pass
        @pytest.mark.skipif(not HAS_FEES, reason="no fees")
        def test_slow(): time.sleep(0.5); CHECK(RATE == 21)
        """
    mutants, _ = judged(repo, tmp_path, "HAS_FEES = True\nRATE = 7 * 3\n", tests, strong=strong)

    assert [mutant["status"] for mutant in mutants] == ["survived", status]


@TWINS
def test_an_edit_in_a_function_does_not_hide_one_of_its_defaults(repo, strong, status):
    source = """
        def fee(rate=None):
            if rate is None:
                rate = 3
            return rate
        """
    tests = """
        import time
        from bank.fees import fee
        def test_quick(): fee()
        def test_slow(): time.sleep(0.5); CHECK(fee() == 3)
        """
    project(repo, with_tests(tests, **{"bank/fees.py": source}), strong=strong)
    listed = mutate(repo, "--list", "--max", "0")["mutants"]
    pair = [mutant["id"] for mutant in listed if mutant["mutated"] in ("object()", "True")]
    mutants = mutate(repo, "--only", ",".join(pair))["mutants"]

    assert [mutant["status"] for mutant in mutants] == [status, "survived"]


@pytest.mark.parametrize(("repair", "status"), [("pass", "killed"), ("KEPT[0] = 12", "survived")])
def test_an_earlier_runs_killer_that_only_reads_a_cache_is_heard_in_order(repo, repair, status):
    source = """
        KEPT = []
        def fee():
            if not KEPT:
                KEPT.append(6 * 2)
            return KEPT[0]
        """
    tests = """
        from bank.fees import KEPT, fee
        def test_fills(): fee()
        def test_between(): {}
        def test_checks(): assert fee() == 12
        """
    project(repo, with_tests(tests.format("return"), **{"bank/fees.py": source}))
    [first] = mutate(repo, "--operators", "arithmetic-swap", "-j1")["mutants"]
    repo.commit({"tests/test_fees.py": tests.format(repair)})
    [second] = mutate(repo, "--operators", "arithmetic-swap", "-j1")["mutants"]

    assert first["killedBy"].endswith("test_checks")
    assert second["status"] == status == true_status(repo, second)


@pytest.mark.parametrize(("check", "status"), [("fees()[3] == 30", "killed"), ("1", "survived")])
def test_mutants_in_a_slow_cache_are_cleared_together(repo, tmp_path, check, status):
    source = dedent(CACHED) + "@cache\ndef limit():\n    return 6 * 7\n"
    tests = f"""
        import time
        from bank.fees import fees, limit
        def test_fills(): time.sleep(0.5); fees()
        def test_asks(): limit()
        def test_checks(): assert limit() == 42 and {check}
        """
    mutants, _ = judged(repo, tmp_path, source, tests)

    assert [mutant["status"] for mutant in mutants] == ["survived"] * 3 + [status, "killed"]


def test_a_kill_found_in_one_shared_run_is_repeated_in_the_next(repo, tmp_path):
    source = "def fee():\n    return 6 * 2\ndef unchecked(a):\n    return a * 3 + a\n"
    tests = """
        import time
        from bank.fees import fee, unchecked
        def test_quick(): fee(), unchecked(1)
        def test_slow(): time.sleep(0.5); assert fee() == 12
        """
    first = "import os\ndef test_counts(): os.system('echo >> $OUTSIDE/runs')\n"
    project(repo, with_tests(tests, **{"bank/fees.py": source, "tests/test_a.py": first}))
    words = ("--operators", "arithmetic-swap", "--max", "0", "-j1")
    mutants = mutate(repo, *words, env={"OUTSIDE": str(tmp_path)})["mutants"]

    assert [mutant["status"] for mutant in mutants] == ["killed", "survived", "survived"]
    assert (tmp_path / "runs").read_text().count("\n") == 3  # the baseline, and two shared runs


def beside_a_late_kill(repo, source, tests, earlier="", ini=""):
    """Another member of the group fails `test_view`, which it was not tried on."""
    tests = "import time\nfrom bank import fees\n" + dedent(tests)
    tests += "def test_view(): time.sleep(0.4); assert not look() and fees.RATE == 21\n"
    change = with_tests(tests, **{"bank/fees.py": dedent(source) + "RATE = 7 * 3\n"})
    first = "from bank import fees\ndef test_rate(): assert fees.RATE\n" + earlier
    ini = f"[pytest]\npythonpath = .\n{ini}"
    project(repo, change | {"tests/test_a.py": first}, {"pytest.ini": ini})
    words = ("--operators", "arithmetic-swap,remove-statement", "-j1")
    return [mutant["status"] for mutant in mutate(repo, *words)["mutants"]]


@pytest.mark.parametrize(("item", "status"), [("[1]", "killed"), ("[]", "survived")])
@pytest.mark.parametrize("file", ["the same", "another"])
def test_a_test_that_fails_for_one_member_may_fail_for_another_in_order(repo, file, item, status):
    source = "ITEMS = list()\ndef reset():\n    ITEMS.clear()\n"
    adds = f"def test_adds(): fees.ITEMS.extend({item})\n"
    tests = "def look(): fees.reset(); return fees.ITEMS\n" + adds * (file == "the same")
    found = beside_a_late_kill(repo, source, tests, earlier=adds * (file == "another"))
    assert found == [status, "killed"]


@pytest.mark.parametrize(("action", "status"), [("error", "killed"), ("ignore", "survived")])
def test_a_failed_test_does_not_cover_up_a_failure_after_the_last(repo, action, status):
    source = """
        import sqlite3
        def connect(): return sqlite3.connect(":memory:")
        def close(database):
            database.close()
        """
    tests = """
        import gc
        look = list
        def test_closes(): gc.disable(); fees.close(fees.connect())
        """
    found = beside_a_late_kill(repo, source, tests, ini=f"filterwarnings = {action}")
    assert found == [status, "killed"]


@pytest.mark.parametrize(("joins", "status"), [(True, "killed"), (False, "survived")])
def test_a_failed_test_does_not_explain_a_hang_at_exit(repo, joins, status):
    tests = f"""
        import threading
        look = list
        def test_stops(): (timer := threading.Timer(60 * {joins}, int)).start(); fees.stop(timer)
        """
    found = beside_a_late_kill(repo, "def stop(timer):\n    timer.cancel()\n", tests)
    assert found == [status, "killed"]
