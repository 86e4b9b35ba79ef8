"""A slow session fixture is set up once for many trials, where no verdict can change for that."""

import pytest
from projects import TWINS, mutate, project, with_tests

SOURCE = """
    def doubler():
        def double(a):
            return a * 2
        return double
    def size():
        return 2 * 3
    def fee(a):
        return a * 3
    def tip(a):
        return a * 5
    """
TESTS = """
    import os, threading, time, pytest
    from bank import fees

    @pytest.fixture(scope="session")
    def slow(tmp_path_factory):
        os.mkfifo(f"{outside}/{{os.getpid()}}")  # a mark that does not count as reaching outward
        time.sleep(0.3)
        held = {holds}
        yield fees.doubler(), fees.size(), held

    def test_first(slow): pass
    def test_double(slow): {uses}; CHECK(slow[0](7) == 14)
    def test_size(slow): {uses}; CHECK(slow[1] == 6)
    def test_fee(slow): {uses}; CHECK(fees.fee(7) == 21)
    def test_tip(request): slow = request.getfixturevalue("slow"); {uses}; CHECK(fees.tip(7) == 35)
    """
HOLDINGS = {
    "memory": ("[]", "slow[2].append(1)"),
    "a temp file": ("tmp_path_factory.mktemp('x')", "os.listdir(slow[2])"),
    "a file in the copy": ("os.mkdir('made')", "os.listdir('made')"),
    "a thread": (
        "threading.Timer(99, int); held.daemon = True; held.start()",
        "1 / slow[2].is_alive()",
    ),
}


def run(repo, tmp_path, holding, *words, strong=True):
    (outside := tmp_path / "marks").mkdir()
    holds, uses = HOLDINGS[holding]
    tests = TESTS.format(outside=outside, holds=holds, uses=uses)
    project(repo, with_tests(tests, **{"bank/fees.py": SOURCE}), strong=strong)
    report = mutate(repo, "-j1", *words)
    return report["mutants"], len(list(outside.iterdir()))


@TWINS
@pytest.mark.parametrize("holding", HOLDINGS)
def test_verdicts_are_true_whatever_the_fixture_holds(repo, tmp_path, holding, strong, status):
    mutants, _ = run(repo, tmp_path, holding, "--operators", "arithmetic-swap", strong=strong)
    assert [mutant["status"] for mutant in mutants] == [status] * 4


def test_only_the_mutants_that_it_runs_pay_for_it_again(repo, tmp_path):
    mutants, set_ups = run(
        repo, tmp_path, "memory", "--operators", "arithmetic-swap,off-by-one", "--max", "0"
    )
    in_fixture = [mutant for mutant in mutants if mutant["function"] == "size"]
    assert {mutant["status"] for mutant in mutants} == {"killed"}
    assert len(mutants) - len(in_fixture) == 6
    # The baseline, the priming and the repeats in order have one each.
    assert set_ups < len(mutants) + 3


def test_a_fixture_that_a_classs_fixture_asks_for_by_name_is_primed(repo, tmp_path):
    source = "".join(f"def fee{n}(a):\n    return a * {n + 3}\n" for n in range(6))
    checks = "".join(f"    def test_{n}(self): assert fee{n}(2) == {2 * n + 6}\n" for n in range(6))
    tests = (
        "import os, time, pytest\nfrom bank.fees import *\n"
        "@pytest.fixture(scope='session')\n"
        f"def slow(): os.mkfifo(f'{tmp_path}/mark{{os.getpid()}}'); time.sleep(0.1)\n"
        "@pytest.fixture(scope='class', autouse=True)\n"
        "def asks(request): request.getfixturevalue('slow')\n"
        f"class TestFees:\n    def test_first(self): pass\n{checks}"
    )
    project(repo, with_tests(tests, **{"bank/fees.py": source}))
    report = mutate(repo, "-j1", "--operators", "arithmetic-swap")

    assert [mutant["status"] for mutant in report["mutants"]] == ["killed"] * 6
    assert len(list(tmp_path.glob("mark*"))) == 3  # the baseline, the priming, and the repeat
