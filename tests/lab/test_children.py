"""A Python that a test waits for is treated like a call, unless it may share something."""

import pytest
from projects import TWINS, mutate, project, verdicts, with_tests

# A fifo is a mark that does not count as reaching outward.
TESTS = """
    import os, subprocess, sys
    CODE = "{imports}from bank.fees import fee; print(fee(7, 3))"
    def test_fee():
        out = {start}
        if out != b"21\\n":
            os.mkfifo(f"{marks}/{{os.urandom(4).hex()}}")
        CHECK(out == b"21\\n")
    """
AWAITED = "subprocess.check_output([sys.executable, '-c', CODE])"


def judged(repo, tmp_path, start, imports="", *, strong=True):
    (marks := tmp_path / "marks").mkdir()
    tests = TESTS.format(start=start, imports=imports, marks=marks)
    project(repo, with_tests(tests), {"psycopg2.py": ""}, strong=strong)
    return mutate(repo, "--operators", "arithmetic-swap", "-j1"), len(list(marks.iterdir()))


@pytest.mark.parametrize(
    ("start", "imports", "failures"),
    [
        (AWAITED, "", 2),  # the first trial, and the detour
        (AWAITED.replace("sys.executable", "'python'"), "", 2),
        (AWAITED.replace("sys.executable", "'env', sys.executable"), "", 3),
        ("subprocess.Popen([sys.executable, '-c', CODE], stdout=-1).communicate()[0]", "", 3),
        (AWAITED, "import psycopg2; ", 3),
        (AWAITED, "import fcntl; fcntl.flock(open('pytest.ini'), fcntl.LOCK_SH); ", 3),
    ],
)
def test_a_kill_is_repeated_alone_only_if_the_child_may_collide(
    repo, tmp_path, start, imports, failures
):
    report, seen = judged(repo, tmp_path, start, imports)
    assert (*verdicts(report).values(), seen) == ("killed", failures)


@TWINS
def test_a_childs_witness_names_the_test_that_started_it(repo, tmp_path, strong, status):
    [mutant] = judged(repo, tmp_path, AWAITED, strong=strong)[0]["mutants"]
    assert mutant["status"] == status
    assert strong or mutant["witness"]["summary"].startswith("In test_fee, fee(7, 3) returned")
