"""Sharing a run, forking, swapping code and running a test apart change no verdict."""

import socket

import pytest
from projects import TWINS, mutate, project, true_status, verdicts, with_status, with_tests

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


NO_FAULT_OF_THE_MUTANT = {
    "it reads what an earlier test wrote under the same key": """
        import time
        from bank.fees import fee
        STORE = {}
        def test_writes(): STORE[fee(7, 3)] = 1; time.sleep(0.15)
        def test_reads(): assert STORE[fee(7, 3)]; CHECK(fee(7, 3) == 21)
        """,
    "it fails in any fork": """
        import os
        from bank.fees import fee
        PROCESS = os.getpid()
        def test_fee(): CHECK(fee(7, 3) == 21); assert os.getpid() == PROCESS
        """,
    "only the mutant leads it to a folder made at import": """
        import os
        from bank.fees import fee
        os.makedirs("odd", exist_ok=True)
        def test_fee():
            if fee(7, 3) != 21:
                open("odd/fee", "w").close()
            CHECK(fee(7, 3) == 21)
        """,
}


@TWINS
@pytest.mark.parametrize("why", NO_FAULT_OF_THE_MUTANT)
def test_a_test_that_fails_only_in_a_short_cut_kills_nothing(repo, why, strong, status):
    survivor = "UNUSED = 1 + 2\n" * ("fork" in why)  # its run imports the project anew
    source = survivor + "def fee(amount, rate):\n    return amount * rate\n"
    change = with_tests(NO_FAULT_OF_THE_MUTANT[why], **{"bank/fees.py": source})
    report = mutate(project(repo, change, strong=strong), "--operators", "arithmetic-swap", "-j1")
    assert report["mutants"][-1]["status"] == status


@TWINS
def test_a_generator_made_at_import_runs_the_mutant(repo, strong, status):
    source = "def fees():\n    yield 7 * 3\nFEES = fees()\n"
    tests = "from bank.fees import FEES\ndef test_fee(): CHECK(next(FEES) == 21)"
    project(repo, with_tests(tests, **{"bank/fees.py": source}), strong=strong)
    assert list(verdicts(mutate(repo, "--operators", "arithmetic-swap")).values()) == [status]


@TWINS
def test_code_that_a_decorator_replaced_is_not_swapped_back(repo, strong, status):
    source = "import types\n@types.coroutine\ndef fee():\n    yield\n    return 7 * 3\n"
    tests = """
        import asyncio
        from bank.fees import fee
        async def awaited(): return await fee()
        def test_fee(): CHECK(asyncio.run(awaited()) == 21)
        """
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": tests}, strong=strong)
    assert list(verdicts(mutate(repo, "--operators", "arithmetic-swap")).values()) == [status]


def test_a_test_that_fakes_the_process_id_still_names_its_failure(repo):
    tests = """
        from bank.fees import fee
        def test_fee(monkeypatch): monkeypatch.setattr("os.getpid", int); assert fee(7, 3) == 21
        """
    report = mutate(project(repo, {"tests/test_fees.py": tests}), "--operators", "arithmetic-swap")
    assert [mutant["reason"] for mutant in report["mutants"]] == ["assertion"]


def test_a_value_that_expires_while_hollow_runs_kills_nothing(repo):
    source = """
        import time
        def fee(amount): return amount * 2
        def pause(): end = 0.8 - 0.8; time.sleep(end)
        def tip(amount): return amount * 3
        """
    tests = """
        import time
        from bank.fees import *
        ISSUED = time.monotonic()
        def test_fee(): assert time.monotonic() < ISSUED + 1; assert fee(7) == 14; tip(7)
        def test_pause(): pause()
        """
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": tests})
    report = mutate(repo, "--operators", "arithmetic-swap", "-j1")
    assert list(verdicts(report).values()) == ["killed", "survived", "survived"]


