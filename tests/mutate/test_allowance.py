import pytest

from hollow.gates.mutate.allowance import Allowance


def test_witnesses_may_add_15_percent_to_the_run_without_them():
    allowance = Allowance(2, tiny_suite=False)
    assert allowance.left_s(20) == pytest.approx(6)
    allowance.spent_s = 6
    assert allowance.left_s(23) == pytest.approx(0)


@pytest.mark.parametrize(("tiny_suite", "seconds"), [(True, 3), (False, 1)])
def test_a_short_run_gets_a_moment_whatever_it_took(tiny_suite, seconds):
    assert Allowance(2, tiny_suite=tiny_suite).left_s(1) == seconds
