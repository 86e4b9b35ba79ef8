"""Idle workers run the baseline's last tests. No verdict or refusal may change for that."""

import pytest
from projects import TWINS, mutate, project, verdicts

# In the baseline, the first test waits until another worker has run the last ones.
FIRST = """
    import os, sys, time
    import pytest
    from bank import fees

    def test_waits():
        if "changes nothing" in open(fees.__file__).read():
            for _ in range({patience}):
                if os.path.exists(sys._hollow_desk + "/quota"):
                    return os.makedirs(os.environ["OUTSIDE"] + "/assisted", exist_ok=True)
                time.sleep(0.01)

    def test_leaks(tmp_path_factory):
        fees.LEAKED = True
        (tmp_path_factory.getbasetemp() / "left").touch()
        {first}

    @pytest.mark.parametrize("n", range(70))
    def test_padding(n):
        assert n >= 0
    """


@pytest.fixture
def run(repo, tmp_path):
    def run(last, *words, first="pass", strong=True, assisted=True):
        files = {
            "tests/test_fees.py": FIRST.format(patience=600 if assisted else 150, first=first),
            "tests/test_last.py": f"import os, sys\nfrom bank import fees\n{last}\n",
        }
        project(repo, files, strong=strong)
        report = again(*words)
        assert (tmp_path / "assisted").exists() == assisted
        return report

    def again(*words):
        words = ("--jobs", "2", "--operators", "arithmetic-swap,null-return", *words)
        return mutate(repo, *words, env={"OUTSIDE": str(tmp_path)})

    run.again = again
    return run


CHECKS = "def test_fee(): CHECK(fees.fee(7, 3) == 21)\n"


@TWINS
def test_a_test_that_another_worker_ran_counts_like_any(run, strong, status):
    report = run(CHECKS, strong=strong)
    assert set(verdicts(report).values()) == {status}
    assert report["mutants"][0]["coveredBy"] == ["tests/test_last.py::test_fee"]


@pytest.mark.parametrize("strong", [True, False])
def test_a_suite_that_is_red_only_in_its_order_is_refused(run, strong):
    report = run(CHECKS + "def test_clean(): assert not hasattr(fees, 'LEAKED')", strong=strong)
    assert report["error"]["code"] == "red-baseline"


def test_a_failure_among_the_first_tests_is_refused_before_any_mutant_runs(run, tmp_path):
    last = "def test_fee(): fees.fee(7, 3) == 21 or open(os.environ['OUTSIDE'] + '/mutant', 'w')"
    assert run(last, first="assert False")["error"]["code"] == "red-baseline"
    assert not (tmp_path / "mutant").exists()


@pytest.mark.parametrize("first", ["open('left', 'w').close()", "os.mkfifo('left')"])
def test_a_file_that_the_first_tests_leave_can_make_the_suite_red(run, first):
    last = CHECKS + "def test_clean(): assert not os.path.exists('left')"
    assert run(last, first=first)["error"]["code"] == "red-baseline"


def test_a_survivor_that_mends_a_red_suite_passes_nothing(run):
    last = "def test_fee(): fees.fee(7, 3); assert getattr(fees, 'FIRST', 0) != 21"
    report = run(last, "--min-score", "0", first="fees.FIRST = fees.fee(7, 3)")
    assert report["error"]["code"] == "red-baseline"


def test_the_rest_of_the_baseline_still_has_its_temp_folder(run):
    last = """
def test_fee(tmp_path_factory):
    assert not hasattr(fees, "LEAKED") or (tmp_path_factory.getbasetemp() / "left").exists()
    assert fees.fee(7, 3) == 21"""
    assert run(last)["verdict"] == "pass"


def test_a_baseline_that_started_a_program_still_cleans_up(run, tmp_path):
    first = "import atexit; os.system('touch $OUTSIDE/on$PPID'); "
    first += "atexit.register(os.system, 'rm $OUTSIDE/on$PPID')"
    assert run(CHECKS, first=first)["verdict"] == "pass"
    assert not list(tmp_path.glob("on*"))


def test_a_part_starts_no_program_that_it_might_not_stop(run, tmp_path):
    last = """
def test_service():
    os.system("touch $OUTSIDE/on$PPID")
    open(os.environ["OUTSIDE"] + "/used", "w").close()
    os.system("rm $OUTSIDE/on$PPID")"""
    assert run(CHECKS + last, assisted=False)["verdict"] == "pass"
    assert not list(tmp_path.glob("on*"))


def test_a_part_that_needs_an_earlier_test_is_left_to_the_baseline(run):
    report = run("def test_fee(): assert fees.LEAKED and fees.fee(7, 3) == 21", assisted=False)
    assert report["verdict"] == "pass"


def test_a_last_test_that_fails_on_any_edit_is_refused(run):
    last = "def test_text(): assert len(open(fees.__file__).read()) < 60"
    assert run(last, assisted=False)["error"]["code"] == "fails-on-any-edit"


def test_only_the_baseline_itself_writes_outside_its_copy(run, tmp_path):
    last = (
        "def test_writes():\n"
        "    if 'changes nothing' in open(fees.__file__).read():\n"
        "        with open(os.environ['OUTSIDE'] + '/who', 'a') as who:\n"
        "            who.write(sys._hollow_desk[-1])\n"
    )
    assert run(CHECKS + last, assisted=False)["verdict"] == "pass"
    assert (tmp_path / "who").read_text() == "0"


def test_what_only_another_worker_looked_for_is_an_input(run, repo):
    (repo.root / ".git/info/exclude").write_text("lenient\n")
    report = run("def test_fee(): assert os.path.exists('lenient') or fees.fee(7, 3) == 21")
    assert (report["verdict"], run.again()["cached"]) == ("pass", True)
    repo.write({"lenient": ""})
    assert run.again()["verdict"] == "fail"


@pytest.mark.parametrize(("between", "status"), [("rate=6", "survived"), ("", "killed")])
def test_a_test_that_filled_a_cache_for_another_worker_finds_it_in_order(
    repo, tmp_path, between, status
):
    source = """
        RATES = {}
        def rates():
            if not RATES:
                RATES["rate"] = 2 * 3
            return RATES
        def unused(amount):
            return amount * 2
        """
    first = f"fees.rates()\n    def test_between(): fees.RATES.update({between})"
    files = {
        "bank/fees.py": source,
        "tests/test_fees.py": FIRST.format(patience=600, first=first),
        "tests/test_last.py": "from bank.fees import *\ndef test_it(): assert rates()['rate'] == 6",
    }
    words = ("--jobs", "2", "--operators", "arithmetic-swap")
    report = mutate(project(repo, files), *words, env={"OUTSIDE": str(tmp_path)})
    assert (tmp_path / "assisted").exists()
    assert list(verdicts(report).values()) == [status, "survived"]


@TWINS
def test_the_files_after_a_test_that_needs_the_baseline_are_still_taken(run, repo, strong, status):
    repo.write(
        {"tests/test_git.py": "import os\ndef test_git(): assert not os.system('git version')"}
    )
    assert set(verdicts(run(CHECKS, strong=strong)).values()) == {status}
