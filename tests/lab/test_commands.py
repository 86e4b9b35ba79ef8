"""Whatever the command is, the verdict is what it says."""

import sys

import pytest
from projects import PADDING, TWINS, mutate, project, true_status, verdicts, with_status

UNITTEST = {
    "tests/__init__.py": "",
    "tests/test_fees.py": """
        import unittest
        from bank.fees import fee

        class FeeTest(unittest.TestCase):
            def test_fee(self):
                with self.subTest(1):
                    CHECK(fee(7, 3) == 21)
        """,
}
SCRIPT_AFTER = {
    "tests/test_fees.py": "from bank.fees import fee\ndef test_runs(): fee(7, 3)\n",
    "tests/smoke.py": "from bank.fees import fee\nCHECK(fee(7, 3) == 21)\n",
}
PRINTS = {"tests/show.py": "from bank.fees import fee\nprint(fee(7, 3))\n"}
NO_NONE = "! grep -q None bank/fees.py"  # a checker that is not Python, and that we do not know

COMMANDS = {
    "python -m unittest": (UNITTEST, "fast"),
    "pytest -p xdist.plugin -n 2": ({}, "fast"),
    "sh -c 'pytest | cat; pytest'": ({}, "command"),
    "pytest && PYTHONPATH=. python tests/smoke.py": (SCRIPT_AFTER, "fast"),
    "PYTHONPATH=. python tests/smoke.py": (SCRIPT_AFTER, "command"),
}


@pytest.mark.parametrize("strong", [True, False], ids=["strong", "hollow"])
@pytest.mark.parametrize("command", COMMANDS)
def test_commands(repo, command, strong):
    change, runner = COMMANDS[command]
    report = mutate(project(repo, change, strong=strong), "--max", "1", command=command)
    [mutant] = report["mutants"]
    assert report["runner"] == runner
    expected = ("killed", "assertion") if strong else ("survived", "not-asserted")
    assert (mutant["status"], mutant["reason"]) == expected


def test_both_runners_at_any_jobs_agree_with_each_other_and_the_truth(repo):
    change = PADDING | {
        "bank/fees.py": """
            FLOOR = 2

            def fee(amount, rate=3):
                if amount < 0:
                    raise ValueError(amount)
                return max(FLOOR, amount * rate)
            """,
        "tests/test_fees.py": "from bank.fees import fee\ndef test_fee(): CHECK(fee(7) == 21)\n",
    }
    project(repo, change)
    fast = mutate(repo, "--max", "8", "--jobs", "3")
    general = mutate(repo, "--max", "8", "--jobs", "1", "--runner", "command")
    assert (fast["runner"], general["runner"]) == ("fast", "command")
    assert verdicts(fast) == verdicts(general)
    assert verdicts(fast) == {mutant["id"]: true_status(repo, mutant) for mutant in fast["mutants"]}
    assert set(verdicts(fast).values()) == {"killed", "survived"}


def test_a_failure_that_the_command_swallows_is_no_kill(repo):
    report = mutate(project(repo), command="pytest || true")
    assert with_status(report, "survived") == report["mutants"]


def test_a_failure_that_a_plugin_swallows_is_no_kill(repo):
    hook = "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"
    report = mutate(project(repo, {"conftest.py": hook}))
    assert with_status(report, "survived") == report["mutants"]


@pytest.mark.parametrize(
    ("command", "status"),
    [(f"{NO_NONE} && pytest", "invalid"), (f"pytest && {NO_NONE}", "survived")],
)
def test_a_checker_kills_nothing(repo, command, status):
    report = mutate(project(repo, strong=False), "--operators", "null-return", command=command)
    assert [mutant["status"] for mutant in report["mutants"]] == [status]
    assert report["verdict"] != "pass"


def test_a_step_that_checks_behaviour_kills_by_exit_code(repo):
    project(repo, PRINTS, strong=False)
    command = "pytest && PYTHONPATH=. python tests/show.py | grep -qx 21"
    report = mutate(repo, "--max", "1", command=command)
    assert [(m["status"], m["reason"]) for m in report["mutants"]] == [("killed", "exit-code")]


