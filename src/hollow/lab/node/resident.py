"""Our end of a test runner that stays alive between trials, as Jest, Vitest and Mocha can."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil

from hollow.lab.process import Spawned, fifo, is_readable, signal_group
from hollow.lab.setting import Placed

POLL_S = 0.01  # its output must be drained meanwhile


class Resident:
    def __init__(self, placed: Placed, folder: Path) -> None:
        self.pid = 0
        self.channels = {name: str(folder / name) for name in ("requests", "replies")}
        self._requests, self._replies = (fifo(Path(path)) for path in self.channels.values())
        self._placed = placed
        self._process: Spawned | None = None

    def ask(self, command: str | None) -> Resident:
        """Start a trial, and the runner itself if it is not there."""
        if self._process and self._process.wait(0) is None:
            os.write(self._requests, b"!")
        else:
            self.dismiss()
            self._process = Spawned(self._placed, command)
            self.pid = self._process.pid
        return self

    def wait(self, seconds: float) -> int | None:
        assert self._process
        if is_readable(self._replies, min(seconds, POLL_S)):
            return os.read(self._replies, 1)[0]
        if (code := self._process.wait(0)) is not None:
            self._process.wait(0)  # for its last words
        return code

    @property
    def output(self) -> bytes:
        return self._process.output if self._process else b""

    @property
    def flooded(self) -> bool:
        return bool(self._process and self._process.flooded)

    def processes(self) -> set[int]:
        with suppress(psutil.Error):
            if self._process:
                return {self.pid, *(p.pid for p in psutil.Process(self.pid).children(True))}
        return set()

    def dismiss(self) -> None:
        if self._process:
            signal_group(self.pid, signal.SIGKILL)
            self._process.close()
        self._process, self.pid = None, 0
        for channel in (self._requests, self._replies):
            while is_readable(channel, 0):
                os.read(channel, 1)

    def close(self) -> None:
        self.dismiss()
        os.close(self._requests)
        os.close(self._replies)
