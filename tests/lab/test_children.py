"""A Python that a test waits for is treated like a call, unless it may share something."""

import os
import time
from pathlib import Path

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


ALONE = "runs with nothing else running"
SHARED_HELPER = """
    import multiprocessing, pytest
    from bank.fees import fee
    @pytest.fixture(scope="session")
    def numbers():
        with multiprocessing.get_context("forkserver").{helper} as helper:
            return list(helper.{call})
    def test_fee():
        CHECK(fee(7, 3) == 21)
    def test_numbers(numbers):
        assert numbers == [1]
    """


@pytest.mark.parametrize(
    ("helper", "call", "is_alone"),
    [("Pool(1)", "map(abs, [-1])", False), ("Manager()", "list([1])", True)],
)
def test_a_pool_in_a_fixture_leaves_other_tests_their_short_cuts(repo, helper, call, is_alone):
    report = mutate(
        project(repo, with_tests(SHARED_HELPER.format(helper=helper, call=call))), "-j1"
    )
    assert (report["verdict"], ALONE in report["timings"]) == ("pass", is_alone)


PROPERTY = """
    import subprocess
    from hypothesis import given, settings, strategies
    from bank.fees import fee
    @settings(derandomize=True, max_examples=5, deadline=None)
    @given(strategies.integers(7, 9))
    def test_fee(amount):
        {first}
        assert fee(amount, 3) == amount * 3
    """


@pytest.mark.parametrize(
    ("first", "is_alone"), [("pass", False), ("subprocess.run(['git', 'version'])", True)]
)
def test_git_counts_as_a_child_unless_hypothesis_starts_it(repo, first, is_alone):
    report = mutate(project(repo, with_tests(PROPERTY.format(first=first))), "-j1")
    assert (report["verdict"], ALONE in report["timings"]) == ("pass", is_alone)


@pytest.mark.parametrize("method", ["fork", "forkserver"])
@pytest.mark.parametrize("is_outside", [True, False])
def test_a_shared_pools_worker_reaches_outward_for_each_test(repo, tmp_path, method, is_outside):
    source = f"""
        def fee(amount, rate):
            open({str(tmp_path / "spool") if is_outside else "spool"!r}, "w").close()
            return amount * rate
        """
    tests = f"""
        import multiprocessing, pytest
        from bank.fees import fee
        @pytest.fixture(scope="session")
        def pool():
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                yield pool
        def test_first(pool): pool.apply(fee, (1, 1))
        def test_fee(pool): assert pool.apply(fee, (7, 3)) == 21
        """
    project(repo, with_tests(tests, **{"bank/fees.py": source}))
    report = mutate(repo, "--operators", "arithmetic-swap", "-j1")
    assert (report["verdict"], ALONE in report["timings"]) == ("pass", is_outside)


def test_shared_memory_that_a_test_leaves_is_removed(repo):
    prefix = f"fees-{os.urandom(4).hex()}-"
    tests = f"""
        import os
        from multiprocessing.shared_memory import SharedMemory
        from bank.fees import fee
        def test_fee():
            SharedMemory("{prefix}" + os.urandom(4).hex(), create=True, size=1)
            assert fee(7, 3) == 21
        """
    report = mutate(project(repo, with_tests(tests)))
    assert report["verdict"] == "pass", report["error"]
    deadline = time.monotonic() + 10
    while (left := list(Path("/dev/shm").glob(f"{prefix}*"))) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not left


@pytest.mark.parametrize("is_named", [True, False])
def test_shared_memory_with_a_chosen_name_may_collide(repo, is_named):
    tests = f"""
        from multiprocessing.shared_memory import SharedMemory
        from bank.fees import fee
        def test_fee():
            SharedMemory({f"fees-{os.urandom(4).hex()}" if is_named else None!r}, True, 1).unlink()
            assert fee(7, 3) == 21
        """
    report = mutate(project(repo, with_tests(tests)), "-j1")
    assert (report["verdict"], ALONE in report["timings"]) == ("pass", is_named)
