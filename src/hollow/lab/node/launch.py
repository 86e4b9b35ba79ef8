"""Start a test runner without the package manager and wrappers that the command goes through."""

import json
import re
import shlex
from pathlib import Path
from typing import Any

from hollow.lab.setting import Placed, simple_words

DESK_VARIABLE = "HOLLOW_NODE_DESK"
MAX_SCRIPT_DEPTH = 8
SLOW_STARTERS = ("jest", "vitest")

_VARIABLES = r"(?:\w+=\S* |cross-env |env )*"
_OPTIONS = r"(?:-\S+ (?:[^-\s]\S* )?)*"
PACKAGE_SCRIPT = re.compile(
    rf"{_VARIABLES}(?:(?:npm|pnpm|yarn) (?:-s |--silent )?(?:run |run-script )?|node --run[ =])"
    r"([\w:.-]+)"
    r"(?: -s| --silent)?(?: --(?: .*)?)?"
)
RUNNER = re.compile(
    rf"{_VARIABLES}(?:(?:npx|pnpm|pnpm exec|npm exec|yarn) (?:--no\S* |-- )*)?"
    rf"(?:(?:\S*/)?(?:c8|nyc) {_OPTIONS})?"
    rf"(?:(?:node {_OPTIONS})?(?:\S*/)?(jest|vitest|_?mocha)(?:\.m?js)?"
    rf"|(?:\S*/)?(?:node|tsx) {_OPTIONS}--test)(?: .*)?"
)
# Coverage decides nothing in a short cut, and the shell sets the rest itself.
NOT_PASSED_ON = re.compile(r"NODE_V8_COVERAGE|_|PWD|OLDPWD|SHLVL|.*\W.*")
NYC_HOOK = re.compile(r":[^:]*/node_modules/nyc/lib/wrap\.js")  # in its list of what to preload


def is_plain_runner(command: str, cwd: Path) -> bool:
    """Whether the command comes down to one test runner, whose exit code is the command's."""
    return bool(_plain_runner(command, cwd))


def is_slow_starter(command: str, cwd: Path) -> bool:
    """Whether its runner is worth keeping from the baseline, and starting elsewhere meanwhile."""
    return _plain_runner(command, cwd) in SLOW_STARTERS


def fails_with_its_runner(command: str, cwd: Path, depth: int = MAX_SCRIPT_DEPTH) -> bool:
    """Whether it comes down to a chain of `&&`, with a test runner as one of its steps."""
    steps = [" ".join(simple_words(step)) for step in command.split("&&")]
    if not (depth and all(steps)) or any(step.startswith(("cd ", "pushd ")) for step in steps):
        return False
    scripts = _scripts(cwd)
    return any(
        fails_with_its_runner(str(scripts[name]), cwd, depth - 1)
        if (name := _script_called(step)) in scripts
        else RUNNER.fullmatch(step)
        for step in steps
    )


def _plain_runner(command: str, cwd: Path) -> str | None:
    for _ in range(MAX_SCRIPT_DEPTH):
        text = " ".join(simple_words(command))
        name, scripts = _script_called(text), _scripts(cwd)
        if name not in scripts:
            found = RUNNER.fullmatch(text)
            return found and (found[1] or "node:test")
        if {f"pre{name}", f"post{name}"} & scripts.keys():
            return None
        command = str(scripts[name])
    return None


def _script_called(text: str) -> str:
    name = called[1] if (called := PACKAGE_SCRIPT.fullmatch(text)) else ""
    return {"t": "test"}.get(name, name)


def command_of(launch: dict[str, Any], placed: Placed) -> str:
    """A shell command that starts a recorded process again, on any worker."""

    def quoted(text: str) -> str:
        parts = text.split(placed.variables[DESK_VARIABLE])
        return f'"${DESK_VARIABLE}"'.join(map(shlex.quote, parts))

    variables = [
        f"{name}={quoted(NYC_HOOK.sub('', value))}"
        for name, value in launch["env"].items()
        if placed.variables.get(name) != value and not NOT_PASSED_ON.fullmatch(name)
    ]
    words = [*variables, *map(quoted, launch["words"])]
    return f"cd {quoted(launch['cwd'])} && {' '.join(words)}"


def _scripts(cwd: Path) -> dict[str, Any]:
    files = (folder / "package.json" for folder in (cwd, *cwd.parents))
    try:
        return dict(json.loads(next(filter(Path.is_file, files)).read_bytes())["scripts"])
    except StopIteration, OSError, ValueError, LookupError, TypeError:
        return {}
