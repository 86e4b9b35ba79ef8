"""Undo what a forked detour did to files, since the suite and the next detour go on with them."""

from __future__ import annotations

import os
import posix  # where the test's mocks, which are in force in the fork, do not reach
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress

from . import wire
from .state import state

Entry = tuple[str, int, int, bytes]  # a path, its mode, when it was modified, and its content
ABSENT = 0  # as a mode

_noted: list[str] = []


def keep(path: str) -> None:
    """In the fork, just before the change."""
    folder, _, name = path.rpartition("/")
    for place in (f"{os.path.realpath(folder)}/{name}", os.path.realpath(path)):
        is_noted = any(f"{place}/".startswith(f"{other}/") for other in _noted)
        if not is_noted and "/__pycache__" not in place and _is_inside(place):
            _noted.append(place)
            with suppress(FileExistsError):
                posix.mkdir(f"{state.desk}/kept")
            state.write(f"{state.desk}/kept/{len(_noted):06}", wire.pack(list(_entries(place))))


def put_back() -> None:
    """In the suite's process, once the fork has ended. The earliest version goes last."""
    folder = f"{state.desk}/kept"
    if not os.path.isdir(folder):
        return
    for name in sorted(os.listdir(folder), reverse=True):
        for entries in wire.unpack(state.read(f"{folder}/{name}"))[0]:
            for entry in entries:
                with suppress(OSError):
                    _restore(*entry)
    shutil.rmtree(folder, ignore_errors=True)


def _is_inside(path: str) -> bool:
    return path.startswith((f"{state.plan.copy}/", f"{state.desk}/tmp/"))


def _entries(path: str) -> Iterator[Entry]:
    try:
        about = posix.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        yield path, ABSENT, 0, b""
        return
    if stat.S_ISREG(about.st_mode):
        yield path, about.st_mode, about.st_mtime_ns, state.read(path)
    elif stat.S_ISLNK(about.st_mode):
        yield path, about.st_mode, 0, posix.readlink(os.fsencode(path))
    elif stat.S_ISDIR(about.st_mode):
        yield path, about.st_mode, 0, b""
        for name in posix.listdir(path):
            yield from _entries(f"{path}/{name}")


def _restore(path: str, mode: int, modified_ns: int, content: bytes) -> None:
    if os.path.realpath(folder := os.path.dirname(path)) != folder:
        return  # a mutant may have pointed a link anywhere
    if os.path.islink(path):
        os.unlink(path)
    if mode == ABSENT:
        (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
        return
    os.makedirs(path if stat.S_ISDIR(mode) else folder, exist_ok=True)
    if stat.S_ISLNK(mode):
        os.symlink(content, path)
    elif stat.S_ISREG(mode):
        with open(path, "wb") as stream:  # in place, since the suite may have it open
            stream.write(content)
        os.chmod(path, stat.S_IMODE(mode))
        os.utime(path, ns=(os.stat(path).st_atime_ns, modified_ns))
