"""A kill that is repeated in the middle of a run must not disturb that run, or be disturbed."""

import pytest
from projects import TWINS, mutate, project, true_status, with_tests

OUTPUT_FOLDER = """
    import pytest
    from bank.fees import export
    @pytest.fixture(scope="module")
    def out(tmp_path_factory): return tmp_path_factory.mktemp("out")
    def test_empty(out): assert not list(out.iterdir())
    def test_export(out): assert export(out / "report", 7) == 21
    def test_there(out): CHECK((out / "report").exists())
    """
NOTES_FLAGS = """
    from bank.state import note
    def enable_defaults():
        note("{flag}")
    def enable(name):
        note(name)
    """
FLAG_STATE = {"bank/state.py": "FLAGS = set()\nnote = FLAGS.add\n"}


def statuses(repo, source, tests, operators, more=None, **options):
    project(repo, with_tests(tests, **{"bank/fees.py": source}), more, **options)
    mutants = mutate(repo, "--operators", operators, "-j1")["mutants"]
    found = [mutant["status"] for mutant in mutants]
    assert found == [true_status(repo, mutant) for mutant in mutants]
    return found


@TWINS
@pytest.mark.parametrize(
    "write", ["path.write_text('x')", "subprocess.run(['touch', path])", "path.symlink_to('.')"]
)
def test_a_file_that_it_makes_hides_no_mutant(repo, write, strong, status):
    source = f"import subprocess\ndef export(path, amount):\n    {write}\n    return amount * 3\n"
    operators = "remove-statement,arithmetic-swap"
    assert statuses(repo, source, OUTPUT_FOLDER, operators, strong=strong) == [status, "killed"]


@pytest.mark.parametrize(("flag", "status"), [("rotated", "survived"), ("other", "killed")])
def test_a_tests_mocks_do_not_see_its_files_being_kept(repo, flag, status):
    source = "from bank.files import *\ndef rotate():\n    FLAGS.add('rotated')\n"
    files = """
        from pathlib import Path
        FLAGS = set()
        def renew(path): Path(path).unlink(missing_ok=True); open(path, "w")
        """
    tests = f"""
        from unittest import mock
        from bank import fees
        def test_early(): fees.FLAGS.add("{flag}")
        def test_rotate():
            with mock.patch("builtins.open", mock.mock_open()) as opened:
                fees.renew("app.log")
            fees.rotate()
            assert opened.call_count == 1 and "rotated" in fees.FLAGS
        """
    more = {"bank/files.py": files, "app.log": "old"}
    operators = "remove-statement,string-change"
    assert statuses(repo, source, tests, operators, more) == [status, status]


@pytest.mark.parametrize(("flag", "status"), [("audit", "survived"), ("other", "killed")])
def test_a_survivor_does_not_expose_a_mutant_that_it_would_hide(repo, flag, status):
    source = f"""
        FLAGS = set()
        def enable_defaults():
            FLAGS.add("{flag}")
        def enable(name):
            FLAGS.add(name)
        """
    tests = """
        from bank import fees
        def test_defaults(): fees.enable_defaults()
        def test_enable(): fees.enable("audit"); assert "audit" in fees.FLAGS
        """
    assert statuses(repo, source, tests, "remove-statement") == ["survived", status]


@pytest.mark.parametrize(("flag", "status"), [("audit", "survived"), ("other", "killed")])
def test_no_pass_rests_on_a_kill_that_was_repeated_beside_another_mutant(repo, flag, status):
    source = NOTES_FLAGS.format(flag=flag)
    tests = """
        from bank import fees, state
        SEEN = []
        def test_defaults(): fees.enable_defaults(); SEEN.extend(state.FLAGS)
        def test_enable(): fees.enable("audit"); assert "audit" in state.FLAGS
        def test_seen(): assert SEEN
        """
    assert statuses(repo, source, tests, "remove-statement", FLAG_STATE) == ["killed", status]


@pytest.mark.parametrize(("flag", "verdict"), [("audit", "fail"), ("other", "pass")])
def test_nor_does_a_pass_by_score(repo, flag, verdict):
    source = NOTES_FLAGS.format(flag=flag)
    tests = """
        from bank import fees, state
        def test_defaults(): fees.enable_defaults()
        def test_enable(): fees.enable("audit"); assert "audit" in state.FLAGS
        """
    project(repo, with_tests(tests, **{"bank/fees.py": source}), FLAG_STATE)
    report = mutate(repo, "--operators", "remove-statement", "-j1", "--min-score", "50")
    assert report["verdict"] == verdict


@pytest.mark.parametrize(("flag", "status"), [("ready", "survived"), ("other", "killed")])
def test_a_test_that_fails_in_any_fork_confirms_no_kill(repo, flag, status):
    source = "from bank.state import note\ndef start():\n    note('ready')\n"
    tests = f"""
        import functools, os
        from bank import fees, state
        owner = functools.cache(os.getpid)
        def test_early():
            state.note("{flag}")
            assert owner()
        def test_start():
            fees.start()
            assert owner() == os.getpid() and "ready" in state.FLAGS
        """
    assert statuses(repo, source, tests, "remove-statement", FLAG_STATE) == [status]
