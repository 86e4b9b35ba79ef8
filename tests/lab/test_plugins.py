"""Common pytest plugins change no verdict, and close no short cut."""

import pytest
from projects import TWINS, mutate, project, verdicts, with_tests

# Leaves a mark that does not count as reaching outward, where a mutant runs in a warm fork.
MARKING = """
    import os
    from bank.fees import fee
    IMPORTER = os.getpid()
    def test_fee():
        if fee(7, 3) != 21 and os.getpid() != IMPORTER:
            os.mkfifo(f"{marks}/{{os.urandom(4).hex()}}")
        CHECK(fee(7, 3) == 21)
    """


@TWINS
@pytest.mark.parametrize("options", ["", "--reruns 1", "-n 2"])
def test_rerunfailures_beside_xdist_leaves_the_warm_forks(repo, tmp_path, options, strong, status):
    (marks := tmp_path / "marks").mkdir()
    project(repo, with_tests(MARKING.format(marks=marks)), strong=strong)
    command = f"pytest -p xdist.plugin -p pytest_rerunfailures {options}"
    report = mutate(repo, "--operators", "arithmetic-swap", "-j1", command=command)
    assert list(verdicts(report).values()) == [status]
    assert any(marks.iterdir())


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("def pytest_sessionfinish(session): pass", "killed"),
        ("def pytest_sessionfinish(session): forgive(session)", "survived"),
        ("def pytest_sessionfinish(session): session.items[9:] and forgive(session)", "survived"),
        ("def pytest_unconfigure(): os._exit(0)", "survived"),
        ("atexit.register(os._exit, 0)", "survived"),
        ("atexit.register(int)", "killed"),
    ],
)
def test_a_plugin_that_forgives_out_of_sight_is_found_out(repo, body, status):
    hooks = f"import atexit, os\nfrom bank.mercy import forgive\n{body}\n"
    mercy = {"bank/mercy.py": "def forgive(session): session.exitstatus = 0\n"}
    tests = "from bank.fees import fee\ndef test_fee(): assert fee(7, 3) == 21\n"
    report = mutate(project(repo, with_tests(tests, **{"conftest.py": hooks}), mercy), "--max", "2")
    assert list(verdicts(report).values()) == [status, status]
    if status == "survived":
        assert "test_fee fails on it, but" in report["mutants"][0]["witness"]["summary"]


@TWINS
def test_a_plugin_that_objects_to_a_few_tests_kills_nothing(repo, strong, status):
    hooks = "def pytest_sessionfinish(session): session.exitstatus |= len(session.items) < 70\n"
    tests = "from bank.fees import RATE\ndef test_fee(): CHECK(RATE == 21)\n"
    files = {"conftest.py": hooks, "bank/fees.py": "RATE = 7 * 3\n"}
    project(repo, with_tests(tests, **files), strong=strong)
    assert set(verdicts(mutate(repo, "--max", "2")).values()) == {status}


@pytest.mark.parametrize("runner", ["auto", "command"])
@pytest.mark.parametrize(("style", "verdict"), [("native", "error"), ("short", "fail")])
def test_a_plugin_that_objects_to_every_trial_kills_nothing(repo, runner, style, verdict):
    hooks = f"""
        import bank.fees
        def pytest_sessionstart(session): assert session.config.option.tbstyle != "{style}"
        """
    files = {"conftest.py": hooks, "bank/fees.py": "RATE = 7 * 3\n"}
    project(repo, with_tests("def test_nothing(): pass\n", **files))
    report = mutate(repo, "--operators", "arithmetic-swap", "--runner", runner)
    assert (report["verdict"], report["summary"]["killed"]) == (verdict, 0)


@TWINS
def test_what_pytest_looks_up_once_is_still_told_apart(repo, strong, status):
    """Functions that share their code but not their defaults, and a plugin that comes late."""
    tests = """
        import pytest
        from bank.fees import fee
        HEARD = []
        class Late:
            def pytest_runtest_call(self, item): HEARD.append(item.name)
        @pytest.fixture
        def rate(): return 3
        def made(*defaults):
            def test(rate): assert rate == (defaults or [3])[0]
            test.__defaults__ = defaults
            return test
        test_with_a_default, test_with_the_fixture = made(5), made()
        def test_registers(pytestconfig): pytestconfig.pluginmanager.register(Late())
        def test_is_heard(): assert HEARD
        def test_fee(): CHECK(fee(7, 3) == 21)
        """
    other = {"other/conftest.py": "", "other/test_other.py": "def test_other(): pass\n"}
    report = mutate(project(repo, with_tests(tests), other, strong=strong), "--max", "1", "-j1")
    assert (report["runner"], *verdicts(report).values()) == ("fast", status)


