"""A killer that passes again in its own fork, with the edit taken out, needs no other twin."""

import pytest
from projects import TWINS, mutate, project, true_status, with_tests


def judged(repo, tests, source, command="pytest"):
    project(repo, with_tests(tests, **{"bank/fees.py": source}))
    [mutant] = mutate(repo, "--operators", "arithmetic-swap", "-j1", command=command)["mutants"]
    assert mutant["status"] == true_status(repo, mutant, command)
    return mutant["status"]


@pytest.mark.parametrize(("relation", "status"), [(">=", "survived"), ("==", "killed")])
def test_a_test_is_not_cleared_by_what_one_after_it_left(repo, relation, status):
    """By its name, the reader is tried before the writer that it needs."""
    tests = f"""
        import pytest
        from bank.fees import due
        KEPT = {{}}
        @pytest.mark.parametrize("n", range(9))
        def test_writes(n): KEPT["day"] = due(10)
        def test_due(): assert KEPT["day"] {relation} due(10) {"== 9" * (relation == "==")}
        """
    assert judged(repo, tests, "def due(day):\n    return day - 1\n") == status


@TWINS
def test_a_rerun_that_hangs_on_what_the_mutant_left_changes_nothing(repo, strong, status):
    tests = f"""
        from threading import Lock
        from bank.fees import due
        LOCK = Lock()
        def test_due():
            LOCK.acquire()
            assert due(10) == 9 or {not strong}
            LOCK.release()
        """
    assert judged(repo, tests, "def due(day):\n    return day - 1\n") == status


@TWINS
@pytest.mark.parametrize("mending", ["", "OWNER[0] = os.getpid()"], ids=["always", "once"])
def test_a_test_that_fails_in_any_fork_is_not_cleared(repo, mending, strong, status):
    tests = f"""
        import os
        from bank.fees import due
        OWNER = [os.getpid()]
        def test_due():
            owner = OWNER[0]; {mending}
            assert (due(10) == 9 or {not strong}) and os.getpid() == owner
        """
    assert judged(repo, tests, "def due(day):\n    return day - 1\n") == status


def test_a_rerun_never_cuts_short_what_a_test_must_clean_up(repo, tmp_path):
    tests = f"""
        import os, subprocess, sys
        from bank.fees import due
        def test_due():
            assert due(10) == 9
            mark = "{tmp_path}/mark"
            script = "import sys, time; open(sys.argv[1], 'x'); time.sleep(0.3)"
            try: subprocess.run([sys.executable, "-c", script, mark], check=True)
            finally: os.unlink(mark)
        """
    assert judged(repo, tests, "def due(day):\n    return day - 1\n") == "killed"
    assert not (tmp_path / "mark").exists()
