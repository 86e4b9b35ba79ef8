"""What a run of the suite in its own order says of a kill that was found apart."""

import pytest
from projects import mutate, project, true_status, verdicts, with_tests

from hollow.lab import observation
from hollow.lab.observation import Observation
from hollow.lab.ordering import KilledApart, in_order
from hollow.lab.process import Exit
from hollow.lab.reading import Outcome
from hollow.model import Edit, Mutant

MUTANT = Mutant("id", "boundary", Edit("a.py", 0, 1, b""), 1, "f", 0)


@pytest.mark.parametrize(
    ("detours", "outcome", "repeated", "finding"),
    [
        ({"id": True}, "passed", False, "stands"),
        ({"id": True}, "expected-failure", False, "stands"),
        ({"id": False}, "passed", True, "passes"),
        ({"id": False}, "failed", True, "passes"),
        ({"id": True}, "failed", True, "spoiled"),
        ({"id": True}, "skipped", True, "spoiled"),
        ({"another": False}, None, True, "spoiled"),
        ({"another": False}, "passed", True, "untaken"),
        ({"another": True}, "passed", False, "untaken"),
    ],
)
def test_findings(detours, outcome, repeated, finding):
    tests = {"t": observation.TestRun(0, outcome)} if outcome else {}
    seen = Observation(Exit("exited", 0, 0, 0), detours=detours, tests=tests)
    assert in_order(KilledApart(MUTANT, Outcome("killed"), repeated, "t"), seen) == finding


@pytest.mark.parametrize(
    ("earlier", "status"), [("fees.OPEN['till'] = 1", "survived"), ("pass", "killed")]
)
@pytest.mark.parametrize("command", ["pytest", "sh -c pytest"])
def test_what_an_earlier_test_leaves_behind_can_hide_a_mutant(repo, earlier, status, command):
    change = with_tests(
        "from bank import fees\ndef test_opens():\n    fees.open_till()\n    assert fees.OPEN\n",
        **{
            "bank/fees.py": "from bank.state import *\ndef open_till():\n    OPEN.update(till=1)\n",
            "tests/test_early.py": f"from bank import fees\ndef test_leaks(): {earlier}\n",
        },
    )
    project(repo, change, {"bank/state.py": "OPEN = {}\n"})
    report = mutate(repo, "--operators", "remove-statement", command=command)
    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@pytest.mark.parametrize(("group", "status"), [("till", "survived"), ("other", "killed")])
def test_under_xdist_only_the_killers_own_process_comes_before_it(repo, tmp_path, group, status):
    tests = f"""
        import os, pytest
        from bank import fees
        @pytest.mark.xdist_group("{group}")
        def test_leaks(): fees.OPEN["till"] = 1
        @pytest.mark.xdist_group("till")
        def test_opens():
            if fees.OPEN and "PYTEST_XDIST_WORKER" not in os.environ:
                open("{tmp_path}/walked", "w").close()
            fees.open_till()
            assert fees.OPEN
        """
    source = "from bank.state import *\ndef open_till():\n    OPEN.update(till=1)\n"
    change = with_tests(tests, **{"bank/fees.py": source})
    project(repo, change, {"bank/state.py": "OPEN = {}\n"})
    command = "pytest -p xdist -n 2 --dist loadgroup"
    report = mutate(repo, "--operators", "remove-statement", "-j1", command=command)
    assert [mutant["status"] for mutant in report["mutants"]] == [status]
    assert (tmp_path / "walked").exists() == (group == "till")


LEFT_OPEN = {
    "a thread": "from concurrent.futures import ThreadPoolExecutor as Pool; "
    "fees.kept = Pool(1); fees.kept.submit(int)",
    "a socket": "import socket; fees.kept = socket.socketpair()",
    "a thread from import": "pass",
    "a released lock": "import fcntl; fcntl.flock(f := open('x', 'w'), fcntl.LOCK_EX); f.close()",
    "a program's answer": "request.getfixturevalue('version')",
    "a database": "import sqlite3; fees.kept = sqlite3.connect('db'); fees.kept.execute('vacuum')",
    "a held lock": "import fcntl; fees.kept = f = open('x', 'w'); fcntl.flock(f, fcntl.LOCK_EX)",
    "a shared fixture's lock": "request.getfixturevalue('locked')",
}


