"""The tests run the copy, and nothing of the user's is written."""

import os
import signal
import subprocess
import sys
import time
import venv
from pathlib import Path

import psutil
import pytest
from projects import FEES, TEST_FEE, contents, mutate, project, with_status

SRC_LAYOUT = {"bank/fees.py": None, "src/bank/__init__.py": "", "src/bank/fees.py": FEES}
NO_ROOT_PACKAGE = {"pytest.ini": "[pytest]\n", "bank/__init__.py": b""}


def environment(folder, pth):
    """A real virtual environment that borrows our pytest."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "project.pth").write_text(f"{Path(pytest.__file__).parents[1]}\n{pth}\n")
    return packages


def src_project(repo, test=TEST_FEE, strong=True):
    project(repo, SRC_LAYOUT | {"tests/test_fees.py": test}, NO_ROOT_PACKAGE, strong=strong)
    repo.commit({"bank/__init__.py": None, ".gitignore": ".venv/\n__pycache__/\n"})
    return repo


FINDER = (
    "import sys, importlib.machinery as m; sys.meta_path.append(type('F', (), {{'find_spec': "
    "staticmethod(lambda name, *_, m=m: m.PathFinder.find_spec(name, [{!r}]))}}))"
)


@pytest.mark.parametrize("install", ["{}", FINDER], ids=["path", "finder"])
@pytest.mark.parametrize("place", ["repo/.venv", "elsewhere"])
def test_an_editable_install_is_redirected_even_in_a_bare_child(repo, tmp_path, install, place):
    test = """
        import subprocess, sys
        def test_child():
            code = "import bank.fees; print(bank.fees.fee(7, 3))"
            CHECK(subprocess.check_output([sys.executable, "-Ic", code], env={}) == b"21\\n")
        """
    src_project(repo, test)
    environment(tmp_path / place, install.format(str(repo.root / "src")))
    before = contents(tmp_path)
    report = mutate(repo, command=f"{tmp_path / place}/bin/python -m pytest")
    assert with_status(report, "killed") == report["mutants"] != []
    assert contents(tmp_path) == before


def test_pythonpath_into_the_tree_is_redirected(repo):
    report = mutate(src_project(repo), env={"PYTHONPATH": str(repo.root / "src")})
    assert report["verdict"] == "pass"


def test_an_installed_copy_is_refused_by_its_path(repo, tmp_path):
    src_project(repo)
    packages = environment(tmp_path / "env", "")
    subprocess.run(["cp", "-r", repo.root / "src/bank", packages], check=True)
    error = mutate(repo, command=f"{tmp_path}/env/bin/python -m pytest")["error"]
    assert error["code"] == "installed-copy"
    assert str(packages / "bank/fees.py") in error["message"]


@pytest.mark.parametrize("strong", [True, False])
def test_a_copy_that_the_command_rebuilds_is_fine(repo, strong):
    command = "mkdir -p out && cp -r src out/site-packages && PYTHONPATH=out/site-packages pytest"
    report = mutate(src_project(repo, strong=strong), command=command)
    assert report["verdict"] == ("pass" if strong else "fail")


def test_tests_that_use_git_from_a_worktrees_hook_cannot_reach_the_repository(repo, tmp_path):
    test = (
        TEST_FEE
        + """
    def test_commits():
        import subprocess
        subprocess.run("git describe --always && git commit -qm x --allow-empty && git tag t"
                       " && git config core.mine true", shell=True, check=True)
    """
    )
    project(repo, {"tests/test_fees.py": test})
    repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "side"))
    git_dir = str(repo.root / ".git/worktrees/side")
    before = contents(tmp_path)
    hook = {"GIT_DIR": git_dir, "GIT_INDEX_FILE": f"{git_dir}/index"}
    assert mutate(repo, cwd=tmp_path / "side", env=hook)["verdict"] == "pass"
    assert contents(tmp_path) == before


def test_links_lead_into_the_copy_and_a_linked_source_is_never_edited(repo, tmp_path):
    (tmp_path / "outside.py").write_text("X = 1\n")
    writes = "[open(f, 'w').write('#') for f in ('alias', 'bank/linked.py')]"
    test = f"{TEST_FEE}\n    def test_writes(): {writes}\n"
    project(repo, {"tests/test_fees.py": test, "data.txt": "kept"})
    (repo.root / "alias").symlink_to(repo.root / "data.txt")
    (repo.root / "bank/linked.py").symlink_to(tmp_path / "outside.py")
    repo.commit({})
    before = contents(tmp_path)
    report = mutate(repo)
    assert report["verdict"] == "pass"
    assert [(item["file"], item["kind"]) for item in report["unjudged"]] == [
        ("bank/linked.py", "symlink")
    ]
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("use", "verdict"),
    [
        ("open('data/kept').read(), open('small/further').read()", "pass"),
        ("sqlite3.connect('file:data/kept?mode=ro', uri=True)", "pass"),
        ("open('data/kept', 'w')", "error"),
        ("open('small/further', 'w')", "error"),
        ("os.replace('pytest.ini', 'data/kept')", "error"),
        ("os.truncate('data/kept', 0)", "error"),
    ],
)
def test_a_link_that_is_not_copied_can_be_read_but_not_written(repo, tmp_path, use, verdict):
    large, small = tmp_path / "large", tmp_path / "small"
    large.mkdir(), small.mkdir()
    (large / "kept").write_text("kept")
    with (large / "sparse").open("w") as stream:
        stream.truncate(2**30)
    (small / "further").symlink_to(large / "kept")
    project(repo, {"tests/test_uses.py": f"import os, sqlite3\ndef test_it(): {use}"})
    (repo.root / "data").symlink_to(large)
    (repo.root / "small").symlink_to(small)
    repo.commit({})
    report = mutate(repo, "--max", "1")
    assert report["verdict"] == verdict
    assert verdict == "pass" or "write through a link" in report["error"]["message"]
    assert (large / "kept").read_text() == "kept"


def test_a_write_into_the_tree_by_its_absolute_path_is_refused(repo):
    test = f"def test_writes(): open({str(repo.root / 'made')!r}, 'w')"
    error = mutate(project(repo, {"tests/test_writes.py": test}))["error"]
    assert "does not let the tests write" in error["message"]
    assert not (repo.root / "made").exists()


@pytest.mark.parametrize(
    "command", ["../env/bin/python -m pytest", "cd ~/repo && pytest", "cat ../beside && pytest"]
)
def test_relative_spellings_of_the_tree_and_its_neighbours(repo, tmp_path, command):
    project(repo)
    environment(tmp_path / "env", "")
    (tmp_path / "beside").touch()
    before = contents(tmp_path)
    assert (
        mutate(repo, "--max", "1", command=command, env={"HOME": str(tmp_path)})["verdict"]
        == "pass"
    )
    assert contents(tmp_path) == before


def test_a_makefile_that_names_an_environment_gets_a_thin_one(repo, tmp_path):
    python = f"{tmp_path}/env/bin/python"
    install = "import sysconfig; open(sysconfig.get_path('purelib') + '/new.py', 'w')"
    project(repo, {"Makefile": f'test:\n\t{python} -c "{install}"\n\t{python} -m pytest\n'})
    packages = environment(tmp_path / "env", "")
    assert mutate(repo, "--max", "1", command="make test")["verdict"] == "pass"
    assert not (packages / "new.py").exists()


def test_a_temp_folder_inside_the_repository_is_not_used(repo):
    project(repo)
    (repo.root / "tmp").mkdir()
    assert mutate(repo, env={"TMPDIR": str(repo.root / "tmp")})["verdict"] == "pass"
    assert not list((repo.root / "tmp").iterdir())


DAEMON = """
    import os, subprocess, sys, time
    from bank.fees import fee

    def test_fee():
        daemon = subprocess.Popen(["sleep", "600"], start_new_session=True, env={})
        with open(os.environ["OUTSIDE"] + "/pids", "a") as pids:
            print(os.getpid(), daemon.pid, file=pids)
        print("x" * 10**7, sys.__stdin__.read())
        time.sleep(float(os.environ["PAUSE"]) if fee(7, 3) != 21 else 0)
        CHECK(fee(7, 3) == 21)
    """


def still_running(folder):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(alive, map(int, (folder / "pids").read_text().split())))


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_daemons_and_the_temp_folder_are_gone_afterwards(repo, tmp_path):
    project(repo, {"tests/test_fees.py": DAEMON})
    (tmp_path / "tmp").mkdir()
    env = {"OUTSIDE": str(tmp_path), "PAUSE": "0", "TMPDIR": str(tmp_path / "tmp")}
    assert mutate(repo, "--max", "1", command="pytest -s", env=env)["verdict"] == "pass"
    assert still_running(tmp_path) == []
    assert not list((tmp_path / "tmp").iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing_behind(repo, tmp_path, number):
    project(repo, {"tests/test_fees.py": DAEMON})
    (tmp_path / "tmp").mkdir()
    (tmp_path / "pids").touch()
    before = contents(repo.root)
    process = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "hollow",
            "mutate",
            "--test-cmd",
            "pytest",
            "--base",
            "main",
            "--json",
        ],
        cwd=repo.root,
        env=os.environ
        | {"OUTSIDE": str(tmp_path), "PAUSE": "600", "TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert eventually(lambda: (tmp_path / "pids").read_text().count("\n") > 1)
    process.send_signal(number)
    output, _ = process.communicate()
    assert process.returncode not in (0, 2)
    assert number == signal.SIGKILL or b'"pending"' in output
    assert eventually(
        lambda: not still_running(tmp_path) and not list((tmp_path / "tmp").iterdir())
    )
    assert contents(repo.root) == before


def test_the_next_run_clears_an_abandoned_lab(repo, tmp_path):
    abandoned = tmp_path / "tmp/hollow-lab-abandoned"
    abandoned.mkdir(parents=True)
    (abandoned / "lock").touch()
    mutate(project(repo), "--max", "1", env={"TMPDIR": str(tmp_path / "tmp")})
    assert not abandoned.exists()


def test_a_folder_of_the_tree_is_not_emptied_by_its_absolute_path(repo):
    test = f"import shutil\ndef test_tidies(): shutil.rmtree({str(repo.root / 'bank')!r})\n"
    report = mutate(project(repo, {"tests/test_fees.py": test}))
    assert report["error"]["code"] == "red-baseline"
    assert repo.git("status", "--porcelain") == ""
