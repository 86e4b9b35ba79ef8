"""Sharing a run, and running tests out of their order, change no verdict."""

import pytest
from projects import mutate, project, true_status, with_status, with_tests

UNREACHED = {
    "nothing": "pass",
    "its text": "assert '> 5' in open(fees.__file__).read()",
    "a child that no probe reaches": "subprocess.run([sys.executable, '-ISc', CHILD], check=True)",
}


@pytest.mark.parametrize("user", UNREACHED)
def test_mutants_of_a_statement_that_no_counter_saw_each_get_their_own_verdict(repo, user):
    tests = f"""
        import subprocess, sys
        from bank import fees
        CHILD = "import runpy; assert runpy.run_path('bank/fees.py')['fee'](5, 1) is False"

        def test_uses():
            {UNREACHED[user]}
        """
    source = "def fee(amount, rate):\n    return amount * rate > 5\n"
    report = mutate(project(repo, with_tests(tests, **{"bank/fees.py": source})), "--max", "0")
    found = [mutant["status"] for mutant in report["mutants"]]
    assert found == [true_status(repo, mutant) for mutant in report["mutants"]]
    assert set(found) == ({"survived"} if user == "nothing" else {"survived", "killed"})


def test_survivors_in_several_functions_share_one_run_of_the_suite(repo, tmp_path):
    tests = """
        from bank import fees

        def test_uses():
            fees.a(7, 3), fees.b(7, 3), fees.c(7, 3)
        """
    source = "".join(f"def {name}(x, y):\n    return x * y\n" for name in "abc")
    counter = "import os\ndef test_counts():\n    os.system('echo >> $OUTSIDE/runs')\n"
    project(repo, with_tests(tests, **{"bank/fees.py": source}), {"tests/test_a.py": counter})
    words = ("--operators", "arithmetic-swap", "--jobs", "1")
    report = mutate(repo, *words, env={"OUTSIDE": str(tmp_path)})
    assert len(with_status(report, "survived")) == 3
    assert (tmp_path / "runs").read_text() == "\n" * 2  # the baseline, and that one


def test_parameters_drawn_apart_from_the_suite_kill_nothing(repo):
    """The whole command draws 2 for the last test, and a run of its file alone draws 4."""
    draws = "import pytest\nfrom draws import DRAWS\n@pytest.mark.parametrize('n', [DRAWS.pop()])\n"
    last = (
        "def test_small(n):\n    from bank import fees\n    assert fees.is_small(n) == (n <= 3)\n"
    )
    base = {
        "draws.py": "DRAWS = [2, 4]\n",
        "bank/fees.py": "def is_small(n):\n    return n <= LIMIT\n",
        "tests/test_a.py": draws + "def test_other(n): pass\n",
    }
    source = {"bank/fees.py": base["bank/fees.py"] + "LIMIT = 3\n"}
    project(repo, with_tests("import bank.fees\n" + draws + last, **source), base)
    report = mutate(repo, "--operators", "off-by-one", "--max", "0")
    found = [mutant["status"] for mutant in report["mutants"]]
    assert found == [true_status(repo, mutant) for mutant in report["mutants"]]
    assert "survived" in found


def test_a_command_that_names_its_tests_finds_them_all_in_a_narrow_run(repo):
    tests = """
        import time

        def test_fee():
            from bank.fees import fee
            fee(7, 3)

        def test_slow():
            time.sleep(1)
        """
    named = " ".join(f"tests/test_fees.py::test_{name}" for name in ("fee", "slow"))
    report = mutate(project(repo, with_tests(tests)), command=f"echo ruff && pytest {named}")
    assert with_status(report, "survived") == report["mutants"]


def test_breaks_that_cancel_out_are_each_killed(repo):
    change = with_tests(
        """
        from bank import fees

        def test_width():
            assert fees.HIGH - fees.LOW == 4
        """,
        **{"bank/fees.py": "LOW = 3\nHIGH = 7\n"},
    )
    report = mutate(project(repo, change), "--operators", "off-by-one")
    assert [mutant["status"] for mutant in report["mutants"]].count("killed") >= 2
    assert report["verdict"] == "pass"


def test_a_test_that_fails_every_other_time_kills_nothing(repo, tmp_path):
    change = with_tests(
        """
        import os
        from bank.fees import fee

        def test_fee():
            with open(os.environ["OUTSIDE"] + "/count", "a") as count:
                count.write("x")
                assert count.tell() % 2
            fee(7, 3)
        """
    )
    report = mutate(project(repo, change), env={"OUTSIDE": str(tmp_path)})
    assert report["verdict"] != "pass"
    assert not with_status(report, "killed")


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


def test_two_removals_that_cancel_out_in_shared_state_are_each_killed(repo):
    source = """
        from bank.state import DEPTH

        def enter():
            DEPTH[0] += 1

        def leave():
            DEPTH[0] -= 1
        """
    tests = """
        from bank import fees

        def test_visits():
            fees.enter(), fees.leave()

        def test_balanced():
            assert fees.DEPTH == [0]
        """
    project(repo, with_tests(tests, **{"bank/fees.py": source}), {"bank/state.py": "DEPTH = [0]\n"})
    report = mutate(repo, "--operators", "remove-statement")
    assert [mutant["status"] for mutant in report["mutants"]] == ["killed", "killed"]


def test_a_projects_own_import_hook_still_sees_the_source(repo):
    hook = """
        import sys
        from importlib.machinery import SourceFileLoader
        from importlib.util import module_from_spec, spec_from_loader

        class Loader(SourceFileLoader):
            def source_to_code(self, data, path):
                return compile(data + b"\\nHOOKED = True", path, "exec")

        def test_fee():
            sys.dont_write_bytecode = True
            fees = module_from_spec(spec_from_loader("fees", Loader("fees", "bank/fees.py")))
            fees.__loader__.exec_module(fees)
            assert not hasattr(fees, "HOOKED") or fees.fee(7, 3) == 21
        """
    assert mutate(project(repo, {"tests/test_fees.py": hook}))["verdict"] == "pass"
