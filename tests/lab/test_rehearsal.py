"""A lone mutant's whole run is made beside the baseline."""

import pytest
from projects import TWINS, project

from hollow import api
from hollow.lab import lab, rehearsal

TESTS = """
    import time, unittest
    from bank.fees import fee
    class Fees(unittest.TestCase):
        def test_fee(self):
            time.sleep(1.5)
            CHECK(fee(7, 3) == 21)
    """


@pytest.fixture(autouse=True)
def however_busy_the_machine_is(monkeypatch):
    monkeypatch.setattr(lab, "CHEAP_COPY_S", 60)
    monkeypatch.setattr(rehearsal, "GRACE_S", 60)


@TWINS
@pytest.mark.parametrize("command", ["pytest", "python -m unittest"])
def test_only_a_kill_needs_further_trials(repo, command, strong, status):
    project(repo, {"tests/test_fees.py": TESTS, "tests/__init__.py": ""}, strong=strong)
    report = api.mutate(repo.root, test_cmd=command, base="main", max=1, jobs=2)
    assert (report.mutants[0].status, "warm trials" in report.timings) == (status, strong)


@TWINS
def test_it_does_not_pass_on_a_file_that_the_baseline_wrote(repo, tmp_path, strong, status):
    source = "def export(path):\n    path.touch()\n"
    tests = f"""
        import pathlib, time
        from bank.fees import export
        def test_export():
            export(path := pathlib.Path("{tmp_path}/export"))
            for _ in range(150):  # it stays for long enough to be found
                time.sleep(0.01)
                if (was_there := path.exists()) and "touch" not in open("bank/fees.py").read():
                    return
            path.unlink(missing_ok=True)
            CHECK(was_there)
        """
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": tests}, strong=strong)
    report = api.mutate(repo.root, test_cmd="pytest", base="main", max=1, jobs=2)
    assert [mutant.status for mutant in report.mutants] == [status]
