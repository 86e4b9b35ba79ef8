"""Keep forked trials from sharing open files with each other or with the run they came from."""

from __future__ import annotations

import fcntl
import os
import stat

from .state import state

MAX_PRIVATE_BYTES = 2**24


def _open_descriptors() -> dict[int, os.stat_result]:
    found = {}
    for name in os.listdir("/dev/fd"):
        try:
            found[int(name)] = os.fstat(int(name))
        except OSError:
            continue  # the listing's own
    return found


def streams() -> set[tuple[int, int]]:
    """The pipes and files behind standard input, output and error."""
    return {(about.st_dev, about.st_ino) for n, about in _open_descriptors().items() if n <= 2}


def let_go(numbers: list[int]) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for number in numbers:
        os.dup2(null, number, os.get_inheritable(number))
    os.close(null)


class Descriptors:
    """What is open at the moment of a fork, and how to give each trial the same."""

    def __init__(self, standard: set[tuple[int, int]]) -> None:
        self.is_tied_down = False  # a fork could spoil a database or a lock
        self.channels: list[int] = []  # pipes, sockets and the like, which a fork would share
        self._standard: list[int] = []
        self._offsets: dict[int, int] = {}
        self._unnamed: dict[int, tuple[bytes, list[int]]] = {}
        for number, about in _open_descriptors().items():
            flags = fcntl.fcntl(number, fcntl.F_GETFL)
            access = flags & os.O_ACCMODE
            self.is_tied_down |= (number, about.st_ino) in state.locks
            if (about.st_dev, about.st_ino) in standard:
                self._standard.append(number)
            elif stat.S_ISCHR(about.st_mode) or stat.S_ISDIR(about.st_mode):
                continue
            elif not stat.S_ISREG(about.st_mode):
                self.channels.append(number)
            elif about.st_nlink == 0 and access == os.O_RDWR and about.st_size < MAX_PRIVATE_BYTES:
                self._offsets[number] = os.lseek(number, 0, os.SEEK_CUR)
                content = os.pread(number, about.st_size, 0)
                self._unnamed.setdefault(about.st_ino, (content, []))[1].append(number)
            elif access == os.O_RDONLY:
                self._offsets[number] = os.lseek(number, 0, os.SEEK_CUR)
            elif access == os.O_RDWR:
                self.is_tied_down = True  # a write-only file is only a log

    def detach(self) -> None:
        """Let go of the command's pipes, so that whoever reads them sees their end."""
        let_go(self._standard)

    def restore(self) -> None:
        for content, numbers in self._unnamed.values():
            path = f"{state.desk}/unnamed"
            private = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC)
            os.unlink(path)
            os.write(private, content)
            for number in numbers:
                os.dup2(private, number, os.get_inheritable(number))
            os.close(private)
        self.rewind()

    def rewind(self) -> None:
        for number, offset in self._offsets.items():
            os.lseek(number, offset, os.SEEK_SET)