def test_losing_coverage_is_no_kill(repo):
    change = {
        "bank/fees.py": "def fee(free):\n    if free:\n        return 0\n    return 5\n",
        "tests/test_fees.py": "from bank.fees import fee\ndef test_fee(): fee(True), fee(False)\n",
    }
    command = "coverage run --source bank -m pytest && coverage report --fail-under 100"
    report = mutate(project(repo, change), "--operators", "remove-guard", command=command)
    assert with_status(report, "survived") == report["mutants"] != []


def test_a_command_that_hollow_cannot_see_into(repo):
    project(repo, PRINTS)
    command = f"env -i PYTHONPATH=. {sys.executable} -S tests/show.py | grep -qx 21"
    report = mutate(repo, command=command)
    assert {(m["status"], m["reason"]) for m in report["mutants"]} == {("killed", "exit-code")}


@pytest.mark.parametrize(
    ("command", "change", "code", "says"),
    [
        ("pytest", {"tests/test_red.py": "def test_red(): assert 0"}, "red-baseline", "test_red"),
        ("pytest -k nothing", {}, "no-test-ran", "no test"),
        ("true", {}, "no-test-ran", "syntax errors"),
        ("no-such-runner", {}, "missing-command", "no-such-runner"),
        ("git diff --quiet && pytest", {}, "fails-on-any-edit", "any edit"),
    ],
)
def test_refusals(repo, command, change, code, says):
    error = mutate(project(repo, change), command=command)["error"]
    assert error["code"] == code
    assert says in error["message"]


@pytest.mark.parametrize(("joint", "status"), [(";", "survived"), ("&&", "killed")])
def test_a_kill_by_a_later_step_does_not_show_that_a_failed_test_counts(repo, joint, status):
    source = "def fee(a):\n    return a * 3\ndef tip(a):\n    return a * 5\n"
    tests = "from bank.fees import *\ndef test_both(): assert (fee(7), tip(7)) == (21, 35)\n"
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": tests})
    command = f"pytest {joint} python -c 'from bank.fees import fee; assert fee(7) == 21'"
    report = mutate(repo, "--operators", "arithmetic-swap", "-j1", command=command)
    assert [mutant["status"] for mutant in report["mutants"]] == ["killed", status]


@pytest.mark.parametrize(("joint", "status"), [(";", "survived"), ("&&", "killed")])
@pytest.mark.parametrize(
    ("runner", "tests", "writer"),
    [
        ("auto", "pytest", "z"),
        ("auto", "pytest", "a"),
        ("command", "pytest", "z"),
        ("auto", "python -m unittest", "a"),
        ("auto", "python -m unittest", "z"),
    ],
)
def test_a_later_step_that_misses_a_tests_work_kills_nothing(
    repo, runner, tests, writer, joint, status
):
    body = f"""
        import unittest
        from bank.fees import fee
        class Fees(unittest.TestCase):
            def test_fee(self): CHECK(fee(7, 3) == 21)
            def test_{writer}(self): open("report.txt", "w").close()
        """
    project(repo, {"tests/test_fees.py": None, "test_fees.py": body})
    words = ("--operators", "arithmetic-swap", "--runner", runner)
    report = mutate(repo, *words, command=f"{tests} {joint} test -f report.txt")
    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@pytest.mark.parametrize(("forgiven", "status"), [("test_fee", "survived"), ("none", "killed")])
