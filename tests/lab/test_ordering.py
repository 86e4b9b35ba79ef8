"""What a run of the suite in its own order says of a kill that was found apart."""

import pytest

from hollow.lab import observation
from hollow.lab.observation import Observation
from hollow.lab.ordering import KilledApart, in_order
from hollow.lab.process import Exit
from hollow.lab.reading import Outcome
from hollow.model import Edit, Mutant

MUTANT = Mutant("id", "boundary", Edit("a.py", 0, 1, b""), 1, "f", 0)


@pytest.mark.parametrize(
    ("detours", "outcome", "repeated", "finding"),
    [
        ({"id": True}, "passed", False, "stands"),
        ({"id": True}, "expected-failure", False, "stands"),
        ({"id": False}, "passed", True, "passes"),
        ({"id": False}, "failed", True, "passes"),
        ({"id": True}, "failed", True, "spoiled"),
        ({"id": True}, "skipped", True, "spoiled"),
        ({"another": False}, None, True, "spoiled"),
        ({"another": False}, "passed", True, "stands"),
        ({"another": True}, "passed", False, "untaken"),
    ],
)
def test_findings(detours, outcome, repeated, finding):
    tests = {"t": observation.TestRun(0, outcome)} if outcome else {}
    seen = Observation(Exit("exited", 0, 0, 0), detours=detours, tests=tests)
    assert in_order(KilledApart(MUTANT, Outcome("killed"), repeated, "t"), seen) == finding
