"""What a copy holds: the judged files, the ignored ones that tests may need, and git's metadata."""

import os
import stat
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hollow.change.snapshot import Snapshot
from hollow.lab.placing import Entry, edited_meanwhile, signature

# Tools rebuild these, and a stale one could change which tests run.
TOOL_STATE = frozenset(
    ".git .tox .nox .pytest_cache .mypy_cache .ruff_cache .hypothesis .testmondata".split()
)
MAX_IGNORED_FILES = 20_000
MAX_IGNORED_BYTES = 512 * 2**20


class Manifest:
    def __init__(self, snapshot: Snapshot, git_metadata: Path, *, everything: bool) -> None:
        self.root = str(snapshot.root)
        self.folders: dict[str, dict[str, Entry]] = {"": {}}  # parents come first
        self.environments: list[str] = []
        self.shared: list[str] = []  # too large to copy, and not for tests to write: node_modules
        self.too_large: list[str] = []
        self.ignored: list[str] = []
        self.borrowed: list[str] = []  # outside files, copied in place of the links to them
        self.links_out: list[str] = []  # those whose target was too large, or not followed
        self.generous = everything
        self.size = 0
        self._is_borrowing = False
        self._taken_ns = snapshot.taken_ns
        for path in snapshot.files:
            for found in self._walk(path, f"{self.root}/{path}", prune=False):
                self._add(*found, judged=True)
        for path in snapshot.ignored:
            self._add_ignored(path, everything)
        for found in self._walk(".git", str(git_metadata), prune=False):
            self._add(*found, judged=False)
        for name in ("objects/info", "refs/heads", "refs/tags"):
            self._folder(f".git/{name}")
        for path in self.environments + self.shared:
            self._folder(os.path.dirname(path))

    def _add_ignored(self, path: str, everything: bool) -> None:
        found, size = [], 0
        for item in self._walk(path, f"{self.root}/{path}", prune=True):
            found.append(item)
            size += item[2].st_size
            if not everything and (len(found) > MAX_IGNORED_FILES or size > MAX_IGNORED_BYTES):
                self.too_large.append(path)
                return
        for item in found:
            self._add(*item, judged=False)
            self.ignored.append(item[0])

    def _walk(
        self, path: str, source: str, *, prune: bool
    ) -> Iterator[tuple[str, str, os.stat_result]]:
        name = path.rpartition("/")[2]
        if prune and name in TOOL_STATE:
            return
        try:
            about = os.lstat(source)
            if prune and os.path.exists(f"{source}/pyvenv.cfg"):
                self.environments.append(path)
            elif name == "node_modules" and os.path.isdir(source):  # even through a link
                self.shared.append(path)
            elif not stat.S_ISDIR(about.st_mode):
                yield path, source, about
            elif os.path.exists(f"{source}/conda-meta"):
                self.shared.append(path)
            else:
                yield path, source, about
                for child in os.listdir(source):
                    yield from self._walk(f"{path}/{child}", f"{source}/{child}", prune=True)
        except FileNotFoundError, NotADirectoryError:
            return  # deleted, or outside a sparse checkout
        except PermissionError:
            if not prune:
                raise

    def _add(self, path: str, source: str, about: os.stat_result, *, judged: bool) -> None:
        if stat.S_ISDIR(about.st_mode):
            self._folder(path)
        elif stat.S_ISREG(about.st_mode) or stat.S_ISLNK(about.st_mode):
            judged = judged and "__pycache__/" not in path
            if judged and self._taken_ns < about.st_ctime_ns <= time.time_ns():
                raise edited_meanwhile(path)
            link = self._link(path, source) if stat.S_ISLNK(about.st_mode) else None
            if link and os.path.isabs(link) and (os.path.isfile(link) or os.path.isdir(link)):
                if self._borrow(path, link):
                    return
                self.links_out.append(path)
            folder, _, name = path.rpartition("/")
            self._folder(folder)[name] = Entry(source, signature(about), judged, link)
            self.size += 1

    def _borrow(self, path: str, target: str) -> bool:
        """Copy what a link out of the repository leads to, so nothing is written through it."""
        if self._is_borrowing:
            return False
        found = list(islice(self._walk(path, target, prune=False), MAX_IGNORED_FILES + 1))
        size = sum(about.st_size for _, _, about in found)
        if not 0 < len(found) <= MAX_IGNORED_FILES or size > MAX_IGNORED_BYTES:
            return False
        self._is_borrowing = True  # links inside it stay links, or they could lead in a circle
        for item in found:
            self._add(*item, judged=False)
            self.borrowed.append(item[1])
        self._is_borrowing = False
        return True

    def _link(self, path: str, source: str) -> str:
        """A link into the repository must lead into the copy; one out of it must still arrive."""
        text = os.readlink(source)
        lexical = os.path.normpath(os.path.join(os.path.dirname(source), text))
        if not os.path.isabs(text) and f"{lexical}/".startswith(f"{self.root}/"):
            climbs = os.path.normpath(os.path.join(os.path.dirname(path), text)).startswith("..")
            if not climbs:
                return text
        target = os.path.realpath(source)
        inside = f"{target}/".startswith(f"{self.root}/")
        if inside:
            return os.path.relpath(target, os.path.dirname(source))
        # One that leads nowhere still must, but what is written through it stays in the copy.
        return target if os.path.exists(target) else f".{os.path.basename(path)}.target"

    def _folder(self, path: str) -> dict[str, Entry]:
        if path not in self.folders:
            self._folder(path.rpartition("/")[0])
            self.folders[path] = {}
        return self.folders[path]
