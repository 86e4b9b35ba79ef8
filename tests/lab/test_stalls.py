"""A trial that stalls is given up at first, and waited for in full only if nothing else tells."""

import pytest
from projects import PADDING, mutate, project

HEAD = "import fcntl, os, threading, time\nimport pytest\nfrom bank.fees import *\n"
WAITS = "import time\ndef fee(ok):\n    if not ok:\n        time.sleep(600)\n"


def judged(repo, source, tests, *words, **options):
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": HEAD + tests, **PADDING})
    report = mutate(repo, "--operators", "negate-condition", "--jobs", "2", *words, **options)
    return [(mutant["status"], mutant["reason"]) for mutant in report["mutants"]]


@pytest.mark.parametrize("endless", ["True", "time.sleep(600)"])
@pytest.mark.parametrize(("check", "reason"), [("assert ", "assertion"), ("", "timeout")])
def test_another_test_may_fail_at_once(repo, endless, check, reason):
    source = "def fee(ok, more):\n    if not ok:\n        while more():\n            pass\n"
    tests = f"""
def test_a(): fee(True, lambda: {endless})
def test_b(): calls = []; fee(True, lambda: calls.append(1)); {check}not calls
"""
    assert judged(repo, source, tests, "--max", "1", "--timeout-ms", "2000") == [("killed", reason)]


def test_being_given_up_is_no_failure_even_if_the_test_takes_it_for_one(repo):
    source = "def fee(ok):\n    if not ok:\n        for _ in range(50_000):\n            pass\n"
    tests = """
@pytest.mark.parametrize("n", range(2))
def test_fee(n):
    try:
        fee(True)
    except KeyboardInterrupt:
        assert False
"""
    assert judged(repo, source, tests)[0][0] == "survived"


def test_a_wait_that_ends_is_no_kill(repo):
    tests = "def test_a(): fee(True)\n"
    assert judged(repo, WAITS.replace("600", "1.5"), tests)[0][0] == "survived"


def test_waiting_for_a_lock_that_a_sleeper_holds_is_no_kill(repo, tmp_path):
    source = WAITS + "def slow(ok):\n    if not ok:\n        time.sleep(1)\n"
    tests = """
@pytest.fixture(autouse=True)
def lock():
    with open(os.environ["OUTSIDE"] + "/lock", "w") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        yield
def test_a(): fee(True)
def test_b(): slow(True)
"""
    found = judged(repo, source, tests, "--timeout-ms", "3000", env={"OUTSIDE": str(tmp_path)})
    assert [status for status, _ in found] == ["killed", "survived"]


def test_several_endless_waits_are_each_a_kill(repo):
    source = "".join(WAITS.replace("fee", f"fee{n}") for n in range(3))
    tests = "".join(f"def test_{n}(): fee{n}(True)\n" for n in range(3))
    assert judged(repo, source, tests, "--timeout-ms", "3000") == [("killed", "timeout")] * 3


@pytest.mark.parametrize("waiting", ["for _ in range(3)", "while True"])
@pytest.mark.parametrize(("earlier", "status"), [("log_in()", "survived"), ("pass", "killed")])
def test_what_an_earlier_test_leaves_behind_can_spare_a_wait(repo, waiting, earlier, status):
    old = f"""
import time
SESSION = {{}}
def log_in():
    SESSION["open"] = True
def fetch():
    {waiting}:
        if SESSION:
            return
        time.sleep(0.4)
    raise TimeoutError
def sync():
"""
    tests = f"{HEAD}def test_earlier(): {earlier}\ndef test_sync(): sync()\n"
    change = {"bank/fees.py": old + "    log_in()\n    fetch()\n", "tests/test_fees.py": tests}
    project(repo, change | PADDING, {"bank/fees.py": old + "    fetch()\n"})
    report = mutate(repo, "--operators", "remove-statement", "--jobs", "2", "--timeout-ms", "3000")
    assert [mutant["status"] for mutant in report["mutants"]] == [status]


def test_a_sleeper_that_wakes_into_its_own_twin_is_no_kill(repo, tmp_path):
    tests = """
def test_a():
    fee(True)
    os.mkdir(taken := os.environ["OUTSIDE"] + "/taken")
    try:
        time.sleep(0.1)
    finally:
        os.rmdir(taken)
"""
    found = judged(repo, WAITS.replace("600", "0.9"), tests, env={"OUTSIDE": str(tmp_path)})
    assert found[0][0] == "survived"


@pytest.mark.parametrize(("waits", "status"), [("None", "killed"), ("0", "survived")])
def test_a_timeout_under_unittest_names_its_test(repo, waits, status):
    tests = f"""
        import threading, unittest
        from bank.fees import finish
        class Jobs(unittest.TestCase):
            def test_finish(self):
                finish(done := threading.Event())
                done.wait({waits})
        """
    source = "def finish(done):\n    done.set()\n"
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": tests, "tests/__init__.py": ""})
    words = ("--max", "1", "--timeout-ms", "2000")
    [mutant] = mutate(repo, *words, command="python -m unittest")["mutants"]
    killer = "tests.test_fees.Jobs.test_finish" if status == "killed" else None
    assert (mutant["status"], mutant["killedBy"]) == (status, killer)