@pytest.mark.parametrize(
    ("runner", "workers"), [("auto", ""), ("auto", "-n 2"), ("command", "-n 2")]
)
def test_a_test_in_quarantine_kills_nothing(repo, runner, workers, forgiven, status):
    hooks = f"""
        FAILED = set()
        def pytest_runtest_logreport(report):
            if report.failed: FAILED.add(report.nodeid.rpartition("::")[2])
        def forgive(session):
            if FAILED == {{"{forgiven}"}} and session.exitstatus == 1: session.exitstatus = 0
        class Quarantine:
            def pytest_sessionfinish(self, session): forgive(session)
        def pytest_configure(config):
            hasattr(config, "workerinput") or config.pluginmanager.register(Quarantine())
        """
    files = {
        "conftest.py": hooks,
        "bank/fees.py": "def fee(a, b):\n    return a * b\ndef tip(a):\n    return a * 5\n",
        "tests/test_a.py": "def test_first(): pass\n",
        "tests/test_fees.py": """
            from bank.fees import *
            def test_fee(): assert (fee(7, 3), tip(7)) == (21, 35)
            def test_tip(): assert tip(7) == 35
            """,
    }
    words = ("--operators", "arithmetic-swap", "--runner", runner)
    report = mutate(project(repo, files), *words, command=f"pytest -p xdist {workers}")
    assert [mutant["status"] for mutant in report["mutants"]] == [status, "killed"]


@pytest.mark.parametrize(("ending", "status"), [("", "survived"), ("or status", "killed")])
def test_a_runner_script_may_fail_for_want_of_the_other_tests(repo, ending, status):
    files = {
        "run.py": f"""
            import os, sys, pytest
            status = pytest.main([])
            sys.exit(not os.path.exists("report.txt") {ending})
            """,
        "tests/test_z.py": "def test_reports(): open('report.txt', 'w').close()\n",
    }
    report = mutate(project(repo, files), "--operators", "arithmetic-swap", command="python run.py")
    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@pytest.mark.parametrize(("joint", "status"), [(";", "survived"), ("&&", "killed")])
def test_a_later_steps_collision_kills_nothing(repo, tmp_path, joint, status):
    step = f"mkdir {tmp_path}/taken && sleep 0.5 && rmdir {tmp_path}/taken"
    report = mutate(project(repo), "-j2", "--max", "3", command=f"pytest {joint} {step}")
    assert set(verdicts(report).values()) == {status}


def test_coverage_does_not_measure_the_probe(repo):
    command = "coverage run -m pytest && coverage report --fail-under=100"
    assert mutate(project(repo), "--max", "1", command=command)["verdict"] == "pass"


@pytest.mark.parametrize("padding", [{}, PADDING], ids=["tiny", "larger"])
@TWINS
def test_a_folder_that_an_earlier_step_made_is_there_for_a_mutant(repo, padding, strong, status):
    tests = """
        from bank.fees import fee
        def test_fee():
            if fee(7, 3) != 21:
                open("out/odd", "w").close()
            CHECK(fee(7, 3) == 21)
        """
    project(repo, {"tests/test_fees.py": tests, **padding}, strong=strong)
    report = mutate(repo, "--operators", "arithmetic-swap", command="mkdir -p out && pytest")
    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@TWINS
def test_a_class_that_cannot_be_set_up_apart_kills_nothing(repo, strong, status):
    tests = """
        import time, unittest
        from bank.fees import fee
        class A(unittest.TestCase):
            def test_leaves(self): fee.left = True; time.sleep(0.3)
        class B(unittest.TestCase):
            @classmethod
            def setUpClass(cls): time.sleep(0.06), fee.left
            def test_fee(self): CHECK(fee(7, 3) == 21)
        """
    project(repo, {"tests/test_fees.py": None, "test_fees.py": tests}, strong=strong)
    report = mutate(repo, "--operators", "arithmetic-swap", command="python -m unittest")
    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("pytest -p xdist -n 2 --dist loadfile", "survived"),
        ("pytest || pytest --lf", "survived"),
        ("pytest", "killed"),
    ],
)
def test_a_leak_between_tests_kills_only_where_the_command_lets_it(repo, command, status):
    old = (
        "ITEMS = []\ndef count():\n    ITEMS.append(1)\n    found = len(ITEMS)\n    return found\n"
    )
    test = "from bank.fees import count\ndef test_one(): assert count() == 1\n"
    change = {"tests/test_fees.py": test, "tests/test_more.py": test}
    change["bank/fees.py"] = old.replace("    return", "    ITEMS.clear()\n    return")
    project(repo, change, {"bank/fees.py": old})
    report = mutate(repo, "--operators", "remove-statement", command=command)
    assert [mutant["status"] for mutant in report["mutants"]] == [status]
