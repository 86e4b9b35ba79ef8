"""The order of a set depends on a seed that each Python process draws for itself."""

import pytest
from projects import mutate, project, with_tests

NOTES_SEEDS = """
    import os, subprocess, sys
    from bank.fees import fee
    SAYS = "print(hash('a'))"
    def test_fee():
        child = subprocess.check_output([sys.executable, "-c", SAYS], text=True).strip()
        with open(os.environ["OUTSIDE"] + "/seeds", "a") as notes:
            print(hash("a"), child, os.environ.get("PYTHONHASHSEED"), file=notes)
        assert fee(7, 3) == 21
    """


def seeds(repo, tmp_path, command):
    project(repo, with_tests(NOTES_SEEDS))
    mutate(repo, "--runner", "command", command=command, env={"OUTSIDE": str(tmp_path)})
    rows = [line.split() for line in (tmp_path / "seeds").read_text().splitlines()]
    assert len(rows) > 1
    return [set(column) for column in zip(*rows, strict=True)]


@pytest.fixture(autouse=True)
def no_seed(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)


def test_all_runs_share_one_but_the_children_of_tests_do_not(repo, tmp_path):
    own, children, variable = seeds(repo, tmp_path, "pytest")
    assert (len(own), len(children) > 1, variable) == (1, True, {"None"})


def test_the_users_own_is_left_alone(repo, tmp_path):
    own, children, variable = seeds(repo, tmp_path, "PYTHONHASHSEED=7 pytest")
    assert (len(own), children, variable) == (1, own, {"7"})


def test_a_command_that_may_run_the_tests_under_several_gets_none(repo, tmp_path):
    own, _, variable = seeds(repo, tmp_path, "pytest && pytest")
    assert (len(own) > 1, variable) == (True, {"None"})
