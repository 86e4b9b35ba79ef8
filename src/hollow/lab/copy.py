"""One private copy of the project: made once, then edited and restored by difference."""

import os
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from hollow.lab import placing
from hollow.lab.janitor import remove
from hollow.lab.journal import Journal
from hollow.lab.manifest import Manifest
from hollow.lab.node.packages import SharedFolder
from hollow.lab.placing import Entry, signature

KEPT = frozenset({"__pycache__", ".tox", ".nox"})  # their owners notice a changed source


class Copy:
    def __init__(self, manifest: Manifest, root: Path) -> None:
        self.root = root
        self._manifest = manifest
        self._replaced: set[str] = set()
        self._written: set[str] = set()  # for the last run
        self._mounts = {*manifest.environments, *manifest.shared}
        self._children: dict[str, list[str]] = {folder: [] for folder in manifest.folders}
        for folder in list(manifest.folders)[1:]:
            self._children[folder.rpartition("/")[0]].append(folder)
        root.parent.mkdir(parents=True)
        placing.fill(str(root), manifest.folders)
        self._shared = [SharedFolder(path, Path(manifest.root), root) for path in manifest.shared]
        restorable = [name for name in manifest.folders if KEPT.isdisjoint(name.split("/"))]
        self._journal = Journal(str(root), restorable)

    def prepare(self, contents: Mapping[str, bytes | None]) -> None:
        """Put every file back as it was, then give these files this content, or remove them."""
        self._written = {path for path, content in contents.items() if content is not None}
        for folder in self._journal.touched():
            self._restore(folder, but=self._written)
        for shared in self._shared:
            shared.restore()
        for path, content in contents.items():
            folder, _, name = path.rpartition("/")
            entry = self._manifest.folders.get(folder, {}).get(name)
            if entry is None and not (self.root / folder).resolve().is_relative_to(self.root):
                continue  # a link out of the copy now stands where its folder was
            remove(self.root / path)
            if content is not None:
                os.makedirs(self.root / folder, exist_ok=True)
                mode = entry.signature[0] if entry else 0o644
                placing.write(f"{self.root}/{path}", content, mode)
            self._forget_bytecode(path)

    def undo_run(self) -> set[str]:
        """Put every file back. Returns those that the last run made, changed or removed."""
        undone = {path for folder in self._journal.touched() for path in self._restore(folder, ())}
        return undone - self._written

    def was_read(self, path: str) -> bool:
        """Files are copied with an access time of zero, which the first read moves."""
        try:
            about = os.lstat(file := self.root / path)
            if path in self._replaced or about.st_atime_ns != 0:
                return True
            with open(file, "rb") as stream:  # does this file system tell at all?
                stream.read(1)
                tells = os.fstat(stream.fileno()).st_atime_ns != 0
            os.utime(file, ns=(0, about.st_mtime_ns))  # another gate may yet ask
            return not tells
        except OSError:
            return True

    def close(self) -> None:
        self._journal.close()

    def _restore(self, folder: str, but: Container[str]) -> list[str]:
        place = f"{self.root}/{folder}".rstrip("/")
        if os.path.islink(place) or not os.path.isdir(place):
            remove(place)
            os.mkdir(place)
        if os.stat(place).st_mode & 0o700 != 0o700:
            os.chmod(place, 0o755)
        self._journal.watch(folder)
        prefix = folder and f"{folder}/"
        files = dict(self._manifest.folders[folder])
        folders = {child for child in self._children[folder] if not child.endswith("__pycache__")}
        undone = []
        for found in os.scandir(place):
            path = prefix + found.name
            if found.name in files and _is_intact(found, files[found.name]):
                del files[found.name]
            elif path in folders and found.is_dir(follow_symlinks=False):
                folders.remove(path)  # if it was replaced, the journal has that too
            elif found.name not in KEPT and path not in self._mounts:
                remove(found.path)
                self._forget_bytecode(path)
                undone.append(path)
        for name, entry in files.items():
            if prefix + name not in but:
                placing.place(entry, f"{place}/{name}")
                undone.append(prefix + name)
                self._replaced.add(prefix + name)
        return undone + [path for child in folders for path in self._restore(child, but)]

    def _forget_bytecode(self, path: str) -> None:
        """Python's own check misses an edit of the same size within the same second."""
        if path.endswith(".py"):
            folder, name = os.path.split(f"{self.root}/{path}")
            with suppress(FileNotFoundError, NotADirectoryError):
                for cached in os.listdir(f"{folder}/__pycache__"):
                    if cached.startswith(name[:-2]) and cached.endswith(".pyc"):
                        os.unlink(f"{folder}/__pycache__/{cached}")


def _is_intact(found: os.DirEntry[str], entry: Entry) -> bool:
    if entry.link is not None:
        return found.is_symlink() and os.readlink(found) == entry.link
    return signature(found.stat(follow_symlinks=False)) == entry.signature
