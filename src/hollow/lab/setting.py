"""The command, folder and variables that make a run in a copy behave like one in the tree."""

import os
import random
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hollow.lab import environments
from hollow.lab.janitor import marker
from hollow.lab.manifest import Manifest
from hollow.model import bytes_of, text_of
from hollow.probe.wire import HASH_SEED

# Left by a test run that started hollow, these would make the runs that it starts misbehave.
INHERITED_BY_MISTAKE = (
    "NODE_TEST_CONTEXT",
    "PYTEST_CURRENT_TEST",
    "PYTEST_XDIST_TESTRUNUID",
    "PYTEST_XDIST_WORKER",
    "PYTEST_XDIST_WORKER_COUNT",
    "PYTHONPYCACHEPREFIX",
)
RECIPES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile")}
HOME_SPELLINGS = ("~", "$HOME", "${HOME}")
# Where these tools would make, and leave, an environment for each copy.
MANAGERS_FOLDERS = ("HATCH_DATA_DIR", "POETRY_VIRTUALENVS_PATH", "WORKON_HOME")
CI_OUTPUT_FILES = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")
PLAIN_PYTEST = re.compile(
    r"(\w+=\S* )*((\S*/)?(uv|poetry|pipenv|pdm) run (-\S+ ([^-\s]\S* )?)*)?"
    r"((\S*/)?python[\d.]* (-\S+ ([^-\s]\S* )?)*-m pytest|(\S*/)?py\.?test)( .*)?"
)


def simple_words(command: str) -> list[str]:
    """The words of a command that runs one program, and none for any other."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return []
    compound = "\n" in command.strip() or any(word and not word.strip("();|&") for word in words)
    return [] if compound else words


def is_plain_pytest(command: str) -> bool:
    """Whether the command is one pytest process, whose exit code is the command's."""
    return bool(PLAIN_PYTEST.fullmatch(" ".join(simple_words(command))))


class Placed(NamedTuple):
    command: str
    cwd: Path
    variables: dict[str, str]
    moved: Callable[[str], str]  # points the paths in a text at the copy
    rewritten: dict[str, bytes]  # recipes that name the tree or an environment by its full path


class Setting:
    """What is found out once. `place` then gives each copy its own version."""

    def __init__(self, command: str, cwd: Path, root: Path, git_variables: list[str]) -> None:
        self.command = command
        self.cwd = cwd
        self.root = root
        dropped = {*git_variables, *INHERITED_BY_MISTAKE}
        self.variables = {name: value for name, value in os.environ.items() if name not in dropped}
        self.variables |= {name: os.devnull for name in CI_OUTPUT_FILES if name in os.environ}
        if managed := environments.managed_environment(command, cwd):
            self.variables["VIRTUAL_ENV"] = managed
            self.variables["PATH"] = f"{managed}/bin{os.pathsep}{self.variables['PATH']}"
        self.variables["PATH"] = os.pathsep.join(
            os.path.normpath(entry) if ".." in entry and os.path.isabs(entry) else entry
            for entry in self.variables.get("PATH", "").split(os.pathsep)
        )
        # With one seed, a set has the same order in a trial, its twin and the baseline.
        is_ours = is_plain_pytest(command) and HASH_SEED not in self.variables
        self.hash_seed = str(random.randrange(1, 2**32)) if is_ours else None
        self._recipes = _recipes(command, cwd, root)
        named = " ".join([command, *self._recipes.values()])
        self.virtual = environments.find_virtual(named, cwd, self.variables)
        self._plain = None if managed else environments.find_plain(command, cwd)

    def place(self, lab: Path, desk: Path, copy: Path, manifest: Manifest) -> Placed:
        start = environments.starter(lab, desk)
        moves = {self.root / path: copy / path for path in manifest.environments}
        for number, real in enumerate(self.virtual):
            moves.setdefault(real, desk / f"env{number}")
        for real, thin in moves.items():
            environments.thin_virtual(real, thin, start)
        spelled = {str(path): place for path, place in moves.items()}
        spelled |= {
            os.path.relpath(real, self.cwd) + "/bin": thin / "bin" for real, thin in moves.items()
        }
        spelled |= {f"./{name}": place for name, place in spelled.items() if name[0] != "/"}
        spelled |= dict.fromkeys(map(str, self._root_spellings()), copy)
        spelled |= {str(self.root / path): self.root / path for path in manifest.too_large}
        home = os.path.expanduser("~") + "/"
        for name, place in list(spelled.items()):
            if name.startswith(home):
                spelled |= {f"{short}/{name[len(home) :]}": place for short in HOME_SPELLINGS}
        names = "|".join(map(re.escape, sorted(spelled, reverse=True)))
        pattern = re.compile(rf"(?<![\w./-])({names})(?![\w.-])|(?<=://)({names})(?![\w.-])")

        def moved(text: str) -> str:
            return pattern.sub(lambda found: str(spelled[found[0]]), text)

        variables = {name: moved(value) for name, value in self.variables.items()}
        cwd = copy / self.cwd.relative_to(self.root)
        variables |= {"PWD": str(cwd), marker(lab): str(desk)}
        variables |= {name: str(desk / "managed") for name in MANAGERS_FOLDERS}
        if manifest.generous:
            _link_siblings(self.root, copy)
        else:  # a longer temp folder can make a socket's path too long
            variables["TMPDIR"] = str(desk / "tmp")
        if self.hash_seed and not manifest.generous:  # the seed may be why the baseline was red
            variables[HASH_SEED] = self.hash_seed
        if self._plain:
            commands = environments.thin_plain(self._plain, desk / "env", start)
            prepend(variables, "PATH", commands)
        if "UV_PROJECT_ENVIRONMENT" in variables or any(
            path.endswith(".venv") for path in manifest.environments
        ):
            variables["UV_NO_SYNC"] = "1"  # uv would fill the thin environment afresh
        # For any interpreter that we did not foresee.
        (desk / "start").mkdir()
        follow = f"    boot.finish({str(desk / 'start')!r})\n"
        (desk / "start/sitecustomize.py").write_text(start + follow, encoding="utf-8")
        prepend(variables, "PYTHONPATH", desk / "start")
        absolute = [name for name in spelled if name[0] in "/~$"]
        rewritten = {
            path: bytes_of(moved(text))
            for path, text in self._recipes.items()
            if any(name in text for name in absolute)
        }
        return Placed(moved(self.command), cwd, variables, moved, rewritten)

    def _root_spellings(self) -> list[Path]:
        """The shell's idea of the current folder may go through a link."""
        logical = Path(self.variables.get("PWD", self.cwd))
        same = [path for path in (logical, *logical.parents) if path.resolve() == self.root]
        return [self.root, *same]


def _recipes(command: str, cwd: Path, root: Path) -> dict[str, str]:
    """The text of the Makefile or shell scripts that the command runs."""
    words = re.findall(r"[\w./-]+", command)
    names = [name for word in words for name in RECIPES.get(word, ())]
    files = (cwd / name for name in [*names, *(word for word in words if word.endswith(".sh"))])
    return {
        file.resolve().relative_to(root).as_posix(): text_of(file.read_bytes())
        for file in files
        if os.path.isfile(file) and file.resolve().is_relative_to(root)
    }


def _link_siblings(root: Path, copy: Path) -> None:
    for sibling in root.parent.iterdir():
        if sibling != root:
            (copy.parent / sibling.name).symlink_to(sibling)


def prepend(variables: dict[str, str], name: str, folder: Path) -> None:
    variables[name] = os.pathsep.join(filter(None, [str(folder), variables.get(name)]))