@pytest.mark.parametrize(
    ("earlier", "status"), [("fees.OPEN['till'] = 1", "survived"), ("", "killed")]
)
@pytest.mark.parametrize("left", LEFT_OPEN)
def test_order_is_checked_whatever_else_an_earlier_test_leaves(repo, left, earlier, status):
    early = f"""
        import subprocess, threading, pytest
        from bank import fees
        if {"import" in left}:
            threading.Thread(target=threading.Event().wait, daemon=True).start()
        @pytest.fixture(scope="session")
        def version(): return subprocess.check_output(["git", "--version"])
        @pytest.fixture(scope="session")
        def locked():
            import fcntl
            with open("x", "w") as held: yield fcntl.flock(held, fcntl.LOCK_EX)
        def test_leaks(request): {LEFT_OPEN[left]}; {earlier}
        """
    change = with_tests(
        "from bank import fees\ndef test_opens():\n    fees.open_till()\n    assert fees.OPEN\n",
        **{
            "bank/fees.py": "from bank.state import *\ndef open_till():\n    OPEN.update(till=1)\n",
            "tests/test_early.py": early,
        },
    )
    project(repo, change, {"bank/state.py": "OPEN = {}\n"})
    report = mutate(repo, "--operators", "remove-statement")
    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@pytest.mark.parametrize(("earlier", "status"), [("till=1, safe=1", "survived"), ("", "killed")])
def test_what_one_repeated_kill_leaves_on_disk_does_not_vouch_for_the_next(repo, earlier, status):
    tests = """
        from bank import fees
        def test_opens(tmp_path_factory):
            (tmp_path_factory.getbasetemp() / "once").mkdir()
            fees.open_all()
            assert len(fees.OPEN) == 2
        """
    source = (
        "from bank.state import *\ndef open_all():\n OPEN.update(till=1)\n OPEN.update(safe=1)\n"
    )
    early = f"from bank import fees\ndef test_leaks(tmp_path): fees.OPEN.update({earlier})\n"
    change = with_tests(tests, **{"bank/fees.py": source, "tests/test_early.py": early})
    project(repo, change, {"bank/state.py": "OPEN = {}\n"})
    assert list(verdicts(mutate(repo, "--operators", "remove-statement")).values()) == [status] * 2


@pytest.mark.parametrize(("earlier", "status"), [("till=1", "survived"), ("", "killed")])
@pytest.mark.parametrize("command", ["pytest -x", "python -m unittest -f"])
def test_kills_are_repeated_in_order_through_a_thread_that_no_fork_has(
    repo, command, earlier, status
):
    tests = f"""
        import unittest
        from concurrent.futures import ThreadPoolExecutor
        from bank import fees
        POOL = ThreadPoolExecutor(1)
        class Tests(unittest.TestCase):
            def test_a_leaks(self): POOL.submit(fees.OPEN.update, {earlier}).result()
            def test_b_fee(self): assert POOL.submit(fees.fee).result() == 21
            def test_c_opens(self): POOL.submit(fees.open_till).result(); assert fees.OPEN
        for n in range(70): setattr(Tests, f"test_z{{n}}", lambda self: None)
        """
    source = """
        from bank.state import *
        def fee():
            return 7 * 3
        def open_till():
            OPEN.update(till=1)
        """
    change = {"tests/test_fees.py": tests, "bank/fees.py": source}
    project(repo, change, {"bank/state.py": "OPEN = {}\n", "tests/__init__.py": ""})
    report = mutate(repo, "--operators", "remove-statement,arithmetic-swap", command=command)
    assert [mutant["status"] for mutant in report["mutants"]] == ["killed", status]


@pytest.mark.parametrize(("seeds", "status"), [("5", "survived"), ("0", "killed")])
@pytest.mark.parametrize("kept", ["on disk", "beside a database"])
def test_a_killer_that_uses_up_what_hides_one_mutant_kills_no_other(repo, kept, seeds, status):
    tests = f"""
        import pathlib, sqlite3
        from bank.fees import price
        FILE, HELD, CACHE = pathlib.Path("cache"), [], []
        def test_a_seeds():
            if {kept == "on disk"}: FILE.write_text("{seeds}")
            else: HELD.append(sqlite3.connect("db").execute("vacuum")); CACHE.append({seeds})
        def test_price():
            cached = int(FILE.read_text()) if FILE.exists() else sum(CACHE)
            FILE.unlink(missing_ok=True), CACHE.clear()
            assert price(cached) == 5
        """
    source = "def price(cached):\n    a = 4 + 2\n    b = a - 1\n    return cached or b\n"
    project(repo, with_tests(tests, **{"bank/fees.py": source}))
    assert list(verdicts(mutate(repo, "--operators", "arithmetic-swap")).values()) == [status] * 2


