"""A mistyped command line gets its cause, and the help that applies to it."""

import re
import subprocess
import sys

import pytest
from shop import HOME

QUOTE = ' Quote a command of several words: --test-cmd "python -m pytest".'
TARGET = " To break a whole file, name it with --target FILE."


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("mutat", "See `hollow --help`."),
        ("check --stict", "See `hollow check --help`."),
        ("check --test-cmd pytest -q", f"See `hollow check --help`.{QUOTE}"),
        ("check --test-cmd npm test", f"See `hollow check --help`.{QUOTE}"),
        ("check --test-cmd pytest --max x", "See `hollow check --help`."),
        ("mutate cart.py", f"See `hollow mutate --help`.{TARGET}"),
    ],
)
def test_the_hint_fits_the_mistake(repo, line, hint):
    error = repo.report(*line.split())["error"]
    assert (error["code"], error["hint"]) == ("usage", hint)


def test_a_wrong_choice_is_told_plainly(repo):
    assert "'--agent': 'vim' is not one of 'claude'" in repo.hollow("init", "--agent", "vim").stderr


def test_the_missing_mcp_extra_is_installed_as_the_manual_says():
    script = "import sys; sys.modules['mcp'] = None; from hollow.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "mcp"], capture_output=True, text=True)
    assert done.returncode == 1
    command = re.search(r"fix: .*?`(.*?)`", done.stderr)[1]
    assert f"\n    {command}  " in (HOME / "docs/agents.md").read_text()
