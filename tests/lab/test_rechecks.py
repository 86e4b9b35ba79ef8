"""The dearer checks of a kill, which are made only when the gate would otherwise pass."""

from textwrap import dedent

import pytest
from projects import mutate, project, true_status, verdicts, with_tests


@pytest.mark.parametrize(("earlier", "status"), [("count=5", "survived"), ("", "killed")])
@pytest.mark.parametrize("command", ["pytest", "sh -c pytest"])
def test_no_pass_rests_on_a_value_from_import_that_a_test_resets(repo, command, earlier, status):
    change = with_tests(
        "from bank import fees\ndef test_count(): assert fees.TILL['count'] == 5\n",
        **{"bank/fees.py": "TILL = dict(count=3 + 2)\n"},
    )
    early = f"from bank.fees import TILL as till\ndef test_leaks(): till.update({earlier})\n"
    slow = "import time\ntime.sleep(0.3)\n"  # so no narrow trial collects it
    project(repo, change, {"tests/test_early.py": slow + early})
    [mutant] = mutate(repo, "--operators", "arithmetic-swap", "-j1", command=command)["mutants"]
    assert mutant["status"] == status == true_status(repo, mutant)


@pytest.mark.parametrize(("earlier", "verdict"), [("count=5", "fail"), ("", "pass")])
def test_nor_does_a_score_that_a_second_command_lifts(repo, earlier, verdict):
    change = with_tests(
        "from bank import fees\ndef test_count(): assert fees.TILL['count'] == 5\n",
        **{
            "bank/fees.py": "TILL = dict(count=3 + 2)\ndef unused(a):\n    return a * 2\n",
            "shop/prices.py": "".join(f"def p{n}():\n    return 5 * 8 + 2\n" for n in range(20)),
            # An exception earns each statement a second mutant, which the score had not counted on.
            "shop/test_prices.py": "from prices import *\n"
            + "".join(f"def test_{n}(): assert {{42: 1}}[p{n}()]\n" for n in range(20)),
        },
    )
    early = f"from bank.fees import TILL as till\ndef test_leaks(): till.update({earlier})\n"
    project(repo, change, {"tests/test_early.py": "import time\ntime.sleep(0.3)\n" + early})
    words = ("--operators", "arithmetic-swap", "--test-cmd-for", "shop=pytest .", "-j1")
    report = mutate(repo, *words, "--min-score", "96", command="pytest tests")
    assert report["verdict"] == verdict


FAILS_IN_A_FORK = "import os\nPID = os.getpid()\ndef test_pid(): assert os.getpid() == PID\n"


@pytest.mark.parametrize("later", ["", FAILS_IN_A_FORK], ids=["", "then a test minds the fork"])
def test_no_pass_rests_on_a_fixture_that_another_file_changes(repo, later):
    fixture = """
        import pytest
        from bank.fees import opening_float
        @pytest.fixture(scope="session")
        def till(): return [opening_float()]
        """
    change = with_tests(
        "def test_opening_float(till): assert till == [12]\n",
        **{
            "bank/fees.py": "def opening_float():\n    return 6 * 2\n",
            "tests/conftest.py": fixture,
        },
    )
    others = {"tests/test_a.py": "def test_first(till): pass\n", "tests/test_z.py": later}
    project(repo, change, others)
    [mutant] = mutate(repo, "--operators", "arithmetic-swap", "-j1")["mutants"]
    assert mutant["status"] == "killed"  # so its killer is the first to be tried from now on
    (repo.root / "tests/test_b.py").write_text("def test_between(till): till[0] = 12\n")
    repo.git("add", ".")
    repo.git("commit", "-qm", "Add a test")
    [mutant] = mutate(repo, "--operators", "arithmetic-swap", "-j1")["mutants"]
    assert mutant["status"] == "survived" == true_status(repo, mutant)


