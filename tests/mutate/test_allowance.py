import pytest

from hollow.gates.mutate.allowance import Allowance


def test_witnesses_may_add_15_percent_to_the_run_without_them():
    allowance = Allowance(2, tiny_suite=False)
    assert allowance.left_s(2) == pytest.approx(0.6)
    allowance.spent_s = 0.6
    assert allowance.left_s(2.3) == pytest.approx(0)


def test_a_tiny_suite_gets_a_few_seconds_whatever_its_run_took():
    assert Allowance(2, tiny_suite=True).left_s(1) == 3
