"""What an earlier run found spares a later one work, and never decides a verdict."""

import os

import pytest
from projects import mutate, project, verdicts

from hollow import config
from hollow.change.reader import read_change
from hollow.gates.mutate.hindsight import Hindsight

# Too many to try them all before a whole run. A fifo is a mark that does not reach outward.
MANY = """
    import os, time, pytest
    from bank.fees import fee
    @pytest.mark.parametrize("n", range(300))
    def test_fee(n):
        if fee(7, 3) != 21:
            os.mkfifo(f"{os.environ['MARKS']}/{os.urandom(4).hex()}")
        time.sleep(0.004)
    """
SLOW_KILLER = """
    import time
    from bank.fees import fee
    def test_slow():
        time.sleep(0.3)
        [0][fee(7, 3) - 21]
    """
ADDED = "from bank.fees import fee\ndef test_added(): assert fee(7, 3) == 21\n"


@pytest.fixture
def run(repo, tmp_path):
    """The mutant's status, and how many of the many tests have run with it."""

    def run(*words):
        (marks := tmp_path / os.urandom(4).hex()).mkdir()
        words = ("--uncommitted", "--operators", "arithmetic-swap", "--max", "0", *words)
        report = mutate(repo, *words, env={"MARKS": str(marks)})
        [status] = verdicts(report).values()
        return status, len(list(marks.iterdir()))

    return run


def test_a_survivor_gets_only_the_edited_tests_before_the_whole_run(repo, run):
    project(repo, {"tests/test_fees.py": MANY})
    assert run()[0] == "survived"
    repo.write({"tests/test_weak.py": ADDED.replace("assert", "")})
    status, tried = run("-j1")
    assert (status, tried < run("-j1", "--no-cache")[1]) == ("survived", True)
    repo.write({"tests/test_added.py": ADDED})
    assert run() == ("killed", 0)


def test_a_survivor_that_an_old_test_now_kills_is_killed(repo, run):
    test = "from bank.fees import fee\nfrom checks import check\ndef test_it(): check(fee(7, 3))\n"
    files = {"tests/test_fees.py": MANY, "tests/test_it.py": test}
    project(repo, files | {"tests/checks.py": "def check(n): pass\n"})
    assert run()[0] == "survived"
    repo.write({"tests/checks.py": "def check(n): assert n == 21\n"})
    assert run()[0] == "killed"


def test_a_late_killer_is_remembered_and_must_kill_again(repo, run):
    project(repo, {"tests/test_fees.py": MANY, "tests/test_slow.py": SLOW_KILLER})
    status, tried = run()
    assert status == "killed"
    status, tried_again = run()
    assert (status, tried_again <= tried - 250) == ("killed", True)
    repo.write({"tests/test_slow.py": SLOW_KILLER.replace("[0][", "[")})
    assert run()[0] == "survived"


def test_a_run_of_a_part_keeps_what_is_known_of_the_rest(repo):
    def hints():
        change = read_change(config.load(repo.root, {"base": "main", "uncommitted": True}))
        return Hindsight(change, may_read=True).hints()

    project(repo, {"bank/unused.py": "def double(n):\n    return n * 2\n"})
    statuses = verdicts(mutate(repo))
    known = hints()
    assert {*known.killers} | known.survivors == {*statuses}
    mutate(repo, "--only", min(known.killers))
    assert (hints(), bool(known.survivors)) == (known, True)
    repo.write({"bank/unused.py": "def double(n):\n    return n * 2 \n"})
    assert (hints().killers, hints().survivors) == (known.killers, frozenset())
