"""Odd repositories and unlucky timing end in the right answer or a clear error."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from projects import CONFIG, FEES, TEST_FEE, contents, mutate, project, verdicts

both_arms = pytest.mark.parametrize(("strong", "verdict"), [(True, "pass"), (False, "fail")])

UNTIDY_TESTS = {
    "deletes its working folder": """
        import os, shutil
        from bank.fees import fee

        def test_fee():
            rate = int(open("rate.txt").read())
            shutil.rmtree(os.getcwd())
            os.mkdir(os.path.dirname(os.path.dirname(__file__)))
            CHECK(fee(7, rate) == 21)
        """,
    "rewrites its snapshot": """
        from pathlib import Path
        from bank.fees import fee

        def test_fee():
            expected = Path("snapshot.txt").read_text()
            Path("snapshot.txt").write_text(str(fee(7, 3)))
            assert expected == "21"
            CHECK(str(fee(7, 3)) == expected)
        """,
}


@both_arms
@pytest.mark.parametrize("test", UNTIDY_TESTS)
def test_an_untidy_test_changes_no_later_verdict(repo, test, strong, verdict):
    files = {"tests/test_fees.py": UNTIDY_TESTS[test], "rate.txt": "3", "snapshot.txt": "21"}
    before = contents(project(repo, files, strong=strong).root)
    report = mutate(repo, "--jobs", "1")
    assert report["verdict"] == verdict
    assert len(set(verdicts(report).values())) == 1
    assert contents(repo.root) == before


@both_arms
def test_two_runs_at_once_agree(repo, strong, verdict):
    project(repo, strong=strong)
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: mutate(repo, "--no-cache"), range(2))
    assert (first["verdict"], verdicts(first)) == (verdict, verdicts(second))
    assert not first["notes"] + second["notes"]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_an_edit_during_a_run_is_never_taken_for_the_judged_content(repo, jobs):
    project(repo, {"hollow.toml": 'test-cmd = "pytest"\n'}, strong=False)
    # A shell that no probe is in makes the user's test strong, as an editor would.
    edit = "sed -i.old s/bool/assert/ $(echo $PLACE | tr : /)/tests/test_fees.py"
    place = {"PLACE": str(repo.root).replace("/", ":")}
    tree = repo.git("rev-parse", "HEAD^{tree}")
    report = mutate(repo, "--jobs", jobs, command=f"{edit} && pytest", env=place)
    assert "assert" in (repo.root / "tests/test_fees.py").read_text()
    assert report["summary"]["killed"] == 0
    if report["error"]:
        assert report["error"]["code"] == "edited"
    else:
        assert (report["verdict"], report["tree"]) == ("fail", tree)


@both_arms
def test_a_home_that_cannot_be_written(repo, monkeypatch, strong, verdict):
    for kind in ("CACHE", "STATE"):
        monkeypatch.delenv(f"XDG_{kind}_HOME")
    words = ("check", "--test-cmd", "pytest", "--max", "1")
    report = project(repo, strong=strong).report(*words, env={"HOME": os.devnull})
    assert report["verdict"] == verdict
    assert sum("No receipt was written" in note for note in report["notes"]) == 1


@pytest.mark.parametrize(("strong", "code"), [(True, 0), (False, 2)])
def test_a_closed_pipe_leaves_the_exit_code(repo, strong, code):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "hollow", "mutate", "--test-cmd", "pytest", "--max", "1"]
    root = project(repo, strong=strong).root
    assert subprocess.run(words, cwd=root, stdout=writer, stderr=writer).returncode == code
    os.close(writer)


def test_a_repository_with_one_commit_has_only_targets(repo):
    test = TEST_FEE.replace("CHECK", "assert ")
    repo.commit(CONFIG | {"bank/fees.py": FEES, "tests/test_fees.py": test})
    assert mutate(repo)["error"]["code"] == "nothing-to-mutate"
    assert mutate(repo, "--target", "bank/fees.py")["verdict"] == "pass"


@both_arms
def test_the_tests_may_need_a_submodule(repo, tmp_path, strong, verdict):
    library = type(repo)(tmp_path / "library")
    library.commit({"__init__.py": "RATE = 3\n"})
    test = "\n    from rates import RATE" + TEST_FEE.replace("7, 3", "7, RATE")
    project(repo, {"tests/test_fees.py": test}, strong=strong)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "rates")
    repo.commit({})
    report = mutate(repo, "--max", "1")
    assert report["verdict"] == verdict
    assert [item["file"] for item in report["unjudged"] if item["kind"] == "submodule"] == ["rates"]


def test_a_sparse_checkout_is_judged_unless_it_lacks_changed_source(repo):
    project(repo, base={"far/old.py": "X = 1\n"}).git("sparse-checkout", "set", "bank", "tests")
    assert mutate(repo, "--max", "1")["verdict"] == "pass"
    repo.git("sparse-checkout", "set", "tests")
    assert mutate(repo)["error"]["code"] == "missing-file"


def test_an_lfs_pointer_is_refused_only_in_place_of_source(repo):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    assert mutate(project(repo, {"model.bin": pointer}), "--max", "1")["verdict"] == "pass"
    repo.commit({"bank/table.py": pointer})
    assert mutate(repo)["error"]["code"] == "lfs"


@pytest.mark.parametrize(
    "moment",
    [
        "class Finalised:\n def __del__(self): stop()\nFinalised()",
        "class Field:\n def __set_name__(*_): stop()\nclass Made: field = Field()",
    ],
    ids=["in a finaliser", "while a class is made"],
)
def test_a_signal_is_heard_wherever_it_arrives(repo, moment):
    script = f"""
import signal, time
from hollow.cli.main import main
from hollow.gates.weakened import gate
def stop(): signal.raise_signal(signal.SIGTERM)
def weakened(*_, **__): exec({moment!r}, globals()); time.sleep(20)
gate.weakened = weakened
main()
"""
    words = [sys.executable, "-c", script, "weakened"]
    done = subprocess.run(words, cwd=repo.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr.partition("\n")[0]) == (1, "error: Interrupted.")


def test_ctrl_c_while_hollow_is_still_loading_prints_no_traceback():
    script = """
import runpy, signal, sys
def stop(event, details):
    if event == "import" and details[0] == "typer":
        signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(stop)
runpy.run_module("hollow", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, "")


def test_a_link_to_a_file_that_is_not_there_yet_is_not_written_through(repo, tmp_path):
    writes = "assert not os.path.exists('log'); open('log', 'w').close()"
    test = f"{TEST_FEE}\n    import os\n    def test_writes(): {writes}\n"
    (project(repo, {"tests/test_fees.py": test}).root / "log").symlink_to(tmp_path / "log")
    repo.commit({})
    assert mutate(repo)["verdict"] == "pass"
    assert not (tmp_path / "log").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("weakened --json", "Cannot write the report to stdout"),
        ("--no-such-option --json", "Cannot write the report to stdout"),
        ("--help", "A disk is full"),
    ],
)
def test_stdout_on_a_full_disk_is_a_plain_error(repo, words, cause):
    with open("/dev/full", "w") as full:
        streams = {"stdout": full, "stderr": subprocess.PIPE, "text": True}
        done = subprocess.run(
            [sys.executable, "-m", "hollow", *words.split()], cwd=repo.root, **streams
        )
    assert done.returncode == 1
    assert done.stderr.startswith(f"error: {cause}")
