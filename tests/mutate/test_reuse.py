import compileall
import os
from pathlib import Path

import pytest
from projects import mutate, project

READS = """
    import os
    from bank.fees import fee

    def test_fee():
        rate = int(open("local/rate").read()) + int(open(os.environ["OUTSIDE"]).read())
        if not os.path.exists("local/off"):
            CHECK(fee(7, rate) == 7 * rate)
    """


@pytest.fixture
def run(repo, tmp_path):
    project(repo, {"tests/test_fees.py": READS}, {".gitignore": "local/\n__pycache__/\n"})
    repo.write({"local/rate": "3", "local/unread": "a"})
    (tmp_path / "outside").write_text("0")

    def run(*words, **env):
        return mutate(repo, "--max", "1", *words, env={"OUTSIDE": str(tmp_path / "outside"), **env})

    assert not run()["cached"]
    return run


def test_an_answer_is_reused_while_nothing_that_it_read_has_changed(repo, run):
    assert run()["cached"]
    repo.write({"local/unread": "b", "local/new": "c"})
    repo.commit({})
    again = run(OLDPWD="/elsewhere")
    assert (again["cached"], again["verdict"]) == (True, "pass")
    assert again["head"] == repo.git("rev-parse", "HEAD")


def test_any_input_that_changes_earns_the_verdict_again(repo, run, tmp_path):
    assert not run("--no-cache")["cached"]
    assert not run(OTHER="1")["cached"]
    assert not run("--kills", "assertion")["cached"]
    repo.write({"local/rate": "4"})
    assert not run()["cached"]
    (tmp_path / "outside").write_text("1")
    assert not run()["cached"]
    repo.write({"local/off": ""})
    assert run()["verdict"] == "fail"


QUIET_READS = {
    "from its bytecode": ("local/settings.py", "from local import settings; rate = settings.R"),
    "and rewritten": (
        "local/rate",
        "text = read(PATH); open(PATH, 'w').write(text); rate = text[-1]",
    ),
    "by a pool's worker": ("../outside", "rate = Pool(1).apply(read, [PATH])[-1]"),
}


@pytest.mark.parametrize("how", QUIET_READS)
def test_a_file_is_an_input_however_it_is_read(repo, how):
    name, reads = QUIET_READS[how]
    path = repo.root / name
    test = f"""
        from multiprocessing import Pool
        PATH = {str(path.resolve()) if name.startswith("..") else name!r}
        def read(path): return open(path).read()
        def test_rate(): {reads}; assert int(rate) == 3
        """
    project(repo, {"tests/test_a.py": test}, {".gitignore": "local/\n__pycache__/\n"})
    repo.write({name: "R = 3"})
    compileall.compile_file(path, quiet=1)
    assert [mutate(repo, "--max", "1", "-j1")["cached"] for _ in range(2)] == [False, True]
    repo.write({name: "R = 40"})
    assert mutate(repo, "--max", "1", "-j1")["error"]["code"] == "red-baseline"


@pytest.mark.parametrize(("asks", "cached"), [("describe --tags --always", False), (None, True)])
def test_history_is_an_input_if_the_tests_ask_git(repo, asks, cached):
    program = f"git {asks}" if asks else "echo"
    test = f"import os\ndef test_version(): assert os.system({program!r}) == 0\n"
    project(repo, {"tests/test_a.py": test})
    assert [mutate(repo, "--max", "1")["cached"] for _ in range(2)] == [False, True]
    for step in ("tag v2", "commit --allow-empty -m next", "switch --detach"):
        repo.git(*step.split())
        assert mutate(repo, "--max", "1")["cached"] == cached, step


def test_nothing_is_reused_in_ci(run):
    assert [run(CI="true")["cached"] for _ in range(2)] == [False, False]


def test_a_damaged_or_unwritable_cache_is_harmless(run):
    for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*-*"):
        path.write_bytes(path.read_bytes().replace(b"pass", b"fail"))
    for report in (run(), run(XDG_CACHE_HOME=os.devnull)):
        assert (report["cached"], report["verdict"]) == (False, "pass")


def test_a_file_that_a_test_finds_missing_by_access_is_an_input(repo):
    test = "import os\ndef test_flag(): assert not os.access('local.flag', os.F_OK)\n"
    project(repo, {"tests/test_a.py": test}, {".gitignore": "*.flag\n__pycache__/\n"})
    assert [mutate(repo, "--max", "1")["cached"] for _ in range(2)] == [False, True]
    repo.write({"local.flag": ""})
    assert mutate(repo, "--max", "1")["error"]["code"] == "red-baseline"