@pytest.mark.parametrize(("kind", "status"), [("json", "survived"), ("text", "killed")])
def test_no_pass_rests_on_leaving_a_file_uncollected(repo, kind, status):
    change = with_tests(
        "from bank import fees, kinds\ndef test_json(): assert 'json' in kinds.ALL\n",
        **{"bank/fees.py": "from bank.kinds import register\nregister('json')\n"},
    )
    base = {
        "bank/kinds.py": "ALL = set()\nregister = ALL.add\n",
        "tests/test_other.py": f"import bank.kinds\nbank.kinds.register('{kind}')\n",
    }
    report = mutate(project(repo, change, base), "--operators", "remove-statement", "-j1")
    [mutant] = report["mutants"]
    assert mutant["status"] == status == true_status(repo, mutant)


@pytest.mark.parametrize(("left", "status"), [("'job'", "survived"), ("", "killed")])
def test_no_pass_rests_on_a_turn_that_followed_another_mutants(repo, left, status):
    old = "JOBS = []\ndef drain():\n    jobs = set(JOBS)\n    JOBS.clear()\n    return jobs\n"
    source = "from bank.jobs import *\ndef done():\n    return len(drain()) * 3\n"
    source += "def put(job):\n    JOBS.append(job)\n"
    tests = f"""
        import sqlite3
        from bank import fees
        HELD = []
        def test_leaves():
            HELD.append(sqlite3.connect("db").execute("vacuum")), fees.JOBS.extend([{left}])
        def test_put(): fees.put("job"); assert fees.done() == 3
        """
    project(repo, with_tests(tests, **{"bank/fees.py": source}), {"bank/jobs.py": old})
    report = mutate(repo, "--operators", "arithmetic-swap,remove-statement", "-j1")
    assert list(verdicts(report).values()) == ["killed", status]


@pytest.mark.parametrize(("to", "status"), [(0, "survived"), (20, "killed")])
@pytest.mark.parametrize("file", ["tests/test_fees.py", "tests/test_a.py"])
def test_no_pass_rests_on_earlier_tests_that_ran_without_the_mutant(repo, file, to, status):
    source = "SENT = []\ndef send(to, dry):\n    if not dry:\n        SENT.append(to)\n"
    earlier = dedent("""
        import pytest
        from bank import fees
        @pytest.mark.parametrize("to", range(9))
        def test_dry(to): fees.send(to, True)
        """)
    base = {"tests/test_fees.py": "from bank import fees\n", file: earlier}
    new = f"def test_send(): fees.send({to}, False); assert {to} in fees.SENT\n"
    change = with_tests(base["tests/test_fees.py"] + new, **{"bank/fees.py": source})
    project(repo, change, base | {"bank/fees.py": source.replace("not dry", "to")})
    [mutant] = mutate(repo, "--operators", "negate-condition", "-j1")["mutants"]
    assert mutant["status"] == status == true_status(repo, mutant)


@pytest.mark.parametrize(("to", "status"), [(0, "survived"), (20, "killed")])
@pytest.mark.parametrize(
    ("first", "each", "sent", "last"),
    [
        pytest.param("S.add(1)", "assert S", "to", "pass", id="they need a set-up"),
        pytest.param("S.add(1)", "pass", "max(S) * to", "pass", id="the mutant needs one"),
        pytest.param("pass", "S.add(1)", "to", "S.clear()", id="the killer needs a clear-up"),
        pytest.param("pass", "pass", "time.sleep(0.1) or to", "pass", id="they are slowed"),
    ],
)
def test_nor_on_how_they_fare_without_the_others(repo, first, each, sent, last, to, status):
    source = f"""
        import time
        SENT, S = [], set()
        def send(to, dry):
            if not dry:
                SENT.append({sent})
        """
    earlier = f"""
        import pytest
        from bank.fees import *
        def test_first(): {first}
        @pytest.mark.parametrize("to", range(9))
        def test_dry(to): send(to, True); {each}
        def test_last(): {last}
        """
    new = f"""
        from bank.fees import *
        def test_send():
            assert not ("clear" in "{last}" and S)
            S.add(1); send({to}, False); S.clear()
            assert {to} in SENT
        """
    base = {"bank/fees.py": source.replace("not dry", "to"), "tests/test_a.py": earlier}
    base = {name: dedent(text) for name, text in base.items()}
    project(repo, with_tests(new, **{"bank/fees.py": source}), base)
    [mutant] = mutate(repo, "--operators", "negate-condition", "-j1")["mutants"]
    assert mutant["status"] == status == true_status(repo, mutant)
