"""What happens as the project is imported is the same in a short cut as in the command."""

import pytest
from projects import TWINS, mutate, project, true_status, with_tests

LIBRARY = """
    import logging, warnings
    LOG = logging.getLogger("library")
    warnings.warn("old", DeprecationWarning)
    """


def status_of(repo, operator, source, tests, original, *options):
    ini = "\n".join(["[pytest]", "pythonpath = .", *options])
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": tests}, {"pytest.ini": ini})
    mutants = mutate(repo, "--operators", operator, "--max", "0", "-j1")["mutants"]
    [mutant] = [mutant for mutant in mutants if original in mutant["original"]]
    assert (mutant["status"] == "survived") == (true_status(repo, mutant) == "survived")
    return mutant["status"]


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages").mkdir()
    (folder / "library.py").write_text(LIBRARY.replace("\n    ", "\n"))
    monkeypatch.setenv("PYTHONPATH", str(folder))


@pytest.mark.parametrize(("is_first", "status"), [(True, "killed"), (False, "survived")])
def test_logging_is_set_up_for_the_libraries_that_are_there_by_then(repo, is_first, status):
    source = f"""
        import logging.config{", library" * is_first}
        logging.config.dictConfig(dict(version=1, disable_existing_loggers=False))
        """
    tests = "from bank import fees\nimport library\ndef test_log(): assert not library.LOG.disabled"
    assert status_of(repo, "bool-flip", source, tests, "False") == status


@pytest.mark.parametrize(("action", "status"), [("error", "invalid"), ("ignore", "survived")])
def test_a_library_warns_under_the_mutants_filters(repo, action, status):
    source = """
        import warnings
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import library
        """
    tests = "def test_runs(): pass\nfrom bank import fees"
    setting = f"filterwarnings = {action}"
    assert status_of(repo, "remove-statement", source, tests, "simplefilter", setting) == status


@TWINS
def test_a_library_that_the_mutant_does_not_ask_for_is_not_there(repo, strong, status):
    source = "import importlib\nfor name in ['library']:\n    importlib.import_module(name)\n"
    tests = f"import sys, bank.fees\ndef test_in(): assert 'library' in sys.modules or {not strong}"
    assert status_of(repo, "remove-statement", source, tests, "import_module") == status


@pytest.mark.parametrize(("action", "status"), [("error", "killed"), ("ignore", "survived")])
def test_what_a_mutant_leaks_at_import_still_warns(repo, action, status):
    source = """
        import sqlite3
        def check():
            database = sqlite3.connect(":memory:")
            database.close()
        check()
        """
    tests = "from bank import fees\ndef test_runs(): pass"
    setting = f"filterwarnings = {action}"
    assert status_of(repo, "remove-statement", source, tests, "close", setting) == status


@TWINS
def test_nor_is_one_whose_import_the_mutant_turns_off(repo, strong, status):
    source = "FULL = True\nif FULL:\n    import xml.dom.minidom\n"
    tests = "import sys, bank.fees\ndef test_in(): CHECK('xml.dom.minidom' in sys.modules)"
    tests = tests.replace("CHECK", "assert " if strong else "bool")
    assert status_of(repo, "bool-flip", source, tests, "True") == status


@pytest.mark.parametrize(("rows", "status"), [("SEATS", "survived"), ("5", "killed")])
def test_a_tiny_suite_runs_the_tests_that_a_mutant_adds(repo, rows, status):
    tests = f"""
        import pytest
        from bank.fees import SEATS
        BOOKED = []
        @pytest.mark.parametrize("seat", range({rows}))
        def test_books(seat): BOOKED.append(seat)
        def test_is_full(): assert len(BOOKED) == SEATS
        """
    assert status_of(repo, "arithmetic-swap", "SEATS = 7 - 2\n", tests, "-") == status


@pytest.mark.parametrize(("name", "status"), [("SANDBOX", "survived"), ("OTHER", "killed")])
def test_a_tiny_suite_imports_the_files_in_which_no_test_runs(repo, name, status):
    change = {
        "bank/fees.py": "SANDBOX = True\ndef unused():\n    return True\n",
        "tests/test_fees.py": "from bank import fees\ndef test_on(): assert fees.SANDBOX",
    }
    project(repo, change, {"tests/test_none.py": f"from bank import fees\nfees.{name} = True"})
    mutants = mutate(repo, "--operators", "bool-flip", "-j1")["mutants"]
    assert [mutant["status"] for mutant in mutants] == [status, "survived"]


@pytest.mark.parametrize(("owner", "status"), [("os.getpid()", "survived"), ("0", "killed")])
def test_code_that_looks_out_for_a_fork_sees_none(repo, owner, status):
    source = f"""
        import os
        OWNER = [{owner}]
        def owner():
            if OWNER[0] != os.getpid():
                OWNER.insert(0, os.getpid())
            return OWNER[0]
        """
    tests = "import os\nfrom bank.fees import owner\ndef test_own(): assert owner() == os.getpid()"
    project(repo, {"bank/fees.py": source, "tests/test_fees.py": tests})
    mutants = mutate(repo, "--max", "0", "-j1")["mutants"]
    [mutant] = [mutant for mutant in mutants if mutant["mutated"] == "False"]
    assert mutant["status"] == status == true_status(repo, mutant)


@TWINS
@pytest.mark.parametrize("command", ["pytest", "sh -c pytest"])
def test_a_temp_folder_from_start_up_is_there_in_a_warm_fork(
    repo, tmp_path, command, strong, status
):
    (marks := tmp_path / "marks").mkdir()
    tests = f"""
        import os, tempfile
        from bank.fees import fee
        IMPORTER, FOLDER = os.getpid(), tempfile.mkdtemp(dir=tempfile.mkdtemp())
        def test_fee():
            assert os.stat(FOLDER).st_mode & 0o777 == 0o700
            if fee(7, 3) != 21 and os.getpid() != IMPORTER:
                os.mkfifo(f"{marks}/{{os.urandom(4).hex()}}")
            CHECK(fee(7, 3) == 21)
        """
    project(repo, with_tests(tests), strong=strong)
    [mutant] = mutate(repo, "--operators", "arithmetic-swap", "-j1", command=command)["mutants"]
    assert (mutant["status"], any(marks.iterdir())) == (status, True)


@TWINS
def test_a_fork_works_in_the_temp_folder_that_start_up_moved_to(repo, strong, status):
    conftest = "import os, tempfile\ndef pytest_collection_finish(): os.chdir(tempfile.mkdtemp())\n"
    source = "def save():\n    keep = False\n    if keep:\n        open('kept', 'w').close()\n"
    tests = """
        import os
        from bank.fees import save
        def test_save(): save(); CHECK(not os.path.exists("kept"))
        """
    change = with_tests(tests, **{"bank/fees.py": source})
    project(repo, change, {"conftest.py": conftest}, strong=strong)
    mutants = mutate(repo, "--operators", "bool-flip", "-j1")["mutants"]
    assert [mutant["status"] for mutant in mutants] == [status]