@pytest.mark.parametrize(("between", "status"), [("till[0] = 12", "survived"), ("pass", "killed")])
def test_a_test_can_hide_what_a_shared_fixture_made_from_a_later_one(repo, between, status):
    tests = f"""
        import pytest
        from bank.fees import opening_float
        @pytest.fixture(scope="module")
        def till(): return [opening_float()]
        def test_first(till): pass
        def test_between(till): {between}
        def test_opening_float(till): assert till == [12]
        """
    source = "def opening_float():\n    return 6 * 2\n"
    project(repo, with_tests(tests, **{"bank/fees.py": source}))
    [mutant] = mutate(repo, "--operators", "arithmetic-swap", "-j1")["mutants"]
    assert mutant["status"] == status == true_status(repo, mutant)


def test_a_sharer_that_fails_only_out_of_order_does_not_end_the_search(repo):
    source = "def set_limit(a):\n    a.update(limit=100)\ndef rate(base):\n    return base * 2\n"
    tests = """
        import pytest
        from bank import fees
        @pytest.fixture(scope="module")
        def account():
            fees.set_limit(made := {"rate": fees.rate(3)})
            return made
        def test_create(account): pass
        def test_open(account): account["open"] = True
        def test_fees_are_due(account): assert account.get("open")
        def test_ceiling(account): assert account.get("open") and account.get("limit") == 100
        def test_interest(account): assert account["rate"] == 6
        """
    report = mutate(project(repo, with_tests(tests, **{"bank/fees.py": source})))
    assert set(verdicts(report).values()) == {"killed"}


@pytest.mark.parametrize(
    ("source", "name", "earlier", "status"),
    [
        ("count = 3 + 2", "count", "fees.count = 5", "survived"),
        ("count = 3 + 2", "count", "fees.count = fees.count", "killed"),
        ("counts = [3 + 2]", "counts[0]", "fees.counts[0] = 5", "survived"),
        ("n = 3 + 2\ndef reset():\n    global n\n    n = 5", "n", "fees.reset()", "survived"),
        ("class Till:\n    count = 3 + 2", "Till.count", "fees.Till.count = 5", "survived"),
    ],
)
def test_a_plain_reset_is_found_beside_another_survivor(repo, source, name, earlier, status):
    change = with_tests(
        f"from bank import fees\ndef test_count(): assert fees.{name} == 5\n",
        **{
            "bank/fees.py": f"{source}\ndef unused(a):\n    return a * 2\n",
            "tests/test_early.py": f"from bank import fees\ndef test_leaks(): {earlier}\n",
        },
    )
    report = mutate(project(repo, change), "--operators", "arithmetic-swap")
    assert list(verdicts(report).values()) == [status, "survived"]


@pytest.mark.parametrize(("retry", "status"), [("pytest --lf", "survived"), ("false", "killed")])
def test_a_script_that_retries_failed_tests_is_judged_by_the_retry(repo, retry, status):
    tests = """
        from bank import fees
        def test_first(): fees.add(1)
        def test_second(): fees.add(2); assert fees.HELD == [2]
        """
    old = "HELD = []\ndef add(coin):\n{}    HELD.append(coin)\n"
    change = with_tests(tests, **{"bank/fees.py": old.format("    HELD.clear()\n")})
    base = {"bank/fees.py": old.format(""), "check.sh": f"pytest || {retry}\n"}
    project(repo, change, base)
    [mutant] = mutate(repo, "--operators", "remove-statement", command="sh check.sh")["mutants"]
    assert mutant["status"] == status == true_status(repo, mutant, "sh check.sh")


@pytest.mark.parametrize(("last", "status"), [("debug_is_off", "killed"), ("options", "survived")])
@pytest.mark.parametrize("made", ["by a fixture", "at import"])
def test_a_later_test_is_not_made_to_spoil_an_earlier_one(repo, made, last, status):
    old = "def with_options(base, **more):\n    merged = {}\n    merged.update(more)\n"
    old += "    return merged\n"
    bodies = {
        "debug_is_off": "assert not (with_options(settings) if EARLY else settings)['debug']",
        "options": "with_options(settings, debug=True)",
    }
    tests = f"""
        import pytest
        from bank.fees import with_options
        EARLY = {made == "at import"} and with_options({{"debug": False}})
        @pytest.fixture(scope="module")
        def settings(): return EARLY or with_options({{"debug": False}})
        def test_first(settings): pass
        """
    for name in sorted(bodies, key=last.__eq__):
        tests += f"def test_{name}(settings): {bodies[name]}\n        "
    source = old.format("base.copy()") + "def unused(items):\n    return items.copy()\n"
    change = with_tests(tests, **{"bank/fees.py": source})
    project(repo, change, {"bank/fees.py": old.format("{**base}")})
    mutants = mutate(repo, "--max", "0", "-j1")["mutants"]
    [mutant] = [mutant for mutant in mutants if mutant["mutated"] == "base"]
    assert mutant["status"] == status == true_status(repo, mutant)
