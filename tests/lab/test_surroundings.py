"""What lies around the tests: outside folders and files, ignored folders and a watchdog."""

import subprocess
import sys

import pytest
from projects import mutate, project, verdicts, with_tests

# pytest sets the timer for `faulthandler_timeout`, and cancels it when a test fails.
FORKS_UNDER_A_TIMER = """
import faulthandler, os, signal
from hollow.probe.server import fork_quietly

faulthandler.dump_traceback_later(300)
if child := fork_quietly():
    os._exit(bool(os.waitpid(child, 0)[1]))
signal.alarm(5)
faulthandler.cancel_dump_traceback_later()
os._exit(0)
"""


def test_a_fork_does_not_wait_for_the_thread_of_faulthandlers_timer():
    assert subprocess.run([sys.executable, "-c", FORKS_UNDER_A_TIMER]).returncode == 0


@pytest.mark.parametrize(("earlier", "status"), [("till=1", "survived"), ("", "killed")])
def test_order_is_checked_though_start_up_makes_sure_of_an_outside_folder(
    repo, tmp_path, earlier, status
):
    tests = "from bank import fees\ndef test_opens(): fees.open_till(); assert fees.OPEN\n"
    files = {
        "bank/fees.py": "from bank.state import *\ndef open_till():\n    OPEN.update(till=1)\n",
        "tests/test_early.py": f"from bank import fees\ndef test_a(): fees.OPEN.update({earlier})",
    }
    base = {
        "bank/state.py": "OPEN = {}\n",
        "conftest.py": f"import os\nos.makedirs({str(tmp_path)!r}, exist_ok=True)\n",
    }
    project(repo, with_tests(tests, **files), base)
    assert list(verdicts(mutate(repo, "-j1", "--operators", "remove-statement")).values()) == [
        status
    ]


@pytest.mark.parametrize(("is_outside", "status"), [(True, "survived"), (False, "killed")])
def test_a_failure_beside_an_outside_database_must_repeat(repo, tmp_path, is_outside, status):
    tests = f"""
        import sqlite3, time
        from bank.fees import fee
        def test_fails_once_for_each_database():
            if fee(7, 3) != 21:
                time.sleep(0.1)  # a quicker failure is repeated anyway
                database = sqlite3.connect({str(tmp_path / "db") if is_outside else "db"!r})
                (earlier,) = database.execute("pragma user_version").fetchone()
                database.execute("pragma user_version = 1")
                database.close()
                assert earlier
        """
    project(repo, {"tests/test_fees.py": tests})
    assert list(verdicts(mutate(repo, "-j1", "--max", "1")).values()) == [status]


@pytest.mark.parametrize(("exists", "verdict"), [(True, "pass"), (False, "error")])
def test_an_empty_ignored_folder_is_in_the_copy(repo, exists, verdict):
    test = "def test_logs(): open('logs/today', 'w').close()"
    project(repo, {"tests/test_logs.py": test}, {".gitignore": "logs/\n__pycache__/\n"})
    if exists:
        (repo.root / "logs").mkdir()
    assert mutate(repo, "--max", "1")["verdict"] == verdict
