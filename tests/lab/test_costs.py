"""A test that runs apart from the suite pays for the fixtures that an earlier one had set up."""

import pytest
from projects import TWINS, mutate, project, verdicts, with_tests

from hollow.lab import observation
from hollow.lab.costs import Costs
from hollow.lab.process import Exit


@pytest.mark.parametrize(
    ("tests", "beside", "seconds"),
    [("a", "", 11), ("b", "", 12), ("c", "", 4), ("abc", "", 17), ("b", "a", 2), ("b", "c", 12)],
)
def test_a_shared_fixture_counts_once_for_all_who_need_it(tests, beside, seconds):
    runs = {n: observation.TestRun(0, "passed", s) for n, s in {"a": 11, "b": 2, "c": 4}.items()}
    set_ups = {observation.SetUp("database", "", 10, "a", user) for user in "ab"}
    seen = observation.Observation(Exit("exited", 0, 17, 0), tests=runs, set_ups=set_ups)
    assert Costs(seen).of(tests, beside=beside) == seconds


@TWINS
def test_a_test_with_a_slow_fixture_is_not_tried_while_another_will_do(repo, strong, status):
    tests = """
        import time, pytest
        from bank.fees import fee

        @pytest.fixture(scope="module")
        def slow(): time.sleep(0.3)

        def test_0_pays(slow): pass
        def test_1_fee(slow): CHECK(fee(7, 3) == 21)
        def test_2_fee(): CHECK(fee(7, 3) == 21)
        """
    report = mutate(project(repo, with_tests(tests), strong=strong), "--max", "1", "--jobs", "1")
    assert set(verdicts(report).values()) == {status}
    assert report["mutants"][0]["killedBy"] == (
        "tests/test_fees.py::test_2_fee" if strong else None
    )
