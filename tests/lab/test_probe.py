"""What the probe does for speed inside the tests' process, no test can tell."""

import pytest
from projects import TWINS, mutate, project, verdicts, with_tests

from hollow.probe.tally import Tally

SEES_THE_SAME = {
    "what was captured": """
        def test_prints(request):
            print("said")
            request.session.printer = request.node

        def test_reads(request):
            if printer := getattr(request.session, "printer", None):
                assert printer._report_sections == [("call", "stdout", "said\\n")]
        """,
    "where a test is": """
        import functools, inspect

        def wrapped(test):
            return functools.wraps(test)(lambda request: test(request))

        def check(request):
            line = inspect.getsourcelines(request.function)[1] - 1
            assert request.node.location[:2] == ("tests/test_fees.py", line)

        def test_first(request): check(request)
        def test_second(request): check(request)

        @wrapped
        def test_wrapped(request): check(request)

        class TestClass:
            def test_method(self, request): check(request)
        """,
    "a slow pattern's warning and flags": """
        import re, pytest

        def test_pattern():
            with pytest.warns(FutureWarning) as caught:
                loose = re.compile("[[a\\u00a1-\\uffff]" * 3, re.IGNORECASE)
                strict = re.compile("[[a\\u00a1-\\uffff]" * 3)
            assert caught[0].filename == __file__
            assert loose.match("AAA") and not strict.match("AAA")
            re.purge()
        """,
}


@pytest.mark.parametrize("what", SEES_THE_SAME)
def test_tests_see_the_same(repo, what):
    fee = "\n        def test_fee(): from bank.fees import fee; fee(7, 3)\n"
    report = mutate(project(repo, with_tests(SEES_THE_SAME[what] + fee)), "--max", "2")
    assert (set(verdicts(report).values()), report["runner"]) == ({"survived"}, "fast")


@TWINS
def test_a_mutant_of_a_slow_pattern_is_compiled_for_itself(repo, strong, status):
    source = """
        import re
        def fee(text):
            return re.fullmatch("(?i)" + "[a-z\\u00a1-\\uffff]" * 3, text)
        """
    tests = "from bank.fees import fee\ndef test_fee(): CHECK(fee('abc'))"
    project(repo, with_tests(tests, **{"bank/fees.py": source}), strong=strong)
    assert set(verdicts(mutate(repo, "--operators", "off-by-one")).values()) == {status}


def test_a_tally_counts_each_site_and_tells_of_one_runaway():
    runaways, firsts = [], []
    tally = Tally(runaways.append)
    tally["a"](), tally["a"]()
    assert (tally.take(), runaways) == ({"a": 2}, [])
    tally.on_first_hit = firsts.append
    tally.start(3)
    for site in "aaab":
        tally[site]()
    assert (tally.take(), runaways, firsts) == ({"a": 3, "b": 1}, [], ["a", "b"])
    for site in "aaaaabbbb":
        tally[site]()
    assert (tally.take(), runaways, tally.take()) == ({"a": 3, "b": 3}, [3], {})
