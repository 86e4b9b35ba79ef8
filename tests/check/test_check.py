"""`hollow check`."""

from gating import PROJECT, trust
from till import BLIND, STRONG, TILL, kinds, suite

CONFIG = {"hollow.toml": 'test-cmd = "python -m pytest"\n'}
TIP = {"tip.py": "def tip(total):\n    return total + 1\n"}
TEST_TIP = "import tip\ndef test_tip():\n    assert tip.tip(2) == 3\n"


def start(repo, change, base=None):
    before = CONFIG | {"till.py": TILL, "test_till.py": suite(STRONG)}
    return repo.start(before | (base or {}), change)


def test_docs_alone_are_nothing_to_judge_even_unconfigured(repo):
    repo.start({"till.py": TILL}, {"README.md": "Words.\n"})
    assert repo.report("check")["headline"] == "Passed: nothing to judge."


def test_source_needs_a_test_command(repo):
    repo.start({"till.py": TILL}, TIP)
    assert repo.report("check")["error"]["code"] == "no-test-command"


def test_tests_alone_are_judged_by_the_test_gates(repo):
    start(repo, {"test_till.py": suite(BLIND)})
    report = repo.report("check")
    failing = {each["gate"] for each in report["findings"] if each["level"] == "fail"}
    assert (report["verdict"], failing) == ("fail", {"weakened", "verify"})


def test_a_good_change_passes_with_receipts_and_is_remembered(repo):
    required = 'required-gates = ["mutate", "verify", "weakened"]\n'
    start(repo, TIP | {"test_tip.py": TEST_TIP}, {"hollow.toml": CONFIG["hollow.toml"] + required})
    trust(repo)
    report = repo.report("check")
    assert kinds(report) == ["test_tip: detects"]
    assert (report["verdict"], report["summary"]["score"]) == ("pass", 100)
    assert "verify: baseline" not in report["timings"]  # it needed no lab of its own
    assert repo.report("verify-done")["verdict"] == "pass"
    again = repo.report("check")
    assert (again["cached"], again["headline"]) == (True, report["headline"])


def test_a_hollow_test_fails_a_change_whose_mutants_all_die(repo):
    start(repo, TIP | {"test_tip.py": TEST_TIP, "test_more.py": suite(BLIND)})
    report = repo.report("check")
    assert report["headline"] == "Failed: verify: 1 of 2 tests rejected."
    assert kinds(report, "fail") == ["test_blind: detects-nothing"]


def test_an_assert_in_unchanged_source_credits_no_test(repo):
    guard = {"guard.py": "import tip\ndef run():\n    assert tip.tip(2) == 3\n"}
    test = "import guard, os\ndef test_run():\n    guard.run()\n    assert os.path.isdir('.')\n"
    report = start(repo, TIP | {"test_tip.py": test}, guard).report("check")
    assert kinds(report, "fail") == ["test_run: detects-nothing"]


def test_a_project_with_only_checks_is_told_that_its_source_was_not_mutated(repo):
    check = '[[checks]]\nid = "up"\ncommand = "true"\nfailure-marker = "X"\n'
    settings = check + 'no-control = "it only shows that the shell is there"\n'
    repo.start({"hollow.toml": settings}, {"shop.py": "PRICE = 5\n"})
    unjudged = repo.report("check", "--trust-base")["unjudged"]
    assert [(each["file"], each["kind"]) for each in unjudged] == [("shop.py", "no-test-command")]


def test_a_waiver_for_verify_is_not_called_unused(repo):
    smoke = "def test_smoke():  # hollow: allow it used to crash\n    till.price(1)\n"
    report = start(repo, {"test_more.py": suite(smoke)}).report("check")
    assert kinds(report) == ["test_smoke: no-assertion"]
    assert report["verdict"] == "pass"


def test_declared_faults_are_tried(repo):
    repo.start(PROJECT, {"README.md": "Words.\n"})
    assert repo.report("check")["error"]["code"] == "untrusted"
    report = repo.report("check", "--trust-base")
    assert report["headline"].startswith("Passed: faultcheck: 1 fault detected")


def test_a_spent_budget_never_passes(repo):
    endless = "import threading\ndef test_waits():\n    threading.Event().wait()\n"
    start(repo, TIP | {"test_tip.py": TEST_TIP}, {"test_slow.py": endless})
    report = repo.report("check", "--time-budget", "0.5")
    assert report["error"]["code"] == "out-of-time"
    assert "partial" in report["headline"]
    assert repo.report("check", "--time-budget", "0")["error"]["code"] == "usage"


def test_a_failure_stands_though_the_budget_is_spent(repo):
    start(repo, TIP | {"test_till.py": None})
    report = repo.report("check", "--time-budget", "0.001")
    assert (report["verdict"], kinds(report)) == ("fail", ["test_price: test-deleted"])
    assert any("time budget ran out" in note for note in report["notes"])
