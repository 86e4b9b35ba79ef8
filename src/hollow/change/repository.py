"""Read-only access to the user's repository."""

import os
from functools import cached_property
from pathlib import Path
from subprocess import PIPE
from typing import Any, BinaryIO

from hollow.errors import HollowError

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


class Repository:
    def __init__(self, cwd: Path) -> None:
        for name in LOCATING_VARIABLES:
            os.environ.pop(name, None)
        try:
            from git import Git
        except ImportError:
            raise HollowError("no-git", "git is not on PATH.", "Install git.") from None
        self._git = Git(cwd)
        self._git.update_environment(GIT_OPTIONAL_LOCKS="0", GIT_LITERAL_PATHSPECS="0")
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
        """GitPython's own reader needs git 2.42."""
        asks, answers = self._reader.stdin, self._reader.stdout
        asks.write(f"{object_id}\n".encode())
        asks.flush()
        header = answers.readline().split()  # the id, and then its kind and size
        if len(header) != 3:
            hint = "Fetch the base's files, then run hollow again."
            raise HollowError("git", f"git does not have the object {object_id}.", hint)
        content: bytes = answers.read(int(header[2]) + 1)
        return content[:-1]

    @cached_property
    def _reader(self) -> Any:
        return self._git.execute(["git", "cat-file", "--batch"], istream=PIPE, as_process=True)

    def files_at(self, commit: str) -> dict[str, str]:
        """The blob of each regular file in a commit, by path."""
        entries = (entry.split("\t", 1) for entry in self.fields("ls-tree", "-rz", commit))
        return {path: about.split()[2] for about, path in entries if about.startswith("100")}

    def _execute(
        self, *words: str, env: dict[str, str] | None = None, stdin: BinaryIO | None = None
    ) -> tuple[int, bytes, str]:
        return self._git.execute(
            ["git", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", *words],
            istream=stdin,
            env=env,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
