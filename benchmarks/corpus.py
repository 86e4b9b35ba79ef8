"""Build git repositories with real diffs from pinned releases, each with its own environment."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

HOME = Path(os.environ.get("HOLLOW_CORPUS") or user_cache_path("hollow-benchmarks"))
# For the projects alone: several of their releases fail on a newer Python or pytest.
PYTHON = os.environ.get("HOLLOW_BENCH_PYTHON", "3.12")
TOOLS = Path(sys.executable).parent
IN_EVERY_ENVIRONMENT = ["pytest==9.0.2", "moonbuggy==0.2.0"]
BY_PRODUCTS = "__pycache__/ *.egg-info/ .pytest_cache/ .coverage* .moonbuggy/ node_modules/"


@dataclass
class Project:
    name: str
    releases: list[str]
    source: str
    needs: list[str] = field(default_factory=list)
    test: str = "pytest"
    group: str = "corpus"
    long: bool = False

    @property
    def root(self) -> Path:
        return HOME / self.name

    @property
    def venv(self) -> Path:
        return HOME / f"{self.name}.venv"

    @property
    def env(self) -> dict[str, str]:
        """A user's environment: with bytecode caches, and outside CI."""
        dropped = ("PYTHONDONTWRITEBYTECODE", "CI", "GITHUB_ACTIONS")
        return {name: value for name, value in os.environ.items() if name not in dropped} | {
            "PATH": f"{self.venv}/bin{os.pathsep}{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(HOME / "cache"),
            "XDG_DATA_HOME": str(HOME / "data"),
            "XDG_STATE_HOME": str(HOME / "state"),
        }

    def hollow(self, command: str, *more: str) -> list[str]:
        tests = [] if command in ("weakened", "find", "verify-done") else ["--test-cmd", self.test]
        return [str(TOOLS / "hollow"), command, *tests, "--base", "main", "--json", *more]


def projects(names: list[str]) -> list[Project]:
    """The named projects, or all, built if they are not there yet."""
    table = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
    chosen = [Project(name, **table[name]) for name in names or table]
    for project in chosen:
        if not (project.venv / "ready").exists():
            print(f"building {project.name}", file=sys.stderr)
            _build(project)
    return chosen


def call(*words: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def new_repository(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    call("git", "init", "-qb", "main", root)
    (root / ".git/info/exclude").write_text(BY_PRODUCTS.replace(" ", "\n"))


def commit(root: Path, message: str) -> None:
    call("git", "add", "-A", cwd=root)
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
    call("git", *identity, "commit", "-qm", message, cwd=root)


def _build(project: Project) -> None:
    root, (older, newer) = project.root, project.releases
    new_repository(root)
    _unpack(project.name, older, root)
    commit(root, older)
    call("git", "switch", "-qc", "change", cwd=root)
    call("git", "rm", "-rq", ".", cwd=root)
    _unpack(project.name, newer, root)
    commit(root, newer)
    call(TOOLS / "uv", "venv", "-q", "--clear", "--python", PYTHON, project.venv)
    call(
        *(TOOLS / "uv", "pip", "install", "-q", "--compile-bytecode", "--python", project.venv),
        *("-e", root, *IN_EVERY_ENVIRONMENT, *project.needs),
    )
    call("git", "checkout", "-q", ".", cwd=root)
    (project.venv / "ready").touch()


def _unpack(name: str, version: str, root: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        download = ("download", "-q", "--no-deps", "--no-binary", name, "--dest", scratch)
        call(sys.executable, "-m", "pip", *download, f"{name}=={version}")
        [archive] = Path(scratch).iterdir()
        with tarfile.open(archive) as opened:
            opened.extractall(Path(scratch, "tree"), filter="data")
        [top] = Path(scratch, "tree").iterdir()
        shutil.copytree(top, root, dirs_exist_ok=True)
