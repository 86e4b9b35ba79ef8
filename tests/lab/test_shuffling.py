"""Plugins that put the tests in a new order each time."""

import subprocess
import sys

import pytest
from projects import PADDING, TWINS, mutate, project, verdicts, with_tests

pytestmark = pytest.mark.tools

NOTES_ORDER = """
    import os, zlib
    def pytest_sessionfinish(session):
        if len(names := [item.name for item in session.items]) == 1:
            return
        with open(os.environ["OUTSIDE"] + "/orders", "a") as notes:
            is_as_written = names[1:] == [f"test_padding[{n}]" for n in range(70)]
            print(is_as_written, zlib.crc32(str(names).encode()), file=notes)
    """
PLUGINS = ["pytest-randomly", "pytest-random-order"]
SHUFFLERS = ["-p pytest_randomly", "-p random_order.plugin --random-order"]


def orders(repo, tmp_path, options):
    """Of each run of all the tests: whether it is the written order, and a digest of it."""
    notes = tmp_path / "orders"
    notes.unlink(missing_ok=True)
    words = ("--runner", "command", "--no-cache")
    mutate(repo, *words, command=f"pytest {options}", env={"OUTSIDE": str(tmp_path)})
    rows = [tuple(line.split()) for line in notes.read_text().splitlines()]
    assert len(rows) > 1
    return set(rows)


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """Kept out of our own environment, where one would shuffle every pytest that is run."""
    folder = tmp_path_factory.mktemp("plugins") / "site-packages"
    install = ["-m", "pip", "install", "-q", "--no-deps", "--target", folder, *PLUGINS]
    subprocess.run([sys.executable, *install], check=True)
    return folder


@pytest.fixture(autouse=True)
def installed(plugins, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(plugins))


@pytest.fixture
def noting(repo):
    return project(repo, PADDING, {"conftest.py": NOTES_ORDER}, strong=False)


@pytest.mark.parametrize("shuffler", SHUFFLERS)
def test_shuffled_tests_keep_one_order_until_hollow_runs_again(noting, tmp_path, shuffler):
    [first], [second] = (orders(noting, tmp_path, shuffler) for _ in range(2))
    assert first != second


@pytest.mark.parametrize(
    "options",
    ["-p pytest_randomly --randomly-seed=7", f"{SHUFFLERS[1]}-seed=7"],
)
def test_the_users_own_shuffle_is_left_alone(noting, tmp_path, options):
    assert orders(noting, tmp_path, options) == orders(noting, tmp_path, options)


def test_a_shuffler_that_is_switched_off_stays_so(noting, tmp_path):
    [(is_as_written, _)] = orders(noting, tmp_path, "-p random_order.plugin")
    assert is_as_written == "True"


@TWINS
@pytest.mark.parametrize("shuffler", SHUFFLERS)
def test_a_shuffled_suite_is_judged_by_forks(repo, shuffler, strong, status):
    report = mutate(project(repo, PADDING, strong=strong), command=f"pytest {shuffler}")
    assert (report["runner"], set(verdicts(report).values())) == ("fast", {status})


@pytest.mark.parametrize("shuffler", SHUFFLERS)
def test_each_new_process_draws_its_own_test_data(repo, tmp_path, shuffler):
    tests = f"""
        import random
        from bank.fees import fee
        def test_fee():
            with open("{tmp_path}/draws", "a") as draws:
                print(random.random(), fee(7, 3) * 0, file=draws)
        """
    project(repo, with_tests(tests))
    mutate(repo, "--runner", "command", "--max", "1", command=f"pytest {shuffler}")
    draws = [line.split()[0] for line in (tmp_path / "draws").read_text().splitlines()]
    assert len(set(draws)) == len(draws) > 1


@pytest.mark.parametrize("shuffler", SHUFFLERS)
def test_each_session_of_a_command_keeps_its_own_order(noting, tmp_path, shuffler):
    found = orders(noting, tmp_path, f"&& pytest {shuffler}")
    assert {is_as_written for is_as_written, _ in found} == {"True", "False"}
