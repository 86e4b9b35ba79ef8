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


@TWINS
@pytest.mark.parametrize("command", ["pytest", "python -m unittest"])
def test_only_a_kill_needs_further_trials(repo, monkeypatch, command, strong, status):
    monkeypatch.setattr(lab, "CHEAP_COPY_S", 60)  # however busy the machine is
    monkeypatch.setattr(rehearsal, "GRACE_S", 60)
    project(repo, {"tests/test_fees.py": TESTS, "tests/__init__.py": ""}, strong=strong)
    report = api.mutate(repo.root, test_cmd=command, base="main", max=1, jobs=2)
    assert (report.mutants[0].status, "warm trials" in report.timings) == (status, strong)
