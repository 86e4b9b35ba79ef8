"""A small project for end-to-end tests, and ways to check a report against the truth."""

import os
import subprocess
from textwrap import dedent

import pytest

TWINS = pytest.mark.parametrize(("strong", "status"), [(True, "killed"), (False, "survived")])
CONFIG = {"pytest.ini": "[pytest]\npythonpath = .\n", "bank/__init__.py": ""}
FEES = """
    def fee(amount, rate):
        return amount * rate
    """
TEST_FEE = """
    from bank.fees import fee


    def test_fee():
        CHECK(fee(7, 3) == 21)
    """
# Enough tests that hollow chooses among them, where it would run a tiny suite whole.
PADDING = {
    "tests/test_zz_padding.py": """
        import pytest


        @pytest.mark.parametrize("n", range(70))
        def test_padding(n):
            assert n >= 0
        """
}


def project(repo, change=None, base=None, *, strong=True):
    """CHECK(...) asserts in the strong version, and only evaluates in its hollow twin."""
    files = {"bank/fees.py": FEES, "tests/test_fees.py": TEST_FEE} | (change or {})
    word = "assert " if strong else "bool"
    files = {
        name: dedent(text).replace("CHECK", word) if isinstance(text, str) else text
        for name, text in files.items()
        if text is not None
    }
    return repo.start(CONFIG | (base or {}), files)


def with_tests(body, **more):
    return {"tests/test_fees.py": body, **PADDING, **more}


def mutate(repo, *words, command="pytest", **options):
    return repo.report("mutate", "--test-cmd", command, "--base", "main", *words, **options)


def with_status(report, status):
    return [mutant for mutant in report["mutants"] if mutant["status"] == status]


def verdicts(report):
    return {mutant["id"]: mutant["status"] for mutant in report["mutants"]}


def true_status(repo, mutant, command="pytest"):
    """Apply the patch to the repository itself, and ask the command."""
    repo.git("apply", "-", input=mutant["patch"].encode("utf-8", "surrogateescape"))
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, shell=True, cwd=repo.root, env=env, capture_output=True)
    repo.git("checkout", "-q", ".")
    repo.git("clean", "-fdq")
    return "killed" if done.returncode else "survived"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
