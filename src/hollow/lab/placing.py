"""Copy files as they were when they were listed. A large repository spends most of its time here.

A second interpreter shares that work, so this module may import no compiled package.
"""

import errno
import os
import shutil
import site
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
lazy from concurrent.futures import InterpreterPoolExecutor

from hollow.errors import HollowError

SMALL_FILE = 2**20
MANY_FILES = 5000  # fewer are copied before another interpreter has paid for its start

Signature = tuple[int, int, int]


def signature(about: os.stat_result) -> Signature:
    return about.st_mode, about.st_size, about.st_mtime_ns


class Entry(NamedTuple):
    source: str
    signature: Signature
    judged: bool
    link: str | None


def edited_meanwhile(path: str) -> HollowError:
    return HollowError(
        "edited", f"{path} changed while hollow was running.", "Run it again when you have saved."
    )


def fill(root: str, folders: Mapping[str, Mapping[str, Entry]]) -> None:
    """`folders` has parents first. Two threads would only pass the GIL to and fro."""
    for folder in folders:
        os.mkdir(f"{root}/{folder}")
    files = [
        (entry, f"{root}/{folder}/{name}")
        for folder, entries in folders.items()
        for name, entry in entries.items()
    ]
    if len(files) < MANY_FILES:
        _place_each(files)
        return
    half, home = len(files) // 2, str(Path(__file__).parents[2])  # it has a sys.path of its own
    with InterpreterPoolExecutor(1, initializer=site.addsitedir, initargs=(home,)) as pool:
        other_half = pool.submit(_place_each, files[half:])
        _place_each(files[:half])
        other_half.result()


def _place_each(files: Sequence[tuple[Entry, str]]) -> None:
    for entry, destination in files:
        place(entry, destination)


def place(entry: Entry, destination: str) -> None:
    if entry.link is not None:
        os.symlink(entry.link, destination)
        return
    mode, size, modified_ns = entry.signature
    try:
        source = os.open(entry.source, os.O_RDONLY)
    except (FileNotFoundError, PermissionError) as error:
        if not entry.judged:
            return
        raise edited_meanwhile(entry.source) if error.errno == errno.ENOENT else error from None
    try:
        if size < SMALL_FILE:
            write(destination, os.read(source, size), mode)
        else:
            shutil.copy(entry.source, destination)
        if entry.judged and signature(os.fstat(source)) != entry.signature:
            raise edited_meanwhile(entry.source)
    finally:
        os.close(source)
    os.utime(destination, ns=(0, modified_ns))


def write(path: str, content: bytes, mode: int) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL)
    try:
        os.fchmod(descriptor, stat.S_IMODE(mode))
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)
