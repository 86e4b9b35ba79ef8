"""Runs meet outside their copies, at a fixed path or name. No verdict may come of that."""

import sys

import pytest
from projects import TWINS, mutate, project, with_status, with_tests

TWO_STEPS = """
    def book(ledger, audit):
        ledger.append(1)
        audit.append(1)
    """
SIDE_BY_SIDE = ("--operators", "remove-statement", "--runner", "command", "-j2")
IS_BUSY = {
    "exists": "os.path.exists(FLAG)",
    "pathlib": "pathlib.Path(FLAG).is_file()",
    "listing": "bool(os.listdir(os.path.dirname(FLAG)))",
    "roundabout": "os.path.exists(os.path.relpath(FLAG).encode())",
    "in C": "ctypes.CDLL(None).access(FLAG.encode(), 0) == 0",
}
HOLDS = [
    ("open(FLAG, 'w').close()", "os.remove(FLAG)"),
    ("os.system('touch ' + FLAG)", "os.system('rm -f ' + FLAG)"),
]


@pytest.fixture
def flag(tmp_path):
    (tmp_path / "outside").mkdir()
    return tmp_path / "outside/flag"


def statuses(repo, *words):
    return [mutant["status"] for mutant in mutate(repo, *words)["mutants"]]


@pytest.mark.parametrize("look", IS_BUSY)
@pytest.mark.parametrize(("is_left", "verdict"), [(True, "error"), (False, "fail")])
def test_a_file_that_one_mutant_leaves_kills_no_other(repo, flag, look, is_left, verdict):
    tests = f"""
        import ctypes, os, pathlib
        from bank.fees import book, check_in
        FLAG = "{flag}"
        def test_booking():
            book([], [])
            assert not {IS_BUSY[look]}
        def test_checking_in():
            guests = []
            check_in(guests)
            if not guests and {is_left}:
                open(FLAG, "w").close()
            assert guests
        """
    source = "def check_in(guests):\n    guests.append(1)\ndef book(a, b):\n    a.append(1)\n"
    project(repo, with_tests(tests, **{"bank/fees.py": source}))
    report = mutate(repo, "--operators", "remove-statement", "-j1")
    assert report["verdict"] == verdict
    assert [mutant for mutant in with_status(report, "killed") if mutant["line"] == 4] == []


@TWINS
@pytest.mark.parametrize(("hold", "release"), HOLDS)
def test_a_file_that_another_worker_holds_is_no_kill(repo, flag, hold, release, strong, status):
    tests = f"""
        import os, time
        from bank.fees import book
        FLAG = "{flag}"
        def test_holding():
            ledger, audit = [], []
            book(ledger, audit)
            time.sleep(0 if audit else 0.7)
            {hold}
            time.sleep(0 if audit else 1.5)
            {release}
        def test_looking():
            ledger, audit = [], []
            book(ledger, audit)
            time.sleep(0 if ledger else 1.4)
            assert not os.path.exists(FLAG)
            CHECK(ledger and audit)
        """
    project(repo, {"bank/fees.py": TWO_STEPS, "tests/test_fees.py": tests}, strong=strong)
    assert statuses(repo, *SIDE_BY_SIDE) == [status, status]


@TWINS
def test_a_file_that_another_worker_writes_saves_no_mutant(repo, flag, strong, status):
    tests = f"""
        import pathlib, time
        from bank.fees import book
        def test_booking():
            receipt, ledger, audit = pathlib.Path("{flag}"), [], []
            receipt.unlink(missing_ok=True)
            book(ledger, audit)
            time.sleep(0 if audit else 0.7)
            if ledger:
                receipt.touch()
            time.sleep(0 if ledger else 1.4)
            CHECK(receipt.exists() and audit)
        """
    project(repo, {"bank/fees.py": TWO_STEPS, "tests/test_fees.py": tests}, strong=strong)
    assert statuses(repo, *SIDE_BY_SIDE) == [status, status]


@TWINS
@pytest.mark.parametrize("kills", ["any", "assertion"])
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has abstract sockets")
def test_an_abstract_socket_that_is_taken_decides_nothing(repo, flag, kills, strong, status):
    tests = f"""
        import socket, time
        from bank.fees import book
        def test_booking():
            ledger, audit = [], []
            book(ledger, audit)
            with socket.socket(socket.AF_UNIX) as only_one:
                only_one.bind("\\0" + "{flag}"[-90:])
                time.sleep(0 if ledger and audit else 1)
            CHECK(ledger and audit)
        """
    project(repo, {"bank/fees.py": TWO_STEPS, "tests/test_fees.py": tests}, strong=strong)
    assert statuses(repo, *SIDE_BY_SIDE, "--kills", kills) == [status, status]


@TWINS
def test_a_checker_that_fails_alone_does_not_repeat_a_collision(repo, flag, strong, status):
    tests = f"""
        import fcntl, time
        from bank.fees import book
        def test_booking():
            ledger, audit = [], []
            book(ledger, audit)
            with open("{flag}", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                time.sleep(0 if ledger and audit else 1)
            CHECK(ledger and audit)
        """
    project(repo, {"bank/fees.py": TWO_STEPS, "tests/test_fees.py": tests}, strong=strong)
    report = mutate(repo, *SIDE_BY_SIDE, command="pytest && ! grep -w pass bank/fees.py")
    assert [mutant["status"] for mutant in report["mutants"]] == [status, status]