COVERED = "pytest -p pytest_cov.plugin --cov=bank --cov-fail-under=90"


@TWINS
@pytest.mark.parametrize("source", ["RATE = 7 * 3\nfee = lambda: RATE", "def fee(): return 7 * 3"])
def test_coverage_is_not_measured_in_forks(repo, tmp_path, source, strong, status):
    tests = f"""
        import os, coverage
        from bank.fees import fee
        def test_fee():
            coverage.Coverage.current() and os.mkfifo(f"{tmp_path}/measured-{{os.getpid()}}")
            CHECK(fee() == 21)
        """
    project(repo, with_tests(tests, **{"bank/fees.py": source}), strong=strong)
    report = mutate(repo, "--operators", "arithmetic-swap", "--max", "1", "-j1", command=COVERED)

    assert set(verdicts(report).values()) == {status}
    assert len(list(tmp_path.glob("measured-*"))) == 1 + strong  # a pass repeats an early kill


@pytest.mark.parametrize(("relation", "status"), [("or", "survived"), ("and", "killed")])
@pytest.mark.parametrize(
    ("fixture", "look", "core"),
    [
        ("cov", "cov", "sysmon"),
        ("", "sys.gettrace()", "ctrace"),
        ("", "any(map(sys.monitoring.get_tool, range(6)))", "sysmon"),
    ],
)
def test_coverage_stays_on_for_a_suite_that_looks_for_it(
    repo, fixture, look, core, relation, status
):
    tests = f"""
        import sys
        from bank.fees import fee
        def test_fee({fixture}): assert fee(7, 3) == 21 {relation} {look}
        """
    project(repo, with_tests(tests))
    report = mutate(
        repo, "--operators", "arithmetic-swap", "-j1", command=f"COVERAGE_CORE={core} {COVERED}"
    )

    assert set(verdicts(report).values()) == {status}


def test_a_baseline_below_its_floor_is_red(repo):
    project(repo, base={"bank/unused.py": "a = 1\nb = 2\n"})

    assert mutate(repo, command=COVERED)["error"]["code"] == "red-baseline"


@pytest.mark.parametrize(
    ("earlier", "status"), [("READY.append(1)", "survived"), ("pass", "killed")]
)
def test_a_retry_that_passes_only_in_the_suites_order_is_no_kill(repo, earlier, status):
    tests = f"""
        from bank.fees import fee
        READY, TRIES = [], []
        def test_earlier(): {earlier}
        def test_fee():
            TRIES.append(1)
            assert fee(7, 3) == 21 or (READY and TRIES[1:])
        """
    command = "pytest -p pytest_rerunfailures --reruns 1"
    words = ("--operators", "arithmetic-swap", "-j1")
    report = mutate(project(repo, with_tests(tests)), *words, command=command)
    assert list(verdicts(report).values()) == [status]


@pytest.mark.parametrize(("check", "status"), [("not fees.OPEN", "killed"), ("True", "survived")])
def test_a_closing_check_is_not_masked_by_another_mutants_failed_test(repo, check, status):
    files = {
        "conftest.py": f"from bank import fees\ndef pytest_sessionfinish(): assert {check}\n",
        "bank/fees.py": "from bank.state import *\ndef close():\n    OPEN.clear()\n"
        "def greet():\n    SEEN.append(1)\n",
    }
    tests = """
        from bank import fees
        def test_close(): fees.OPEN.append(1); fees.close()
        def test_greet(): fees.greet()
        def test_seen(): assert fees.SEEN
        """
    project(repo, with_tests(tests, **files), {"bank/state.py": "OPEN, SEEN = [], []\n"})
    report = mutate(repo, "--operators", "remove-statement")
    assert list(verdicts(report).values()) == [status, "killed"]
