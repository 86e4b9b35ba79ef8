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


@pytest.mark.parametrize(
    ("tiny_suite", "suite_s", "promised"), [(True, 0.3, 5), (True, 20, 0), (False, 0.3, 2)]
)
def test_the_first_witnesses_do_not_depend_on_the_clock(tiny_suite, suite_s, promised):
    allowance = Allowance(2, tiny_suite=tiny_suite)
    allowance.spent_s = 100
    assert sum(allowance.is_promised(suite_s) for _ in range(9)) == promised
