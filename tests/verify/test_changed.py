"""`hollow verify` with no TEST: the tests of the change, and what they do on the base."""

import pytest
from till import BLIND, STRONG, TILL, kinds, suite, with_tests

FIXED = {"till.py": TILL.replace("count * 5", "count * 6")}


def test_only_new_and_changed_tests_are_judged(repo):
    skipped = "@pytest.mark.skip\ndef test_later():\n    pass\n"
    with_tests(repo, BLIND, STRONG, skipped, base={"tests/test_till.py": suite(BLIND)})
    report = repo.report("verify")
    assert kinds(report) == ["test_price: detects", "test_price: passes-on-base"]
    assert [item["reason"] for item in report["unjudged"]] == ["a test that is skipped"]
    assert report["verdict"] == "pass"


def test_no_changed_test_is_no_pass(repo):
    repo.start({"till.py": TILL}, FIXED)
    assert repo.report("verify")["error"]["code"] == "nothing-to-verify"
    assert repo.report("verify", "--allow-empty")["verdict"] == "pass"


@pytest.mark.parametrize("named", [[], ["tests/test_till.py"]])
@pytest.mark.parametrize(
    "conftest",
    ["raise RuntimeError('no settings')", "def pytest_pycollect_makeitem(): return []"],
    ids=["red", "finds-none"],
)
def test_an_error_says_when_pytest_was_only_assumed(repo, conftest, named):
    with_tests(repo, STRONG, change={"conftest.py": conftest})
    assert "assumed pytest" in repo.hollow("verify", *named).stderr
    chosen = repo.hollow("verify", *named, "--test-cmd", "python -m pytest {test}")
    assert (chosen.returncode, "assumed" in chosen.stderr) == (1, False)


def test_a_regression_test_must_fail_without_the_fix(repo):
    with_tests(repo, "def test_free():\n    assert till.price(0) == 0\n", change=FIXED)
    assert kinds(repo.report("verify", "--regression"), "fail") == [": no-regression"]
    repo.commit({"tests/test_fix.py": suite("def test_fix():\n    assert till.price(1) == 6\n")})
    report = repo.report("verify", "--regression")
    assert report["headline"] == "Passed: 2 of 2 tests can fail; 1 failing on the base's source."


def test_a_unittest_file_that_the_base_cannot_import_fails_there(repo):
    test = "import unittest\nfrom till import tip\nclass Tip(unittest.TestCase):\n"
    test += "    def test_tip(self): self.assertEqual(tip(3), 6)\n"
    change = {"till.py": "def tip(n):\n    return n * 2\n", "test_tip.py": test}
    repo.start({"till.py": TILL}, change)
    report = repo.report("verify", "--regression", "--test-cmd", "python -m unittest")
    assert report["headline"].endswith("1 failing on the base's source.")


def test_the_base_may_lack_the_module_or_the_function(repo):
    change = {
        "till.py": TILL + "\n    def tip():\n        return 1\n",
        "extras/__init__.py": "def bag():\n    return 2\n",
        "tests/test_a.py": "from extras import bag\ndef test_bag():\n    assert bag() == 2\n",
    }
    with_tests(repo, "def test_tip():\n    assert till.tip() == 1\n", STRONG, change=change)
    report = repo.report("verify", "--test-cmd", "python -m pytest -x")
    assert [kind for kind in kinds(report) if "base" in kind] == [
        "test_bag: fails-on-base",
        "test_price: passes-on-base",
        "test_tip: fails-on-base",
    ]


def test_a_new_test_may_need_an_old_one_to_run_first(repo):
    first = "SEEN = []\ndef test_first():\n    SEEN.append(2)\n"
    strong = "def test_strong():\n    assert till.price(SEEN[0]) == 10\n"
    # Alone it fails its own assertion, with a mutant or without.
    blind = "def test_blind():\n    till.price(2)\n    assert len(SEEN) == 1\n"
    with_tests(repo, first, strong, blind, base={"tests/test_till.py": suite(first)})
    found = [kind for kind in kinds(repo.report("verify")) if "base" not in kind]
    assert found == ["test_blind: detects-nothing", "test_strong: detects"]


def test_a_waiver_needs_a_reason_and_stays_listed(repo):
    smoke = "def test_{}():  # hollow: allow {}\n    till.price(2)\n"
    with_tests(repo, smoke.format("a", "it used to crash"), "\n", smoke.format("b", ""))
    report = repo.report("verify")
    assert kinds(report, "waived") == ["test_a: no-assertion"]
    assert kinds(report, "fail") == ["test_b: no-assertion"]


def test_a_file_as_windows_saves_it(repo):
    def saved(text):
        return b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode()

    base = {"till.py": saved("def price(count):\n    return count * 5")}
    repo.start(base, {"tests/test_café.py": saved(suite(STRONG, BLIND))})
    report = repo.report("verify", "tests\\test_café.py")
    assert kinds(report) == ["test_blind: detects-nothing", "test_price: detects"]


def test_failing_on_the_base_is_evidence_where_no_mutant_imitates_the_change(repo):
    kept = "import io\nclass Kept(io.StringIO):\n    pass\n"
    fixed = {"till.py": kept + "    def close(self): ...\n"}
    test = """
        def test_open():
            kept = till.Kept()
            kept.close()
            assert not getattr(kept, "closed", False)
        """
    with_tests(repo, test, base={"till.py": kept}, change=fixed)
    assert kinds(repo.report("verify")) == ["test_open: detects", "test_open: fails-on-base"]
    assert repo.report("verify", "tests", "--base", "HEAD")["verdict"] == "fail"


def test_only_regression_waits_for_a_test_that_is_slow_on_the_base(repo):
    slow = "import time\ndef price(count):\n    time.sleep(600)\n    return count * 5\n"
    fixed = {"till.py": "def price(count):\n    return count * 5\n"}
    with_tests(repo, STRONG, base={"till.py": slow}, change=fixed)
    assert kinds(repo.report("verify")) == ["test_price: detects", "test_price: unknown-on-base"]
    waited = repo.report("verify", "--regression", "--timeout-ms", "1000")
    assert kinds(waited) == ["test_price: detects", "test_price: fails-on-base"]


def test_a_slow_mutant_is_waited_for_when_no_other_is_detected(repo):
    source = "import time\ndef pause(slow):\n    time.sleep(slow * 0.7)\n    return slow\n"
    source += "def price():\n    return pause(False)\n"
    test = "def test_price():\n    assert till.price() is not True\n"
    with_tests(repo, test, base={"till.py": source})
    report = repo.report("verify")
    assert kinds(report)[0] == "test_price: detects"
    assert [mutant["mutated"] for mutant in report["mutants"]] == ["True"]
