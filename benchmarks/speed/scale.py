"""How hollow's time grows with mutants, files and tests, on made-up repositories."""

import os
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.corpus import HOME, TOOLS, call, commit, new_repository
from benchmarks.timing import in_turn, print_table, timed

REST_S = 10
EMPTY_APP = (
    "import typer; app = typer.Typer(rich_markup_mode=None); app.command()(lambda: 0); app()"
)
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "XDG_CACHE_HOME": str(HOME / "cache"),
    "XDG_DATA_HOME": str(HOME / "data"),
    "XDG_STATE_HOME": str(HOME / "state"),
}


def repository(functions: int, other_files: int = 0) -> Path:
    """A change that adds tested functions, one line of logic each."""
    root = HOME / f"made-{functions}-{other_files}"
    if (root / ".git/ready").exists():
        return root
    new_repository(root)
    for number in range(other_files):
        path = root / f"assets/{number // 2500}/{number // 25}/{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{number}\n" * 100)
    (root / "pytest.ini").write_text("[pytest]\npythonpath = .\ntestpaths = tests\n")
    commit(root, "base")
    call("git", "switch", "-qc", "change", cwd=root)
    (root / "tests").mkdir()
    for first in range(0, functions, 20):
        numbers = range(first, min(first + 20, functions))
        (root / f"part{first}.py").write_text(
            "".join(f"def f{n}(a):\n    return a * 3 + {n + 1}\n" for n in numbers)
        )
        (root / f"tests/test_part{first}.py").write_text(
            f"from part{first} import *\n"
            + "".join(f"def test_{n}():\n    assert f{n}(5) == {n + 16}\n" for n in numbers)
        )
    commit(root, "change")
    (root / ".git/ready").touch()
    return root


def hollow(root: Path, command: str, *words: str):
    tests = () if command in ("weakened", "find") else ("--test-cmd", "pytest", "--no-cache")
    return partial(
        timed, ["hollow", command, "--base", "main", "--json", *tests, *words], root, ENV
    )


def after_a_rest(run):
    """hollow removes a large copy once it has answered. For 5 s after that, ext4 without a journal
    steps over each freed inode whenever it makes a file."""
    time.sleep(REST_S)
    return run()


def main() -> None:
    small, large, few, many = repository(40), repository(400), repository(3), repository(3, 50_000)
    pairs = {
        "mutate --max 0, 40 and 400 functions": [
            hollow(r, "mutate", "--max", "0") for r in (small, large)
        ],
        **{
            f"{name}, 40 and 400 functions": [hollow(root, name) for root in (small, large)]
            for name in ("verify", "weakened", "find")
        },
        "mutate, 3 and 50,000 files": [
            partial(after_a_rest, hollow(root, "mutate")) for root in (few, many)
        ],
        "--help, an empty typer app and hollow": [
            partial(timed, words, HOME, ENV)
            for words in ([sys.executable, "-c", EMPTY_APP, "--help"], ["hollow", "--help"])
        ],
    }
    rows = []
    for name, (first, second) in pairs.items():
        found = in_turn({"first": first, "second": second}, 3)
        times = {key: timing.seconds for key, timing in found.items()}
        megabytes = round(found["second"].megabytes) or ""
        rows.append({"": name, **times, "ratio": times["second"] / times["first"], "MB": megabytes})
    print_table("Growth, in seconds", rows)


if __name__ == "__main__":
    main()