def test_breaks_in_a_function_and_its_inverse_are_each_killed(repo):
    source = "def to_cents(x): return x * 100\ndef from_cents(x): return x / 100\n"
    tests = """
        import time
        from bank.fees import *
        def test_runs(): to_cents(1), from_cents(1)
        def test_round_trip(): time.sleep(0.4); assert from_cents(to_cents(7)) == 7
        """
    project(repo, with_tests(tests, **{"bank/fees.py": source}))
    report = mutate(repo, "--operators", "arithmetic-swap")
    assert list(verdicts(report).values()) == ["killed", "killed"]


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
            def source_to_code(self, data, path, *_):
                return compile(data + b"\\nHOOKED = True", path, "exec")

        def test_fee():
            sys.dont_write_bytecode = True
            fees = module_from_spec(spec_from_loader("fees", Loader("fees", "bank/fees.py")))
            fees.__loader__.exec_module(fees)
            assert not hasattr(fees, "HOOKED") or fees.fee(7, 3) == 21
        """
    assert mutate(project(repo, {"tests/test_fees.py": hook}))["verdict"] == "pass"


LIBRARIES = {
    "imports the project": "import bank.fees",
    "starts a thread": "import threading; t = threading.Timer(99, int); t.daemon = True; t.start()",
    "is harmless": "",
}


@TWINS
@pytest.mark.parametrize("library", LIBRARIES)
def test_no_library_closes_the_forks_before_import(repo, tmp_path, library, strong, status):
    (tmp_path / "library.py").write_text(LIBRARIES[library])
    start = f"import os; os.system('echo >> {tmp_path}/starts')"
    (tmp_path / "starting.py").write_text(start)
    tests = "import library\nfrom bank.fees import FEE\ndef test_fee(): CHECK(FEE == 21)"
    project(repo, with_tests(tests, **{"bank/fees.py": "FEE = 7 * 3\n"}), strong=strong)
    words = ("--operators", "arithmetic-swap", "-j1")
    report = mutate(repo, *words, command="pytest -p starting", env={"PYTHONPATH": str(tmp_path)})

    assert [mutant["status"] for mutant in report["mutants"]] == [status]
    assert (tmp_path / "starts").read_text() == "\n" * (1 + strong)  # a pass repeats an early kill


@TWINS
@pytest.mark.parametrize(
    ("sets", "reads"),
    [
        ("os.environ['RATE'] = str(7 * 3)", "os.environ.get('RATE', '21')"),
        (
            "os.environ[f'XY{7 * 3}'] = ''",
            "['XY21', *(n for n in os.environ if n[:2] == 'XY')][-1][2:]",
        ),
    ],
)
def test_a_library_reads_the_variable_that_a_mutant_sets_for_it(
    repo, tmp_path, sets, reads, strong, status
):
    (tmp_path / "library.py").write_text(f"import os\nRATE = {reads}\n")
    source = f"import os\n{sets}\nfrom library import RATE\n"
    tests = "from bank.fees import RATE\ndef test_fee(): CHECK(RATE == '21')"
    project(repo, with_tests(tests, **{"bank/fees.py": source}), strong=strong)
    report = mutate(repo, "--operators", "arithmetic-swap", env={"PYTHONPATH": str(tmp_path)})

    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@TWINS
def test_a_library_reads_a_variable_that_only_the_mutant_sets(repo, tmp_path, strong, status):
    (tmp_path / "library.py").write_text("import os\nIS_STRICT = 'LAX' not in os.environ\n")
    source = "import os\nif 7 * 3 != 21: os.environ['LAX'] = '1'\nfrom library import IS_STRICT\n"
    tests = "from bank.fees import IS_STRICT\ndef test_fee(): CHECK(IS_STRICT)"
    project(repo, with_tests(tests, **{"bank/fees.py": source}), strong=strong)
    words = ("--operators", "arithmetic-swap", "-j1")
    report = mutate(repo, *words, env={"PYTHONPATH": str(tmp_path)})

    assert [mutant["status"] for mutant in report["mutants"]] == [status]


@pytest.mark.parametrize(("port", "twins"), [("own.getsockname()[1]", 1), ("OTHERS", 2)])
def test_a_port_that_the_system_chose_for_a_test_is_no_collision(repo, tmp_path, port, twins):
    with socket.create_server(("127.0.0.1", 0)) as others:
        tests = f"""
            import os, socket, time
            from bank.fees import fee
            OTHERS = {others.getsockname()[1]}
            def test_fee():
                with socket.create_server(("127.0.0.1", 0)) as own:
                    socket.create_connection(("127.0.0.1", {port})).close()
                time.sleep(0.3)
                assert fee(7, 3) == 21
                os.mkfifo(f"{tmp_path}/passed{{os.getpid()}}")
            """
        project(repo, with_tests(tests))
        report = mutate(repo, "--operators", "arithmetic-swap", "-j1")

    assert [mutant["status"] for mutant in report["mutants"]] == ["killed"]
    assert len(list(tmp_path.glob("passed*"))) == twins + 3  # baseline, walk, its twin


@TWINS
def test_tests_that_spoil_each_other_are_tried_in_their_order(repo, tmp_path, strong, status):
    """By its name the spoiler would come first."""
    tests = """
        import pytest
        from bank.fees import fee
        SPOILED = []
        @pytest.mark.parametrize("n", range(9))
        def test_other(n): assert not SPOILED; CHECK(fee(7, 3) == 21)
        def test_fee(): SPOILED.append(fee(7, 3))
        """
    (tmp_path / "starting.py").write_text(f"import os; os.system('echo >> {tmp_path}/starts')")
    project(repo, with_tests(tests), strong=strong)
    words = ("--operators", "arithmetic-swap", "-j1")
    report = mutate(repo, *words, command="pytest -p starting", env={"PYTHONPATH": str(tmp_path)})

    assert [mutant["status"] for mutant in report["mutants"]] == [status]
    assert (tmp_path / "starts").read_text() == "\n"


@pytest.mark.parametrize(("first", "once"), [("wsgiref.handlers", True), ("reader", False)])
def test_only_a_library_that_reads_the_projects_variable_ends_the_preloading(
    repo, tmp_path, first, once
):
    (tmp_path / "reader.py").write_text("import os\nMODE = os.environ.get('MODE')\n")
    (tmp_path / "library.py").write_text(f"import os\nos.mkfifo(f'{tmp_path}/in{{os.getpid()}}')\n")
    change = with_tests(
        "from bank.fees import FEE\ndef test_fee(): assert FEE == 21",
        **{"bank/fees.py": "FEE = 7 * 3\n"},
    )
    conftest = f"import os\nos.environ['MODE'] = 'test'\nimport {first}, library\n"
    project(repo, change, {"conftest.py": conftest})
    words = ("--operators", "arithmetic-swap", "-j1")
    [mutant] = mutate(repo, *words, env={"PYTHONPATH": str(tmp_path)})["mutants"]

    assert mutant["status"] == "killed"
    assert (len(list(tmp_path.glob("in*"))) == 3) == once  # beside the baseline and the repeat
