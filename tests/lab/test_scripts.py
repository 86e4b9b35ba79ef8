"""A file that the tests run as a script is counted like one that they import."""

import pytest
from projects import TWINS, mutate, project, with_tests

SOURCE = """
    import sys
    def fee(a):
        return a * 3
    def tip(a):
        return a * 5
    if __name__ == "__main__":
        print(fee(7))
    """
RUNS = {
    "a child": "subprocess.run([sys.executable, 'bank/fees.py'])",
    "run_path": "runpy.run_path('bank/fees.py', run_name='__main__')",
}


def judged(repo, tests, source, **options):
    project(repo, with_tests(tests, **{"bank/fees.py": source}), **options)
    return mutate(repo, "--operators", "arithmetic-swap")["mutants"]


@TWINS
@pytest.mark.parametrize("way", RUNS)
def test_the_tests_that_reach_a_script_are_known(repo, way, strong, status):
    tests = f"""
        import runpy, subprocess, sys
        def test_script(capfd):
            {RUNS[way]}
            CHECK(capfd.readouterr().out == "21\\n")
        """
    fee, tip = judged(repo, tests, SOURCE, strong=strong)

    assert (fee["status"], fee["coveredBy"]) == (status, ["tests/test_fees.py::test_script"])
    assert (tip["status"], tip["reason"]) == ("survived", "not-covered")


@pytest.mark.parametrize(
    ("ending", "code", "last_words"),
    [
        ("pass", 0, []),
        ("sys.exit('no')", 1, ["no"]),
        ("raise KeyError(1)", 1, ["Traceback", "File", "raise", "KeyError:"]),
        ("raise KeyboardInterrupt", -2, ["Traceback", "File", "raise", "KeyboardInterrupt"]),
    ],
)
def test_a_counted_script_starts_and_ends_as_it_would(repo, ending, code, last_words):
    source = f"""
        import atexit, os, sys
        atexit.register(print, "end")
        print(7 * 3, os.path.basename(__file__), os.path.basename(sys.path[0]), *sys.argv[1:])
        {ending}
        """
    tests = f"""
        import subprocess, sys
        def test_script():
            words = [sys.executable, "bank/fees.py", "word"]
            done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env={{}})
            first, *rest = done.stdout.decode().splitlines()
            assert (done.returncode, first) == ({code}, "21 fees.py bank word")
            assert [line.split()[0] for line in rest] == {[*last_words, "end"]}
        """
    [mutant] = judged(repo, tests, source)

    assert (mutant["status"], len(mutant["coveredBy"])) == ("killed", 1)


@TWINS
@pytest.mark.parametrize("scope", ["function", "module"])
def test_what_a_fixtures_child_made_is_checked_by_a_later_test(repo, scope, strong, status):
    tests = f"""
        import pytest, subprocess, sys
        @pytest.fixture(scope="{scope}")
        def said(): return subprocess.check_output([sys.executable, "bank/fees.py"])
        def test_first(said): pass
        def test_second(said): CHECK(said == b"21\\n")
        """
    fee, _ = judged(repo, tests, SOURCE, strong=strong)

    assert fee["status"] == status
