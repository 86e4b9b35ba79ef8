"""Where a short cut would give a wrong verdict. Each case has a strong and a hollow arm."""

import pytest
from projects import mutate, project, with_status, with_tests

TRAPS = {
    "constant read at import": with_tests(
        """
        from bank.fees import RATE

        def test_rate():
            CHECK(RATE == 3)
        """,
        **{"bank/fees.py": "RATE = 3\n"},
    ),
    "function called at import": with_tests(
        """
        from bank.fees import fee
        TOTAL = fee(7, 3)

        def test_same_as_at_import():
            assert fee(7, 3) == TOTAL

        def test_total():
            CHECK(TOTAL == 21)
        """
    ),
    "result cached by an earlier test": with_tests(
        """
        from bank.fees import fee
        KEPT = []

        def test_computes():
            KEPT.append(fee(7, 3))

        def test_looks():
            CHECK(KEPT == [21])
        """
    ),
    "module fixture": with_tests(
        """
        import pytest
        from bank.fees import fee

        @pytest.fixture(scope="module")
        def charged():
            return fee(7, 3)

        def test_uses(charged):
            pass

        def test_looks(charged):
            CHECK(charged == 21)
        """
    ),
    "test that needs an earlier one": with_tests(
        """
        from bank.fees import fee
        OPEN = []

        def test_opens():
            OPEN.append(1)

        def test_fee():
            assert OPEN
            CHECK(fee(7, 3) == 21)
        """
    ),
    "child with an empty environment": with_tests(
        """
        import subprocess, sys

        def test_child():
            code = "import bank.fees; print(bank.fees.fee(7, 3))"
            CHECK(subprocess.check_output([sys.executable, "-c", code], env={}) == b"21\\n")
        """
    ),
    "script run by path": with_tests(
        """
        import subprocess, sys

        def test_script():
            CHECK(subprocess.check_output([sys.executable, "bank/fees.py"]) == b"21\\n")
        """,
        **{"bank/fees.py": "import sys\nsys.stdout.write(f'{7 * 3}\\n')\n"},
    ),
    "child that no probe reaches": with_tests(
        """
        import subprocess, sys

        def test_child():
            code = "import bank.fees; print(bank.fees.fee(7, 3))"
            CHECK(subprocess.check_output([sys.executable, "-S", "-c", code]) == b"21\\n")
        """
    ),
    "test that deletes and leaves files": with_tests(
        """
        import os, shutil, tempfile
        from bank.fees import fee

        def test_fee():
            shutil.rmtree("data")
            os.mkdir("made")
            os.mkdir(tempfile.gettempdir() + "/made")
            CHECK(fee(7, 3) == 21)
        """,
        **{"data/deep/rates.txt": "3"},
    ),
    "file opened at import": with_tests(
        """
        from bank.fees import fee
        RATES = open("rates.txt", "rb", buffering=0)

        def test_fee():
            rate = int(RATES.read())
            CHECK(fee(7, rate) == 21)
        """,
        **{"rates.txt": "3"},
    ),
    "thread started at import": with_tests(
        """
        from concurrent.futures import ThreadPoolExecutor
        from bank.fees import fee
        POOL = ThreadPoolExecutor(1)
        POOL.submit(int).result()

        def test_fee():
            CHECK(POOL.submit(fee, 7, 3).result(timeout=2) == 21)
        """
    ),
    "random seeded at import": with_tests(
        """
        import random
        from bank.fees import fee
        random.seed(1)

        def test_fee():
            assert random.random() == random.Random(1).random()
            CHECK(fee(7, 3) == 21)
        """
    ),
    "lock shared by workers": with_tests(
        """
        import fcntl, os, time
        from bank.fees import fee

        def test_fee():
            with open(os.environ["OUTSIDE"] + "/lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                time.sleep(0.1)
                CHECK(fee(7, 3) == 21)
        """
    ),
    "source compiled anew at import": with_tests(
        """
        import inspect
        from bank import fees
        exec(inspect.getsource(fees.fee))

        def test_fee():
            CHECK(fee(7, 3) == 21)
        """
    ),
    "file written at import": with_tests(
        """
        from pathlib import Path
        from bank.fees import fee
        Path("made").write_text("21")

        def test_reads():
            assert Path("made").read_text() == "21"

        def test_fee():
            CHECK(fee(7, 3) == 21)
        """
    ),
    "id that differs in every process": with_tests(
        """
        import pytest, uuid
        from bank.fees import fee

        @pytest.mark.parametrize("order", [str(uuid.uuid4()), "fixed"])
        def test_fee(order):
            CHECK(order == "fixed" or fee(7, 3) == 21)
        """
    ),
    "cases that a conftest generates": with_tests(
        """
        from pathlib import Path
        from bank.fees import fee

        def test_cases():
            for case in Path().glob("*.case"):
                CHECK(fee(7, 3) == int(case.read_text()))
        """,
        **{"tests/conftest.py": "with open('one.case', 'w') as case:\n    case.write('21')\n"},
    ),
    "module reloaded under a mock": with_tests(
        """
        import importlib
        from unittest.mock import mock_open, patch
        from bank import fees

        def test_fee():
            with patch("builtins.open", mock_open()) as opened:
                CHECK(importlib.reload(fees).fee(7, 3) == 21)
            opened.assert_not_called()
        """
    ),
    "test that reads another pytest's output": with_tests(
        """
        from bank.fees import fee

        def test_fee(pytester):
            pytester.makepyfile("def test_inner(): assert 1 == 2")
            pytester.runpytest().stdout.fnmatch_lines(["E *assert 1 == 2"])
            CHECK(fee(7, 3) == 21)
        """,
        **{"pytest.ini": "[pytest]\npythonpath = .\naddopts = -p pytester\n"},
    ),
    "method that loses its only super()": with_tests(
        """
        from bank.fees import Card

        def test_fee():
            CHECK(Card().fee() == 4)
        """,
        **{
            "bank/base.py": "",
            "bank/fees.py": """
                class Card(dict):
                    def fee(self):
                        return super().__len__() + 4
                """,
        },
    ),
}


@pytest.mark.parametrize("strong", [True, False], ids=["strong", "hollow"])
@pytest.mark.parametrize("trap", TRAPS)
def test_verdicts_are_true(repo, tmp_path, trap, strong):
    project(repo, TRAPS[trap], strong=strong)
    operators = "arithmetic-swap,off-by-one,null-return"
    report = mutate(repo, "--jobs", "2", "--operators", operators, env={"OUTSIDE": str(tmp_path)})
    assert report["verdict"] == ("pass" if strong else "fail"), report["error"]
    assert with_status(report, "killed" if strong else "survived") == report["mutants"]
