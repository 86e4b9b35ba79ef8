"""Real git repositories for tests, and the real command to run in them."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from hollow.change.base import CI_BASE_VARIABLES


class Repo:
    """A repository on `main`. `start(base, change)` leaves it on a branch with a change."""

    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.git("init", "-qb", "main")
        self.write({".gitignore": "__pycache__/\n.pytest_cache/\n.coverage*\nnode_modules/\n"})

    def git(self, *words, **options):
        done = subprocess.run(
            ["git", *words], cwd=self.root, check=True, capture_output=True, **options
        )
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                path.write_text(dedent(content).lstrip("\n"))

    def commit(self, files, message="step"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def start(self, base, change):
        self.commit(base)
        self.git("switch", "-qc", "change")
        self.commit(change)
        return self

    def hollow(self, *words, cwd=".", env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "hollow", *words],
            cwd=self.root / cwd,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=180,
            **options,
        )

    def report(self, *words, **options):
        """The JSON report of a command, whose exit code must match its verdict."""
        done = self.hollow(*words, "--json", **options)
        assert "Traceback (most recent" not in done.stderr, done.stderr
        report = json.loads(done.stdout)
        assert done.returncode == ["pass", "error", "fail"].index(report["verdict"]), done.stderr
        return report


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait out a time limit."""
    return os.cpu_count() + 1


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    """Keep the machine's git settings, CI variables and hollow's stored files out of every test."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "GITLAB_", "PYTEST_XDIST")):
            monkeypatch.delenv(name)
    for name in ("CI", "PYTHONDONTWRITEBYTECODE", *CI_BASE_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    for kind in ("CACHE", "DATA", "STATE", "CONFIG"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.com")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    # Loading every installed plugin would triple the cost of each small pytest run.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
