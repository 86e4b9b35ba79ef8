"""Where Python keeps no bytecode, the lab does. No test may notice."""

from projects import PADDING, TWINS, mutate, project, verdicts

UNCACHED = {"PYTHONDONTWRITEBYTECODE": "1"}
AT_IMPORT = {"bank/fees.py": "from bank.rates import BASE\nRATE = BASE * 3\nTIP = BASE * 5\n"}


def run(repo, tests, base, *, strong):
    project(repo, {**AT_IMPORT, **PADDING, "tests/test_fees.py": tests}, base, strong=strong)
    return mutate(repo, "--operators", "arithmetic-swap", "-j1", env=UNCACHED)


@TWINS
def test_each_file_is_compiled_once_and_keeps_its_own_name(repo, tmp_path, strong, status):
    counter = f"""
        import sys
        def note(event, arguments):
            name = str(arguments[1]) if event == "compile" and type(arguments[0]) is bytes else ""
            if name.endswith(("rates.py", "test_fees.py")):
                open("{tmp_path}/compiled", "a").write(name.rpartition("/")[2] + " ")
        sys.addaudithook(note)
        """
    tests = """
        from bank import fees, rates, tariffs
        def test_fee():
            for module in (rates, tariffs):
                assert module.here.__code__.co_filename == module.__file__
            CHECK((fees.RATE, fees.TIP) == (21, 35))
        """
    same = "BASE = 7\ndef here(): pass\n"
    base = {"conftest.py": counter.replace("\n        ", "\n")}
    report = run(
        repo, tests, base | {"bank/rates.py": same, "bank/tariffs.py": same}, strong=strong
    )
    assert list(verdicts(report).values()) == [status, status]
    assert sorted((tmp_path / "compiled").read_text().split()) == ["rates.py", "test_fees.py"]


@TWINS
def test_a_module_warns_every_time_that_it_is_compiled(repo, strong, status):
    tests = """
        import pytest
        from bank import fees
        def test_fee():
            with pytest.warns(SyntaxWarning):
                import bank.odd
            CHECK((fees.RATE, fees.TIP) == (21, 35))
        """
    base = {"bank/rates.py": "BASE = 7\n", "bank/odd.py": "same = 1 is 1\n"}
    assert list(verdicts(run(repo, tests, base, strong=strong)).values()) == [status, status]
