"""Read-only access to the user's repository."""

import os
import shutil
from functools import cached_property
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, BinaryIO
from weakref import finalize

from hollow.errors import HollowError
from hollow.model import text_of

# Hooks export these. Left in place, they would aim every git command at the user's repository.
LOCATING_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
)
GIT = ("git", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false")
VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "0", "LC_ALL": "C"}


class Repository:
    def __init__(self, cwd: Path) -> None:
        for name in LOCATING_VARIABLES:
            os.environ.pop(name, None)
        if not shutil.which("git"):
            raise HollowError("no-git", "git is not on PATH.", "Install git.")
        self._cwd = cwd
        status, output, complaint = self._execute(
            *("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"),
            *("--git-common-dir", "--is-shallow-repository", "--local-env-vars"),
        )
        if status:
            raise HollowError(
                "not-a-repository",
                f"git cannot use {cwd}: {complaint}",
                "Run hollow inside a git working tree.",
            )
        root, git_dir, common_dir, shallow, *variables = os.fsdecode(output).splitlines()
        self.root = Path(root)
        self.git_dir = Path(git_dir)
        self.common_dir = Path(common_dir)
        self.shallow = shallow == "true"
        self.local_variables = variables

    def run(
        self, *words: str, env: dict[str, str] | None = None, stdin: BinaryIO | None = None
    ) -> bytes:
        """A git command's output, run at the root."""
        status, output, complaint = self._execute(
            "-C", str(self.root), *words, env=env, stdin=stdin
        )
        if status:
            raise HollowError(
                "git", f"`git {words[0]}` failed: {complaint}", "Fix that, then run hollow again."
            )
        return output

    def fields(self, *words: str, env: dict[str, str] | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*words, env=env)).split("\0")[:-1]

    def ask(self, *words: str) -> str | None:
        """A command's one-line answer, or None where git has none."""
        status, output, _ = self._execute(*words)
        return None if status else os.fsdecode(output).strip()

    def commit(self, name: str) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def blob(self, object_id: str) -> bytes:
        asks, answers = self._reader.stdin, self._reader.stdout
        assert asks and answers
        asks.write(f"{object_id}\n".encode())
        asks.flush()
        header = answers.readline().split()  # the id, and then its kind and size
        if len(header) != 3:
            hint = "Fetch the base's files, then run hollow again."
            raise HollowError("git", f"git does not have the object {object_id}.", hint)
        content = answers.read(int(header[2]) + 1)
        return content[:-1]

    @cached_property
    def _reader(self) -> Popen[bytes]:
        reader = self._start("cat-file", "--batch", stdin=PIPE)
        finalize(self, reader.communicate)
        return reader

    def files_at(self, commit: str) -> dict[str, str]:
        """The blob of each regular file in a commit, by path."""
        entries = (entry.split("\t", 1) for entry in self.fields("ls-tree", "-rz", commit))
        return {path: about.split()[2] for about, path in entries if about.startswith("100")}

    def _execute(
        self, *words: str, env: dict[str, str] | None = None, stdin: BinaryIO | None = None
    ) -> tuple[int, bytes, str]:
        with self._start(*words, env=env, stdin=stdin or DEVNULL) as git:
            output, complaint = git.communicate()
        return git.returncode, output, text_of(complaint).rstrip()

    def _start(
        self, *words: str, env: dict[str, str] | None = None, stdin: IO[bytes] | int
    ) -> Popen[bytes]:
        env = os.environ | VARIABLES | (env or {})
        return Popen([*GIT, *words], cwd=self._cwd, env=env, stdin=stdin, stdout=PIPE, stderr=PIPE)
